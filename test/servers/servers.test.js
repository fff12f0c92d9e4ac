import assert from 'node:assert/strict'
import {lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {addServer, editedPath, newEntry, removeServer} from '../../src/servers/edit.ts'
import {mirror, reflect} from '../support/mirror.js'
import {json, ok, scenario} from '../support/sandbox.js'
import {OWN, refused, userOf} from './resolving.js'

const ownPath = (box) => join(box.home, OWN.slice(2))
const serversIn = (path) => JSON.parse(readFileSync(path, 'utf8')).mcpServers

const add = async (box, name, words, flags = {}) => {
  const path = editedPath(userOf(box), flags.config)
  await addServer(userOf(box), path, name, await newEntry(userOf(box), words, flags, path), flags.force)
}
const remove = async (box, name, config) => removeServer(userOf(box), editedPath(userOf(box), config), name)

describe('servers', () => {
  scenario('lists each with its source, state and target, and starts none', async (box) => {
    const {entry, puppet} = await mirror(box)
    box.write(OWN, {mcpServers: {a: {args: ['x y', '${UNSET}'], command: 'run'}, bad: {}}})
    box.write('.mcp.json', {mcpServers: {theirs: {url: 'http://127.0.0.1:1/mcp'}}})
    box.write('~/.cursor/mcp.json', {mcpServers: {a: {command: 'other'}, off: {command: 'x', disabled: true}}})
    box.write('.cursor/mcp.json', {mcp_servers: {}})
    const {stderr} = ok(
      await box.run(['servers']),
      `a         mcpcli       ready            run 'x y' \${UNSET}
bad       mcpcli       broken
theirs    claude-code  untrusted        http://127.0.0.1:1/mcp
cursor:a  cursor       ready, shadowed  other
off       cursor       disabled         x
`,
    )
    assert.match(stderr, /mcp\.json has no server under "mcpServers"[^]*"bad" .* has neither[^]*servers trust/)
    const file = box.write('c.json', {mcpServers: {only: entry()}})
    const [{target, ...only}] = json(await box.run(['servers', 'list', '--json', '-c', file]))
    assert.deepEqual(only, {file, id: 'only', name: 'only', shadowed: false, source: 'mcpcli', state: 'ready'})
    assert.deepEqual([target.includes('puppet.js'), puppet.pids], [true, []])
  })
})

describe('servers add and remove', () => {
  scenario('an entry works from any folder, in a file that only the user can read', async (box) => {
    const script = box.write('my server.sh', `exec ${(await mirror(box)).puppet.target}`)
    const run = async (...words) => ok(await box.run(['servers', 'add', ...words]), '')
    await run('script', './my server.sh', '-e', 'MARK=${A}')
    const [lua] = ['a.lua', 'data.db'].map((name) => box.write(name, ''))
    await add(box, 'line', ["sh 'my server.sh' other.js a.lua data.db"])
    await run('words', '--read-only', '--allow', 'a*', '--deny', 'ab', '--', 'sh', '-e', 'my server.sh')
    await run('remote', 'https://example.com:${P}/mcp', '-H', 'X-A: b', '--transport', 'sse', '-t', '5')
    assert.deepEqual(serversIn(ownPath(box)), {
      line: {args: [script, 'other.js', lua, 'data.db'], command: 'sh'},
      remote: {headers: {'X-A': 'b'}, timeout: 5, transport: 'sse', url: 'https://example.com:${P}/mcp'},
      script: {command: script, env: {MARK: '${A}'}},
      words: {args: ['-e', script], command: 'sh', excludeTools: ['ab'], includeTools: ['a*'], readOnly: true},
    })
    assert.equal(statSync(ownPath(box)).mode & 0o777, 0o600)
    assert.equal((await reflect(box, ['-s', 'script'], {cwd: box.home, env: {A: 'a'}})).env.MARK, 'a')
  })

  scenario('comments, line ends and a link stay, and a removal gives back the file as it was', async (box) => {
    const text = '// top\r\n{\r\n\t"mcpServers": {\r\n\t\t"a": {"command": "x"} // about a\r\n\t}\r\n}\r\n'
    const real = box.write('dotfiles/config.json', text, 0o644)
    mkdirSync(join(ownPath(box), '..'), {recursive: true})
    symlinkSync(real, ownPath(box))
    await add(box, 'b', ['y'])
    assert.ok(
      readFileSync(real, 'utf8').includes('"x"}, // about a\r\n\t\t"b": {\r\n\t\t\t"command": "y"\r\n\t\t}\r\n\t}'),
    )
    ok(await box.run(['servers', 'remove', 'b']))
    assert.deepEqual([readFileSync(real, 'utf8'), lstatSync(ownPath(box)).isSymbolicLink()], [text, true])

    symlinkSync('dotfiles/new.json', join(box.cwd, 'dangling.json'))
    await add(box, 'c', ['z'], {config: 'dangling.json'})
    assert.deepEqual(serversIn(join(box.cwd, 'dotfiles/new.json')), {c: {command: 'z'}})
  })

  scenario('several at once lose nothing', async (box) => {
    const names = [...'abcde']
    for (const run of await Promise.all(names.map((name) => box.run(['servers', 'add', name, 'x'])))) ok(run)
    assert.deepEqual(Object.keys(serversIn(ownPath(box))).sort(), names)
    assert.deepEqual(readdirSync(join(ownPath(box), '..')), ['config.json'])
  })

  scenario('a name is replaced only with --force', async (box) => {
    await add(box, 'math', ['x'])
    await refused(add(box, 'math', ['y']), /already[^]*--force/)
    await refused(remove(box, 'maths'), /Did you mean math/, 'UNKNOWN_SERVER')
    await refused(add(box, './server.py', ['y']), /NAME TARGET/, 'USAGE')
    await refused(add(box, 'b', ['x'], {header: ['A: b']}), /-H is for a URL/, 'USAGE')
    await add(box, 'math', ['y'], {force: true})
    assert.deepEqual(serversIn(ownPath(box)), {math: {command: 'y'}})
  })

  scenario('a file that is broken, newer or an editor’s is left as it is', async (box) => {
    const cases = [
      ['a.json', '{\n"mcpServers": {', /line 2/],
      ['b.json', '{"mcpServers": ["a"]}', /not an object/],
      ['c.json', '{"version": 2}', /newer mcpcli/],
      ['.cursor/mcp.json', '{}', /only reads an editor’s file/, 'USAGE'],
    ]
    for (const [name, text, message, code] of cases) {
      const path = box.write(name, text)
      await refused(add(box, 'a', ['x'], {config: name}), message, code)
      await refused(remove(box, 'a', name), message, code)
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
