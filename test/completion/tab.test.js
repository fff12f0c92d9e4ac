import assert from 'node:assert/strict'
import {existsSync, readdirSync, symlinkSync, utimesSync} from 'node:fs'
import {join} from 'node:path'

import {inBackground} from '../../src/completion/background.js'
import {complete} from '../../src/completion/complete.js'
import {memoryContext} from '../lists/memory.js'
import {bothWays} from '../support/both-ways.js'
import {isRunning, needs, until} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'

const cacheOf = (box) => join(box.home, '.cache/mcpcli/completion')
const cacheFiles = (box) => readdirSync(cacheOf(box)).map((name) => join(cacheOf(box), name))
const configure = (box, mcpServers) => box.write('~/.config/mcp-cli/config.json', {mcpServers})
const ended = (server) => until(() => server.pids.length > 0 && !server.pids.some(isRunning))

/** The words that Tab offers for a line whose words are split at spaces. `|` marks the cursor, if not at the end. */
async function offered(box, line, {cwd = box.cwd, env, patienceMs = 20_000} = {}) {
  const context = memoryContext({cwd, env: {...box.env, ...env}})
  const [before, after = []] = line.split('|').map((part) => part.split(' '))
  const {askServer, source} = inBackground(context, performance.now() + patienceMs)
  return (await complete(context, before, source, {after: after.slice(1), askServer})).map(({word}) => word)
}

async function expect(box, cases) {
  for (const [line, words] of Object.entries(cases)) assert.equal((await offered(box, line)).join(' '), words, line)
}

describe('what Tab offers', () => {
  scenario('only the tools that read, after --read-only', async (box) => {
    const server = await box.puppet({tools: [{annotations: {readOnlyHint: true}, name: 'peek'}, {name: 'wipe'}]})
    configure(box, {mine: server.entry})
    await expect(box, {'call ': 'peek wipe', 'call --read-only ': 'peek', 'call | --read-only': 'peek'})
    await ended(server)
  })

  scenario('commands, flags and their values', async (box) => {
    for (const name of ['dir/inner.json', 'data.json', '.hidden']) box.write(name, '')
    symlinkSync('dir', join(box.cwd, 'door'))
    configure(box, {mine: {command: 'true'}})
    box.write('~/.cursor/mcp.json', {mcpServers: {mine: {command: 'true'}, theirs: {command: 'true'}}})
    await expect(box, {
      'resources ': 'list read watch',
      'help pro': 'prompts',
      'help prompts g': 'get',
      'plugins unl': 'unlink',
      'sessions s': 'stop',
      '--v': '--version',
      'autocomplete ': 'bash zsh fish powershell',
      'call --json --ra': '',
      'call --root a --ro': '--root',
      'call --dry-run --ra': '--raw',
      'call --dry| --dry-run': '',
      'call --validate ': 'required full off',
      'call --transport=s': '--transport=stdio --transport=script --transport=sse',
      'call -s ': 'mine cursor:mine theirs demo',
      'call -vsd': '-vsdemo',
      'call -s ./da': './data.json',
      'servers remove m': 'mine',
      'call --input ': 'data.json dir/ door/',
      'call --input .': '.hidden',
      'call --save d': 'dir/ door/',
      'call --answer a@=da': 'a@=data.json',
      'diff data.json da': 'data.json',
      'batch door/': 'door/inner.json',
      'call --input absent/': '',
      'call --timeout ': '',
      'nonsense ': '',
    })
  })

  scenario('keys and values, through references and nesting', async (box) => {
    const inputSchema = {
      $defs: {place: {properties: {city: {type: 'string'}, size: {enum: [1, 2]}}, required: ['size'], type: 'object'}},
      properties: {
        on: {type: 'boolean'},
        mode: {anyOf: [{enum: ['fast', 'slow']}, {type: 'null'}]},
        at: {$ref: '#/$defs/place'},
        tags: {items: {enum: ['x', 'y']}, type: 'array'},
        stops: {items: {$ref: '#/$defs/place'}, type: 'array'},
        default: {type: 'string'},
        'file@': {enum: ['secret.txt']},
      },
      required: ['at', 'mode'],
    }
    const server = await box.puppet({tools: [{inputSchema, name: 't'}, {name: '-x'}]})
    configure(box, {mine: server.entry})
    ok(await box.run(['list']))
    await expect(box, {
      'call ': 't',
      'call -- ': 't -x',
      'call t ': 'at= mode= on= tags[]= stops= default=',
      'call t mode=fast tags[]=x default@=f | at:={} -t 5': 'on= tags[]= stops=',
      'call t on=': 'on=true on=false',
      'call t mode=': 'mode=fast mode=slow',
      'call t mode:=': 'mode:="fast" mode:="slow"',
      'call t at.': 'at.size= at.city=',
      'call t at.size=1 a': 'at.city=',
      'call t at.size=': 'at.size=1 at.size=2',
      'call t tags[]=': 'tags[]=x tags[]=y',
      'call t stops.0.size=1 stops.0.': 'stops.0.city=',
      'call other ': '',
      'describe t ': '',
      'batch --tool ': 't',
    })
    assert.equal(server.pids.length, 1)
  })

  scenario('autocomplete tells which line to add', async (box) => {
    const run = ok(await box.run(['autocomplete'], {env: {SHELL: '/bin/zsh'}}), 'source <(mcpcli autocomplete zsh)\n')
    assert.match(run.stderr, /~\/.zshrc/)
    failed(
      await box.run(['autocomplete'], {env: {SHELL: '/bin/tcsh'}}),
      /no completion for \/bin\/tcsh[^]*bash\|zsh\|fish/,
      2,
    )
    failed(await box.run(['autocomplete', 'tcsh']), /bash, zsh, fish/, 2)
  })
})

describe('Tab on a miss', () => {
  scenario('fetches a configured server once, for every folder, without the typed -e', async (box) => {
    const server = await box.puppet({
      on: {
        'resources/list': () => ({resources: [{name: 'a', uri: 'x://a'}]}),
        'resources/templates/list': () => ({resourceTemplates: [{name: 'b', uriTemplate: 'x://b/{id}'}]}),
        'tools/list': () => ({tools: [{name: process.env.TYPED ?? 'plain'}, {name: 'off'}]}),
      },
    })
    configure(box, {mine: {...server.entry, disabledTools: ['off']}})
    await expect(box, {'call -e TYPED=typed ': 'plain'})
    await ended(server)
    assert.deepEqual(await offered(box, 'call ', {cwd: box.home}), ['plain'])
    assert.equal(server.pids.length, 1)
    await expect(box, {'resources read ': 'x://a x://b/', 'resources read x://b/': 'x://b/{id}'})
    await ended(server)
  })

  scenario('does not wait for a slow server, which finishes in the background', async (box) => {
    const start = async ({sleep}) => {
      while (!(await import('node:fs')).existsSync('go')) await sleep(20)
    }
    const server = await box.puppet({start, tools: [{name: 'late'}]})
    configure(box, {slow: server.entry})
    assert.deepEqual(await offered(box, 'call ', {patienceMs: 50}), [])
    await expect(box, {'call l': ''})
    box.write('go', '')
    await ended(server)
    await expect(box, {'call ': 'late'})
    assert.equal(server.pids.length, 1)
  })

  scenario('tries a broken server again only after a while', async (box) => {
    const server = await box.puppet({start: () => process.exit(1)})
    configure(box, {broken: server.entry})
    await expect(box, {'call ': '', 'call a': ''})
    await ended(server)
    assert.equal(server.pids.length, 1)
    for (const file of cacheFiles(box)) utimesSync(file, 1, 1)
    await expect(box, {'call ': ''})
    await until(() => server.pids.length === 2)
    await ended(server)
  })

  scenario('starts nothing that was only typed or is not trusted', async (box) => {
    const [local, remote] = [await box.puppet({tools: [{name: 't'}]}), await box.puppet({tools: [{name: 't'}]}, 'http')]
    box.write('.mcp.json', {mcpServers: {local: local.entry, remote: remote.entry}})
    box.write('script.sh', `#!/bin/sh\nexec ${local.target}`, 0o755)
    await expect(box, {
      'call -s local ': '',
      'call -s remote ': '',
      'call -c .mcp.json -s local ': '',
      'prompts get -s local p key=': '',
      'call -s ./script.sh ': '',
      [`call -s ${remote.target} `]: '',
    })
    assert.deepEqual(await offered(box, 'call ', {env: {MCPCLI_SERVER: local.target}}), [])
    assert.deepEqual([local.pids, remote.httpRequests, existsSync(cacheOf(box))], [[], [], false])

    for (const target of ['./script.sh', remote.target]) ok(await box.run(['list', '-s', target]))
    await expect(box, {'call -s script.sh ': 't', [`call -s ${remote.target} `]: 't'})
    ok(await box.run(['servers', 'trust']))
    await expect(box, {'call -c .mcp.json -s local ': 't'})
    await ended(local)
  })

  scenario(
    'knows what Enter has listed from a named file, or with a header that only the shell can expand',
    async (box) => {
      const [local, remote] = [
        await box.puppet({tools: [{name: 't'}]}),
        await box.puppet({tools: [{name: 'r'}]}, 'http'),
      ]
      box.write('named.json', {mcpServers: {local: local.entry}})
      configure(box, {api: remote.entry})
      ok(await box.run(['list', '-c', 'named.json']))
      ok(await box.run(['list', '-H', 'X-Key: one']))
      const requests = remote.httpRequests.length
      await expect(box, {'call -c named.json ': 't', 'call -H X-Key:$KEY ': 'r'})
      assert.deepEqual([local.pids.length, remote.httpRequests.length], [1, requests])
    },
  )

  scenario('runs no command of an entry, and under a lock starts nothing from another file', async (box) => {
    const [own, other] = [await box.puppet({tools: [{name: 't'}]}), await box.puppet({tools: [{name: 't'}]})]
    box.write('~/.cursor/mcp.json', {mcpServers: {other: other.entry}})
    const mcpServers = {own: {...own.entry, env: {A: '${cmd:touch ran}'}}}
    box.write('~/.config/mcp-cli/config.json', {locked: true, mcpServers})
    await expect(box, {'call -s ': 'own', 'call -s own ': '', 'call -s other ': '', 'call -c ~/.cursor/mcp.json ': ''})
    assert.deepEqual([own.pids, other.pids, readdirSync(box.cwd)], [[], [], []])
  })

  scenario('is silent about a broken config, and does not wait on a pipe', async function (box) {
    ok(await box.launch(needs(this, 'mkfifo'), ['pipe']).done)
    box.write('bad.json', '{')
    await expect(box, {'call -c bad.json ': '', 'call -c pipe ': '', 'call -c pipe -s ': '', 'call -s absent ': ''})
  })
})

bothWays('Tab’s lists', (scenario) => {
  const changing = {
    on: {'tools/list': async () => JSON.parse((await import('node:fs')).readFileSync('tools.json', 'utf8'))},
  }
  const offer = (box, name, type) => box.write('tools.json', {tools: [{inputSchema: {properties: {a: {type}}}, name}]})

  scenario('follow the server, and never type a call', async (box) => {
    configure(box, {mine: (await box.puppet(changing)).entry})
    offer(box, 'old', 'integer')
    ok(await box.run(['call', 'old', 'a=1']), '{"a":1}\n')
    offer(box, 'new', 'string')
    await expect(box, {'call ': 'old'})
    ok(await box.run(['call', 'new', 'a=1']), '{"a":"1"}\n')
    await expect(box, {'call ': 'new'})
  })
})
