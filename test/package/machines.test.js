// Machines that are not set up as a desktop is.
import {failed, ok, scenario} from '../support/sandbox.js'

const SUM = ['call', 'add_numbers', '-s', 'demo', 'a=1', 'b=2']

describe('an unusual machine', () => {
  scenario('a user with no account and no home can call, and read the help', async (box) => {
    const noAccount = box.write(
      'no-account.cjs',
      `const os = require('node:os')
       os.userInfo = () => { throw new Error('uv_os_get_passwd returned ENOENT') }
       os.homedir = () => process.env.HOME ?? os.userInfo().homedir`,
    )
    // Root could write to the stand-in for home.
    const env = {HOME: undefined, NODE_OPTIONS: `--require ${noAccount}`, XDG_CACHE_HOME: box.home}
    ok(await box.run(SUM, {env}), '3\n')
    ok(await box.run(['--version'], {env}), /^mcpcli\//)
    ok(await box.run(['help', 'call'], {env}), /USAGE/)
    ok(await box.run(['plugins'], {env}), /No plugins/)
  })

  scenario('a path that cannot be reached is no fault of mcpcli', async (box) => {
    const file = box.write('file', '')
    const kept = (env) => box.run([...SUM, '--keep-alive', '0.1'], {env})
    failed(await box.run([...SUM, '--root', 'file/below']), /is not a folder/, 2)
    failed(await kept({XDG_RUNTIME_DIR: file}), /Cannot create[^]*XDG_RUNTIME_DIR/)
    ok(await box.run(['sessions', 'list'], {env: {XDG_RUNTIME_DIR: file}}), '')
    ok(await kept({XDG_DATA_HOME: file}), '3\n')
    ok(await kept({TMPDIR: '../tmp'}), '3\n')
  })
})
