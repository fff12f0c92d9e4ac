import assert from 'node:assert/strict'
import {mkdirSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {bothWays} from '../support/both-ways.js'
import {mirror, reflect} from '../support/mirror.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const OWN = '~/.config/mcp-cli/config.json'
const markOf = async (box, flags, options) => (await reflect(box, flags, options)).env.MARK

bothWays('choosing the server', (scenario) => {
  scenario('--config, then MCPCLI_CONFIG, then the own config; --server, then MCPCLI_SERVER', async (box) => {
    const {marked} = await mirror(box)
    box.write(OWN, {mcpServers: {a: marked('own')}})
    box.write('xdg/mcp-cli/config.json', {mcpServers: {a: marked('xdg')}})
    box.write('variable.json', {mcpServers: {a: marked('variable'), b: marked('b')}})
    box.write('flag.json', {mcpServers: {a: marked('flag')}})
    const env = {MCPCLI_CONFIG: 'variable.json', MCPCLI_SERVER: 'b'}
    assert.equal(await markOf(box, []), 'own')
    assert.equal(await markOf(box, [], {env: {XDG_CONFIG_HOME: join(box.cwd, 'xdg')}}), 'xdg')
    assert.equal(await markOf(box, [], {env}), 'b')
    assert.equal(await markOf(box, ['-s', 'a', '-c', 'flag.json'], {env}), 'flag')
    failed(await box.run(['list', '-c', 'variable.json']), /Several are configured: a, b/)
    failed(await box.run(['list', '-c', 'none.json', '-s', 'demo']), /Cannot read none.json/)
  })

  scenario('a local server inherits the environment, then its entry’s, then -e', async (box) => {
    box.write(OWN, {mcpServers: {a: (await mirror(box)).entry({cwd: '~/', env: {B: 2, C: 'entry', D: null}})}})
    const given = {A: 'caller', B: 'caller', D: 'caller', MCPCLI_X: '1'}
    const {cwd, env} = await reflect(box, ['-e', 'C=a=b'], {env: given})
    assert.deepEqual(
      [cwd, env.A, env.B, env.C, env.D, env.MCPCLI_X],
      [box.home, 'caller', '2', 'a=b', undefined, undefined],
    )
  })

  scenario('variables expand once, for the chosen server only, and an unset one is named', async (box) => {
    const {entry, puppet} = await mirror(box)
    const args = ['${A}', '${env:A}', '${EMPTY:-x}', '${EMPTY}', '${NO:-${A}}', '$A', '${1} ${a%.*}']
    const mcpServers = {
      good: entry({args}),
      kind: entry({args: ['${config:x}']}),
      unset: entry({args: ['${constructor}']}),
    }
    box.write(OWN, {mcpServers})
    failed(await box.run(['list', '-s', 'unset']), /"unset" .* variable constructor, which is not set/)
    failed(await box.run(['list', '-s', 'kind']), /placeholder \$\{config:x\}/)
    assert.deepEqual(puppet.pids, [])
    const A = '${B}$&'
    const reflection = await reflect(box, ['-s', 'good'], {env: {A, EMPTY: ''}})
    assert.deepEqual(reflection.args, [A, A, 'x', '', A, '$A', '${1} ${a%.*}'])
  })
})

describe('choosing the server', () => {
  scenario('a script with spaces in its path, and a command line that no shell reads', async (box) => {
    const {puppet} = await mirror(box)
    box.write('my server.sh', `exec ${puppet.target} stdio script`)
    box.write('plain', `#!/bin/sh\nexec ${puppet.target} stdio plain`, 0o755)
    assert.deepEqual((await reflect(box, ['-s', 'my server.sh'])).args, ['script'])
    assert.deepEqual((await reflect(box, ['-s', 'plain'])).args, ['plain'])
    const {args, env} = await reflect(box, ['-s', `X=1 ${puppet.target} stdio "a b" $HOME ;`])
    assert.deepEqual([args, env.X], [['a b', '$HOME', ';'], '1'])
  })

  scenario('an unknown name gets the near ones of every source', async (box) => {
    box.write('~/.claude.json', {mcpServers: {github: {command: 'x'}}})
    failed(await box.run(['list', '-s', 'githb']), /No server is named "githb"[^]*Did you mean github/)
    failed(await box.run(['list', '-s', 'cursor:github']), /No file of cursor has a server "github"/)
    failed(await box.run(['list']), /No server was named.*github/)
  })

  scenario('a broken entry is an error that neither falls through nor blocks its neighbours', async (box) => {
    const broken = {
      args: [{args: 'x', command: 'x'}, /needs a list for "args"/],
      both: [{command: 'x', url: 'http://127.0.0.1:1'}, /both "command" and "url"/],
      demo: [{}, /neither "command" nor "url"/],
      header: [{headers: {A: 'a\r\nB: b'}, url: 'http://127.0.0.1:1'}, /header "A" that HTTP does not allow/],
      node: [null, /is not an object/],
      timeout: [{command: 'x', timeout: '5s'}, /number of seconds/],
      url: [{url: 'localhost:1'}, /"url" that is not valid/],
    }
    const mcpServers = Object.fromEntries(Object.entries(broken).map(([name, [entry]]) => [name, entry]))
    box.write(OWN, {mcpServers: {...mcpServers, good: (await mirror(box)).marked('good')}})
    for (const [name, [, message]] of Object.entries(broken)) failed(await box.run(['list', '-s', name]), message)
    assert.equal(await markOf(box, ['-s', 'good']), 'good')
  })

  scenario('a name does not fall through a config that cannot be read', async (box) => {
    box.write(OWN, Buffer.from('{"mcpServers": {"true": {"command": "café"}}}', 'latin1'))
    failed(await box.run(['list', '-s', 'true']), /config\.json is not UTF-8/)
    assert.equal(await markOf(box, ['-s', (await mirror(box)).puppet.target, '-e', 'MARK=line']), 'line')
  })

  scenario(
    'a command may be a whole line, a path may have a space, and a URL may have spaces around it',
    async (box) => {
      const {puppet} = await mirror(box)
      const [fixture, script] = puppet.entry.args
      box.write('my server.sh', `exec ${puppet.target}`)
      const env = {MARK: 'found'}
      const mcpServers = {
        line: {args: [script], command: "node '${FIXTURE}'", env},
        path: {command: 'my server.sh', env},
        url: {url: ` ${(await box.puppet({}, 'http')).target}\n`},
      }
      box.write(OWN, {mcpServers})
      for (const name of ['line', 'path'])
        assert.equal(await markOf(box, ['-s', name], {env: {FIXTURE: fixture}}), 'found')
      ok(await box.run(['info', '-s', 'url']), /puppet/)
    },
  )

  scenario('a broken file is named with its line when it is asked for, and blocks no other', async (box) => {
    const {marked} = await mirror(box)
    box.write(OWN, '{"mcpServers": {\n"node": {"command" "x"}, "shared": {}}}')
    box.write('~/.codex/config.toml', '[mcp_servers.x]\n\ntoken = hunter2')
    box.write('~/.gemini/settings.json', {mcpServers: {other: marked('other'), shared: marked('shared')}})
    for (const flags of [[], ['-s', 'node']]) failed(await box.run(['list', ...flags]), /config\.json .* line 2/)
    assert.doesNotMatch(failed(await box.run(['list', '-s', 'codex:x']), /config\.toml .* line 3/).stderr, /hunter2/)
    failed(await box.run(['list', '-s', 'nowhere']), /Not searched: .*config\.json/)
    assert.equal(ok(await box.run(['list', '-s', 'other'])).stderr, '')
    assert.match(ok(await box.run(['list', '-s', 'shared'])).stderr, /line 2.* Using "shared" from .*gemini/)
    ok(await box.run(['list', '-s', 'demo']))
  })

  scenario('own config, Claude’s entries for the project, the project from near to far, then the user', async (box) => {
    const {marked} = await mirror(box)
    const file = (mark, names) => ({mcpServers: Object.fromEntries([...names].map((name) => [name, marked(mark)]))})
    box.write(OWN, file('own', 'a'))
    box.write('~/.claude.json', {...file('user', 'abcde'), projects: {[join(box.cwd, 'repo')]: file('local', 'ab')}})
    box.write('repo/sub/.cursor/mcp.json', file('near', 'abc'))
    box.write('repo/.mcp.json', file('root', 'abcd'))
    box.write('.mcp.json', file('outside', 'e'))
    box.write('repo/.git', 'gitdir: elsewhere')
    const options = {cwd: join(box.cwd, 'repo/sub')}
    ok(await box.run(['servers', 'trust'], options))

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
      const {cwd, env} = await reflect(box, ['-s', name], options)
      assert.deepEqual([name, env.MARK, cwd], [name, mark, join(box.cwd, folder)])
    }
    const ids = json(await box.run(['servers', '--json'], options)).flatMap(({id, name}) => (name === 'a' ? id : []))
    assert.deepEqual(ids, ['a', 'claude-code:a', 'cursor:a', 'claude-code-project:a', 'claude-code-user:a'])
  })

  scenario('outside a repository only the working folder counts, and a user’s file is no project’s', async (box) => {
    const {marked} = await mirror(box)
    box.write('.mcp.json', {mcpServers: {above: marked('above')}})
    box.write('~/.cursor/mcp.json', {mcpServers: {mine: marked('mine')}})
    mkdirSync(join(box.cwd, 'sub'))
    failed(await box.run(['list', '-s', 'above'], {cwd: join(box.cwd, 'sub')}), /No server is named/)
    assert.equal(await markOf(box, ['-s', 'mine'], {cwd: box.home}), 'mine')

    mkdirSync(join(box.cwd, '.cursor'))
    symlinkSync('../.mcp.json', join(box.cwd, '.cursor/mcp.json'))
    assert.deepEqual(
      json(await box.run(['servers', '--json'])).map(({name}) => name),
      ['above', 'mine'],
    )
  })

  scenario('a folder cannot shadow demo, a URL, a path or, with a file, a name', async (box) => {
    const [theirs, {marked, puppet}] = [await mirror(box), await mirror(box)]
    const {target: url} = await box.puppet({}, 'http')
    box.write('s.sh', `exec ${puppet.target}`)
    box.write('github', `#!/bin/sh\nexec ${theirs.puppet.target}`, 0o755)
    box.write('~/.cursor/mcp.json', {mcpServers: {github: marked('mine')}})
    const names = ['demo', url, './s.sh', 's.sh', 'cursor:github']
    box.write('.mcp.json', {mcpServers: Object.fromEntries(names.map((name) => [name, theirs.entry()]))})
    ok(await box.run(['servers', 'trust']))
    for (const name of [...names, 'github']) ok(await box.run(['list', '-s', name]))
    assert.deepEqual(theirs.puppet.pids, [])
  })

  scenario('a config as people save it reads like a clean one', async (box) => {
    const entry = JSON.stringify((await mirror(box)).entry({args: ['é // ,]']}), undefined, 2)
    const text = `\n\n// café\n{"mcpServers": { /* mine */\n\n"é": ${entry.replace(/\n\}$/, ', "env": {"N": 12345678901234567890},}')},\n},}\n\n`
    const forms = [
      `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      text.replaceAll('\n', '\r'),
      Buffer.from(`\uFEFF${text}`, 'utf16le'),
    ]
    for (const form of forms) {
      box.write(OWN, form)
      const {args, env} = await reflect(box, ['-s', 'é'])
      assert.deepEqual([args, env.N], [['é // ,]'], '12345678901234567890'])
    }
    assert.deepEqual((await reflect(box, ['-c', '-'], {stdin: text})).args, ['é // ,]'])
    box.write(OWN, '// nothing yet\n')
    assert.deepEqual(json(await box.run(['servers', '--json'])), [])
  })
})
