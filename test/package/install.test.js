// Installs a copy of this checkout, so that the build which other tests are running is left alone.
import assert from 'node:assert/strict'
import {cpSync, existsSync, readFileSync, realpathSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {pathToFileURL} from 'node:url'

import {describeInFull} from '../support/full.js'
import {needs} from '../support/processes.js'
import {ok, ROOT, scenario} from '../support/sandbox.js'

// The user's own registry and cache, without what npm sets for the script that runs these tests.
const isFromNpmRun = (name) => /^npm_(?!config_)|^npm_config_local_prefix$|^INIT_CWD$/.test(name)
const USER_ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isFromNpmRun(name)))
const PATH = process.env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':')

async function run(box, cwd, command, ...args) {
  const env = {
    ...USER_ENV,
    npm_config_audit: 'false',
    npm_config_loglevel: 'warn',
    npm_config_prefer_offline: 'true',
    PATH,
  }
  const result = ok(await box.launch(command, args, {cwd, env}).done)
  assert.doesNotMatch(result.stderr, /EBADENGINE/)
  return result.stdout
}

/** A repository with the files of this checkout, as they are now. */
async function copyCheckout(box) {
  const copy = join(box.root, 'repository')
  const files = (await run(box, ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split(
    '\0',
  )
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file))
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false'].flatMap((one) => [
    '-c',
    one,
  ])
  for (const words of [['init'], ['add', '.'], [...settings, 'commit', '-m', 'Copy']])
    await run(box, copy, 'git', ...words)
  return copy
}

const MOST_MEGABYTES = 66

const gitUrl = (folder) => `git+${pathToFileURL(folder)}`

/** Each resolves to the path of the installed executable. */
const WAYS = {
  async 'globally, from npm pack'(box, copy) {
    const tarball = (await run(box, copy, 'npm', 'pack')).trim().split('\n').at(-1)
    await run(box, box.cwd, 'npm', 'install', '--global', '--prefix', box.home, join(copy, tarball))
    return join(box.home, 'bin', 'mcpcli')
  },
  async 'globally, from git'(box, copy) {
    await run(box, box.cwd, 'npm', 'install', '--global', '--prefix', box.home, '--install-links', gitUrl(copy))
    return join(box.home, 'bin', 'mcpcli')
  },
  async 'in a project, from git'(box, copy) {
    box.write('package.json', {name: 'project', private: true})
    await run(box, box.cwd, 'npm', 'install', gitUrl(copy))
    return join(box.cwd, 'node_modules', '.bin', 'mcpcli')
  },
}

describeInFull('installing', function () {
  this.timeout(900_000)
  for (const [way, install] of Object.entries(WAYS))
    scenario(way, async function (box) {
      needs(this, 'npm', 'git', 'du')
      // A source archive has no list of its files.
      if (!existsSync(join(ROOT, '.git'))) this.skip()
      const copy = await copyCheckout(box)
      const executable = await install(box, copy)
      rmSync(copy, {recursive: true})

      const mcpcli = (line) => box.launch(executable, line.split(' ')).done
      assert.equal(ok(await mcpcli('call add_numbers --server demo a=10 b=5'), '15\n').stderr, '')
      ok(await mcpcli('help call'), /hard\s+limit[^]*mcpcli call add_numbers/)
      ok(await mcpcli('plugins'), /No plugins installed/)

      const root = join(realpathSync(executable), '..', '..')
      const program = `const server = await (await import('mcpcli')).connect('demo')
        console.log((await server.callTool('add_numbers', {a: 1, b: 2})).content[0].text)
        await server.close()`
      ok(await box.launch(process.execPath, ['--input-type=module', '-e', program], {cwd: root}).done, '3\n')
      assert.equal(Object.keys(JSON.parse(readFileSync(join(root, 'package.json'))).dependencies).length, 5)
      const megabytes = parseInt(await run(box, root, 'du', '-sm', way.includes('project') ? '..' : '.'))
      assert.ok(megabytes <= MOST_MEGABYTES, `It takes ${megabytes} MB`)
    })
})
