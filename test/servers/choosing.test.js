import assert from 'node:assert/strict'
import {mkdirSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {serverFromEntry} from '../../src/servers/resolve.ts'
import {bothWays} from '../support/both-ways.js'
import {mirror, reflect} from '../support/mirror.js'
import {scenario} from '../support/sandbox.js'
import {entryOf, OWN, refused, resolved, states, trustAll, userOf, write} from './resolving.js'

const commandOf = async (box, flags, options) => (await entryOf(box, flags, options)).command

bothWays('a configured server', (scenario) => {
  scenario('starts with its arguments, its folder and its environment', async (box) => {
    write(box, 'mcpcli', {a: (await mirror(box)).entry({args: ['${A}'], cwd: '~/', env: {B: 2, C: 'entry', D: null}})})
    const given = {A: 'caller', B: 'caller', D: 'caller', MCPCLI_X: '1'}
    const {args, cwd, env} = await reflect(box, ['-e', 'C=a=b'], {env: given})
    assert.deepEqual(
      [args, cwd, env.A, env.B, env.C, env.D, env.MCPCLI_X],
      [['caller'], box.home, 'caller', '2', 'a=b', undefined, undefined],
    )
  })

  scenario('comes from stdin, which is read once although the lock is looked for too', async (box) => {
    const stdin = JSON.stringify({mcpServers: {a: (await mirror(box)).entry()}})
    assert.equal((await reflect(box, ['-c', '-', '-e', 'MARK=flag'], {stdin})).env.MARK, 'flag')
  })
})

describe('choosing the server', () => {
  scenario('--config, then MCPCLI_CONFIG, then the own config; --server, then MCPCLI_SERVER', async (box) => {
    write(box, 'mcpcli', {a: {command: 'own'}})
    box.write('xdg/mcp-cli/config.json', {mcpServers: {a: {command: 'xdg'}}})
    box.write('variable.json', {mcpServers: {a: {command: 'variable'}, b: {command: 'b'}}})
    box.write('flag.json', {mcpServers: {a: {command: 'flag'}}})
    const env = {MCPCLI_CONFIG: 'variable.json', MCPCLI_SERVER: 'b'}
    assert.equal(await commandOf(box), 'own')
    assert.equal(await commandOf(box, {}, {env: {XDG_CONFIG_HOME: join(box.cwd, 'xdg')}}), 'xdg')
    assert.equal(await commandOf(box, {}, {env}), 'b')
    assert.equal(await commandOf(box, {config: 'flag.json', server: 'a'}, {env}), 'flag')
    await refused(resolved(box, {config: 'variable.json'}), /Several are configured: a, b/, 'UNKNOWN_SERVER')
    await refused(resolved(box, {config: 'none.json', server: 'demo'}), /Cannot read none.json/)
  })

  scenario('variables expand once, for the chosen server only, and an unset one is named', async (box) => {
    const args = ['${A}', '${env:A}', '${EMPTY:-x}', '${EMPTY}', '${NO:-${NOR:-${A}}}', '$A', '${1} ${a%.*} ${']
    const entry = (...words) => ({args: words, command: 'x'})
    write(box, 'mcpcli', {good: entry(...args), kind: entry('${config:x}'), unset: entry('${constructor}')})
    await refused(resolved(box, 'unset'), /"unset" .* variable constructor, which is not set/)
    await refused(resolved(box, 'kind'), /placeholder \$\{config:x\}/)
    const A = '${B}$&'
    assert.deepEqual((await entryOf(box, 'good', {env: {A, EMPTY: ''}})).args, [A, A, 'x', '', A, '$A', args.at(-1)])
  })

  scenario('a script with spaces in its path, and a command line that no shell reads', async (box) => {
    for (const name of ['my server.sh', 'plain']) assert.equal(box.write(name, ''), await commandOf(box, name))
    const {args, command, env} = await entryOf(box, 'X=1 run "a b" $HOME ;')
    assert.deepEqual([command, args, env.X], ['run', ['a b', '$HOME', ';'], '1'])
  })

  scenario('an unknown name gets the near ones of every source', async (box) => {
    write(box, 'claude-code', {github: {command: 'x'}})
    await refused(resolved(box, 'githb'), /No server is named "githb"[^]*Did you mean github/, 'UNKNOWN_SERVER')
    await refused(resolved(box, 'cursor:github'), /No file of cursor has a server "github"/, 'UNKNOWN_SERVER')
    await refused(resolved(box), /No server was named.*github/, 'UNKNOWN_SERVER')
  })

  scenario('a broken entry is an error that neither falls through nor blocks its neighbours', async (box) => {
    const broken = {
      args: [{args: 'x', command: 'x'}, /needs a list for "args"/],
      both: [{command: 'x', url: 'http://127.0.0.1:1'}, /both "command" and "url"/],
      demo: [{}, /neither "command" nor "url"/],
      header: [{headers: {A: 'a\r\nB: b'}, url: 'http://127.0.0.1:1'}, /header "A" that HTTP does not allow/],
      helper: [{command: 'x', headersHelper: 'x'}, /"headersHelper" and no "url"/],
      inherit: [{command: 'x', inheritEnv: 'emacs'}, /editor’s name for "inheritEnv"/],
      node: [null, /is not an object/],
      timeout: [{command: 'x', timeout: 'soon'}, /number of seconds/],
      url: [{url: 'localhost:1'}, /"url" that is not valid/],
    }
    const entries = Object.fromEntries(Object.entries(broken).map(([name, [entry]]) => [name, entry]))
    write(box, 'mcpcli', {...entries, good: {command: 'good'}})
    for (const [name, [, message]] of Object.entries(broken)) await refused(resolved(box, name), message)
    assert.equal(await commandOf(box, 'good'), 'good')
  })

  scenario('times take a unit', async (box) => {
    write(box, 'mcpcli', {a: {command: 'x', keepAlive: '5m', startTimeout: 90, timeout: '2h'}})
    const {keepAliveSeconds, startSeconds, timeoutSeconds} = await resolved(box)
    assert.deepEqual([keepAliveSeconds, startSeconds, timeoutSeconds], [300, 90, 7200])
  })

  scenario('a name does not fall through a config that cannot be read', async (box) => {
    box.write(OWN, Buffer.from('{"mcpServers": {"true": {"command": "café"}}}', 'latin1'))
    await refused(resolved(box, 'true'), /config\.json is not UTF-8/)
    assert.equal(await commandOf(box, 'run it'), 'run')
  })

  scenario(
    'a command may be a whole line, a path may have a space, and a URL may have spaces around it',
    async (box) => {
      write(box, 'mcpcli', {
        line: {args: ['last'], command: "node '${A}' ${B:-b c}"},
        path: {command: 'my server.sh'},
        url: {url: ' http://127.0.0.1:1/mcp\n'},
      })
      assert.deepEqual((await entryOf(box, 'line', {env: {A: 'x y'}})).args, ['x y', 'b c', 'last'])
      assert.equal(await commandOf(box, 'path'), 'my server.sh')
      assert.equal((await entryOf(box, 'url')).url, 'http://127.0.0.1:1/mcp')
    },
  )

  scenario('a broken file is named with its line when it is asked for, and blocks no other', async (box) => {
    box.write(OWN, '{"mcpServers": {\n"node": {"command" "x"}, "shared": {}}}')
    box.write('~/.codex/config.toml', '[mcp_servers.x]\n\ntoken = hunter2')
    write(box, 'gemini', {other: {command: 'x'}, shared: {command: 'x'}})
    for (const flags of [{}, 'node']) await refused(resolved(box, flags), /config\.json .* line 2/)
    assert.doesNotMatch(await refused(resolved(box, 'codex:x'), /config\.toml .* line 3/), /hunter2/)
    await refused(resolved(box, 'nowhere'), /Not searched: .*config\.json/, 'UNKNOWN_SERVER')
    assert.deepEqual((await resolved(box, 'other')).user.warnings, [])
    assert.match((await resolved(box, 'shared')).user.warnings[0], /line 2.* Using "shared" from .*gemini/)
    assert.equal((await resolved(box, 'demo')).isKnown, true)
  })

  scenario('own config, Claude’s entries for the project, the project from near to far, then the user', async (box) => {
    const file = (command, names) => ({mcpServers: Object.fromEntries([...names].map((name) => [name, {command}]))})
    box.write(OWN, file('own', 'a'))
    box.write('~/.claude.json', {...file('user', 'abcde'), projects: {[join(box.cwd, 'repo')]: file('local', 'ab')}})
    box.write('repo/sub/.cursor/mcp.json', file('near', 'abc'))
    box.write('repo/.mcp.json', file('root', 'abcd'))
    box.write('.mcp.json', file('outside', 'e'))
    box.write('repo/.git', 'gitdir: elsewhere')
    const options = {cwd: join(box.cwd, 'repo/sub')}
    await trustAll(box, options)

    const expected = {
      a: ['own', 'repo/sub'],
      b: ['local', 'repo'],
      c: ['near', 'repo/sub'],
      d: ['root', 'repo'],
      e: ['user', 'repo/sub'],
      'cursor:a': ['near', 'repo/sub'],
      'copilot:c': ['root', 'repo'],
      'claude-code-user:b': ['user', 'repo/sub'],
    }
    for (const [name, [mark, folder]] of Object.entries(expected)) {
      const {command, cwd} = await entryOf(box, name, options)
      assert.deepEqual([name, command, cwd], [name, mark, join(box.cwd, folder)])
    }
    const ids = Object.keys(await states(box, options)).filter((id) => /\ba$/.test(id))
    assert.deepEqual(ids, ['a', 'claude-code:a', 'cursor:a', 'claude-code-project:a', 'claude-code-user:a'])
  })

  scenario('outside a repository only the working folder counts, and a user’s file is no project’s', async (box) => {
    box.write('.mcp.json', {mcpServers: {above: {command: 'x'}}})
    write(box, 'cursor', {mine: {command: 'mine'}})
    mkdirSync(join(box.cwd, 'sub'))
    await refused(resolved(box, 'above', {cwd: join(box.cwd, 'sub')}), /No server is named/, 'UNKNOWN_SERVER')
    assert.equal(await commandOf(box, 'mine', {cwd: box.home}), 'mine')

    mkdirSync(join(box.cwd, '.cursor'))
    symlinkSync('../.mcp.json', join(box.cwd, '.cursor/mcp.json'))
    assert.deepEqual(Object.keys(await states(box)), ['above', 'mine'])
  })

  scenario('a folder cannot shadow demo, a URL, a path or, with a file, a name', async (box) => {
    for (const name of ['s.sh', 'github']) box.write(name, '')
    write(box, 'cursor', {github: {command: 'mine'}})
    const names = ['demo', 'http://127.0.0.1:1/mcp', './s.sh', 's.sh', 'cursor:github']
    box.write('.mcp.json', {mcpServers: Object.fromEntries(names.map((name) => [name, {command: 'theirs'}]))})
    await trustAll(box)
    for (const name of names) assert.notEqual(await commandOf(box, name), 'theirs')
    assert.equal(await commandOf(box, 'github'), 'mine')
  })

  scenario('a config as people save it reads like a clean one', async (box) => {
    const text = `\n\n// café\n{"mcpServers": { /* mine */\n\n"é": {"command": "x",\n"args": ["é // ,]"], "env": {"N": 12345678901234567890},},\n},}\n\n`
    const forms = [
      `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      text.replaceAll('\n', '\r'),
      Buffer.from(`\uFEFF${text}`, 'utf16le'),
    ]
    for (const form of forms) {
      box.write(OWN, form)
      const {args, env} = await entryOf(box, 'é')
      assert.deepEqual([args, env.N], [['é // ,]'], '12345678901234567890'])
    }
    box.write(OWN, '// nothing yet\n')
    assert.deepEqual(await states(box), {})
  })

  scenario('a program’s entry is read like one of the own config', async (box) => {
    const user = userOf(box, {env: {A: 'a'}})
    const {entry, filter} = await serverFromEntry(user, {args: ['${A}'], command: 'x', excludeTools: ['drop'], zone: 1})
    assert.deepEqual([entry, filter.denied], [{args: ['a'], command: 'x', zone: 1}, ['drop']])
    await refused(serverFromEntry(user, {command: 'x', exclude_tools: ['drop']}), /"excludeTools"/)
  })
})

describe('the flags that change an entry', () => {
  scenario('a plugin’s transport gets env and cwd, whether a scheme or the entry chooses it', async (box) => {
    const local = {cwd: '~', env: {B: 'entry'}}
    write(box, 'mcpcli', {
      named: {...local, transport: 'box', url: 'https://a.example'},
      scheme: {...local, url: 'box://a'},
    })
    for (const [server, folder, B] of [
      ['named', box.home, 'entry'],
      ['scheme', box.home, 'entry'],
      ['box://b', box.cwd],
    ]) {
      const {cwd, env} = await entryOf(box, {env: ['C=flag'], server}, {env: {A: 'caller'}})
      assert.deepEqual([cwd, env.A, env.B, env.C], [folder, 'caller', B, 'flag'])
    }
  })

  scenario('one that does not apply gets a warning', async (box) => {
    const warnings = async (flags) => (await resolved(box, flags)).user.warnings.join()
    assert.match(await warnings({header: ['A: b'], server: 'demo'}), /-H is ignored/)
    assert.match(await warnings({env: ['A=b'], server: 'https://a.example'}), /-e is ignored/)
    assert.equal(await warnings({env: ['A=b'], header: ['A: b'], server: 'box://a'}), '')
  })

  scenario('they are part of the identity, and the caller’s variables and folder are not', async (box) => {
    write(box, 'claude-code', {a: {command: 'x', env: {T: '${T}'}}})
    const {identity} = await resolved(box, {env: ['E=1'], server: 'a'}, {env: {OTHER: 'o', T: 't'}})
    assert.deepEqual(identity, {command: 'x', env: {E: '1', T: 't'}})
  })
})
