import assert from 'node:assert/strict'

import {readKeeping} from '../../src/cli/keep-flags.ts'
import {differences, fingerprintOf} from '../../src/keep-alive/fingerprint.ts'
import {targetOf} from './fakes.js'

const LOCAL = {entry: {args: ['--stdio'], command: '/bin/server'}}
const REMOTE = {entry: {url: 'https://example.com/mcp'}}
const PLUGIN = {entry: {url: 'docker://box'}}

function differing(server, {cwd = '/one', env = {}, flags = {}, ...changed}, session) {
  const first = targetOf(server, {}, {cwd: '/one', env: {}})
  const second = targetOf({...server, ...changed}, flags, {cwd, env})
  return differences(fingerprintOf(first, '/one', session), fingerprintOf(second, cwd, session))
}

describe('what tells kept servers apart', () => {
  // The server, what a later caller changes, and what that counts as without a session and in one.
  const CASES = {
    'a local server’s folder': [LOCAL, {cwd: '/two'}, ['the working folder'], []],
    'an inherited variable': [LOCAL, {env: {MARK: '1'}}, ['the variable MARK'], []],
    'the shell’s noise': [LOCAL, {env: {_: 'x', OLDPWD: '/', SHLVL: '9'}}, [], []],
    '-e, even with an inherited value': [LOCAL, {env: {A: '1'}, flags: {env: ['A=1']}}, ['the variable A']],
    'the entry’s folder': [LOCAL, {entry: {...LOCAL.entry, cwd: '/two'}}, ['the working folder']],
    'the entry’s arguments': [LOCAL, {entry: {...LOCAL.entry, args: []}}, ['the entry']],
    'the config file': [LOCAL, {configPath: '/other.json'}, [], ['the config file']],
    'a root': [LOCAL, {flags: {root: ['.']}}, ['the roots']],
    'the revision': [LOCAL, {flags: {protocol: '2025-06-18'}}, ['the protocol revision']],
    'the tool filter': [LOCAL, {filter: {denied: ['write']}}, []],
    'a header': [REMOTE, {flags: {header: ['X-Key: 1']}}, ['the headers']],
    'a remote server’s caller': [REMOTE, {cwd: '/two', env: {MARK: '1'}}, []],
    'the caller of a remote server’s secret command': [
      {...REMOTE, commandOutputs: ['key']},
      {cwd: '/two', env: {ACCOUNT: 'b'}},
      ['the working folder', 'the variable ACCOUNT'],
      [],
    ],
    'a proxy': [REMOTE, {env: {https_proxy: 'http://proxy'}}, ['the variable https_proxy'], []],
    'a login': [REMOTE, {env: {MCPCLI_CLIENT_ID: 'other'}}, ['the variable MCPCLI_CLIENT_ID']],
    'a guard': [REMOTE, {env: {MCPCLI_MAX_OUTPUT: '1k', MCPCLI_READ_ONLY: '1', MCPCLI_SESSION: 'job'}}, []],
    'a variable of a plugin’s transport': [PLUGIN, {env: {DOCKER_HOST: 'b'}}, ['the variable DOCKER_HOST'], []],
  }
  for (const [title, [server, change, plain, named = plain]] of Object.entries(CASES))
    it(title, () => assert.deepEqual([differing(server, change), differing(server, change, 'job')], [plain, named]))

  it('the command for a secret, and not its output', () => {
    for (const [{entry}, key] of [
      [LOCAL, 'env'],
      [REMOTE, 'headers'],
    ]) {
      const using = (command, output) => ({
        entry: {...entry, [key]: {KEY: output}},
        identity: {...entry, [key]: {KEY: `\${cmd:${command}}`}},
      })
      assert.deepEqual(differing(using('vault a', 'first'), using('vault a', 'second')), [])
      assert.equal(differing(using('vault a', 'same'), using('vault b', 'same')).length, 1)
    }
  })

  it('two configured names, which need no explaining', () => assert.equal(differing(LOCAL, {name: 'other'}), undefined))

  it('in a session, not the path by which a script was named', () => {
    const script = {entry: {command: '/one/server.js'}, isKnown: false, name: './server.js'}
    assert.deepEqual(differing(script, {cwd: '/one/sub', name: '../server.js'}, 'job'), [])
  })
})

describe('what asks for keep-alive', () => {
  const CASES = [
    [{}, {}, undefined, {askedBy: 'nobody', seconds: 0}],
    [{}, {}, 300, {askedBy: 'entry', seconds: 300}],
    [{}, {MCPCLI_KEEP_ALIVE: '1m'}, 300, {seconds: 60}],
    [{'keep-alive': 0}, {MCPCLI_KEEP_ALIVE: '1m'}, 300, {seconds: 0}],
    [{}, {MCPCLI_SESSION: 'job'}, undefined, {seconds: 600, session: 'job'}],
    [{session: 'a'}, {MCPCLI_KEEP_ALIVE: '0', MCPCLI_SESSION: 'b'}, 3600, {seconds: 3600, session: 'a'}],
    [{'keep-alive': 5, session: 'a'}, {}, undefined, {seconds: 5, session: 'a'}],
    [{detach: true}, {}, undefined, {askedBy: 'task', seconds: 0}],
    [{detach: true, session: 'a'}, {}, undefined, {seconds: 600, session: 'a'}],
  ]
  it('is the flag, else the variable, else the entry', () => {
    for (const [flags, env, keepAliveSeconds, expected] of CASES)
      assert.deepEqual(JSON.parse(JSON.stringify(readKeeping(flags, env, {keepAliveSeconds}))), expected)
  })

  it('must be a time and a name', () => {
    assert.throws(() => readKeeping({}, {MCPCLI_KEEP_ALIVE: 'yes'}), {code: 'USAGE', message: /MCPCLI_KEEP_ALIVE/})
    for (const session of ['', ' ', 'a\nb', '--all']) assert.throws(() => readKeeping({session}, {}), {code: 'USAGE'})
  })
})
