import assert from 'node:assert/strict'
import {lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {mirror, reflect} from '../support/mirror.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const OWN = '~/.config/mcp-cli/config.json'
const ownPath = (box) => join(box.home, OWN.slice(2))
const serversIn = (path) => JSON.parse(readFileSync(path, 'utf8')).mcpServers

describe('servers', () => {
  scenario('lists each with its source, state and target, and starts none', async (box) => {
    const {entry, puppet} = await mirror(box)
    box.write(OWN, {mcpServers: {a: {args: ['x y', '${UNSET}'], command: 'run'}, bad: {}}})
    box.write('.mcp.json', {mcpServers: {theirs: {url: 'http://127.0.0.1:1/mcp'}}})
    box.write('~/.cursor/mcp.json', {mcpServers: {a: {command: 'other'}, off: {command: 'x', disabled: true}}})
    const {stderr} = ok(
      await box.run(['servers']),
      `a         mcpcli       ready            run 'x y' \${UNSET}
bad       mcpcli       broken
theirs    claude-code  untrusted        http://127.0.0.1:1/mcp
cursor:a  cursor       ready, shadowed  other
off       cursor       disabled         x
`,
    )
    assert.match(stderr, /"bad" .* has neither[^]*servers trust/)
    const file = box.write('c.json', {mcpServers: {only: entry()}})
    const [{target, ...only}] = json(await box.run(['servers', '--json', '-c', file]))
    assert.deepEqual(only, {file, id: 'only', name: 'only', shadowed: false, source: 'mcpcli', state: 'ready'})
    assert.deepEqual([target.includes('puppet.js'), puppet.pids], [true, []])
  })

  scenario('masks secrets wherever they are', async (box) => {
    const mcpServers = {
      args: {args: ['--api-key', 'hunter2', '--token=hunter3', 'postgres://me:hunter4@db/x'], command: 'x'},
      docker: {args: ['-e', 'GITHUB_TOKEN=hunter5', '--header', 'Authorization: Bearer hunter6'], command: 'x'},
      bare: {args: ['sk-hunter0123456789abcdefghij', '--config', '{"apiKey":"hunter!"}'], command: 'x'},
      base: {url: '${BASE}/mcp?token=${T:-hunterA}'},
      line: {command: 'npx thing --password hunter7'},
      url: {headers: {A: 'hunter8hunter8'}, url: 'https://me:hunter9@example.com/mcp?api_key=hunter0'},
      variable: {url: 'https://example.com:${PORT}/mcp?token=hunter1'},
    }
    box.write(OWN, {mcpServers})
    for (const flags of [[], ['--json']])
      assert.doesNotMatch(ok(await box.run(['servers', ...flags]), /\*\*\*/).stdout, /hunter/)
  })
})

describe('servers add and remove', () => {
  scenario('an entry works from any folder, in a file that only the user can read', async (box) => {
    const script = box.write('my server.sh', `exec ${(await mirror(box)).puppet.target}`)
    const add = async (...words) => ok(await box.run(['servers', 'add', ...words]), '')
    await add('script', './my server.sh', '-e', 'MARK=${A}')
    const [lua] = ['a.lua', 'data.db'].map((name) => box.write(name, ''))
    await add('line', "sh 'my server.sh' other.js a.lua data.db")
    await add('words', '--', 'sh', '-e', 'my server.sh')
    await add('remote', 'https://example.com:${P}/mcp', '-H', 'X-A: b', '--transport', 'sse', '-t', '5')
    assert.deepEqual(serversIn(ownPath(box)), {
      line: {args: [script, 'other.js', lua, 'data.db'], command: 'sh'},
      remote: {headers: {'X-A': 'b'}, timeout: 5, transport: 'sse', url: 'https://example.com:${P}/mcp'},
      script: {command: script, env: {MARK: '${A}'}},
      words: {args: ['-e', script], command: 'sh'},
    })
    assert.equal(statSync(ownPath(box)).mode & 0o777, 0o600)
    assert.equal((await reflect(box, ['-s', 'script'], {cwd: box.home, env: {A: 'a'}})).env.MARK, 'a')
  })

  scenario('comments, line ends and a link stay, and a removal gives back the file as it was', async (box) => {
    const text = '// top\r\n{\r\n\t"mcpServers": {\r\n\t\t"a": {"command": "x"} // about a\r\n\t}\r\n}\r\n'
    const real = box.write('dotfiles/config.json', text, 0o644)
    mkdirSync(join(ownPath(box), '..'), {recursive: true})
    symlinkSync(real, ownPath(box))
    ok(await box.run(['servers', 'add', 'b', 'y']))
    assert.ok(
      readFileSync(real, 'utf8').includes('"x"}, // about a\r\n\t\t"b": {\r\n\t\t\t"command": "y"\r\n\t\t}\r\n\t}'),
    )
    ok(await box.run(['servers', 'remove', 'b']))
    assert.deepEqual([readFileSync(real, 'utf8'), lstatSync(ownPath(box)).isSymbolicLink()], [text, true])

    symlinkSync('dotfiles/new.json', join(box.cwd, 'dangling.json'))
    ok(await box.run(['servers', 'add', 'c', 'z', '-c', 'dangling.json']))
    assert.deepEqual(serversIn(join(box.cwd, 'dotfiles/new.json')), {c: {command: 'z'}})
  })

  scenario('several at once lose nothing', async (box) => {
    const names = [...'abcdefgh']
    for (const run of await Promise.all(names.map((name) => box.run(['servers', 'add', name, 'x'])))) ok(run)
    assert.deepEqual(Object.keys(serversIn(ownPath(box))).sort(), names)
    assert.deepEqual(readdirSync(join(ownPath(box), '..')), ['config.json'])
  })

  scenario('a name is replaced only with --force', async (box) => {
    ok(await box.run(['servers', 'add', 'math', 'x']))
    failed(await box.run(['servers', 'add', 'math', 'y']), /already[^]*--force/)
    failed(await box.run(['servers', 'remove', 'maths']), /Did you mean math/)
    failed(await box.run(['servers', 'add', './server.py', 'math']), /NAME TARGET/, 2)
    failed(await box.run(['servers', 'add', 'b', 'x', '-H', 'A: b']), /-H is for a URL/, 2)
    ok(await box.run(['servers', 'add', 'math', 'y', '--force']))
    assert.deepEqual(serversIn(ownPath(box)), {math: {command: 'y'}})
  })

  scenario('a file that is broken, newer or an editor’s is left as it is', async (box) => {
    const cases = [
      ['a.json', '{\n"mcpServers": {', /line 2/, 1],
      ['b.json', '{"mcpServers": ["a"]}', /not an object/, 1],
      ['c.json', '{"version": 2}', /newer mcpcli/, 1],
      ['.cursor/mcp.json', '{}', /only reads an editor’s file/, 2],
    ]
    for (const [name, text, message, status] of cases) {
      const path = box.write(name, text)
      for (const words of [
        ['add', 'a', 'x'],
        ['remove', 'a'],
      ])
        failed(await box.run(['servers', ...words, '-c', name]), message, status)
      assert.equal(readFileSync(path, 'utf8'), text)
    }
  })

  scenario('a write that is cut short leaves the old file', async (box) => {
    const text = `// ${'x'.repeat(5000)}\n{}`
    const path = box.write(OWN, text)
    const line = `ulimit -f 2; exec node '${box.executable}' servers add a x`
    assert.notEqual((await box.launch('sh', ['-c', line]).done).status, 0)
    assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(join(path, '..'))], [text, ['config.json']])
  })
})
