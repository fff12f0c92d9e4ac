import assert from 'node:assert/strict'
import {existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'

import {bothWays} from '../support/both-ways.js'
import {isRunning, needs, until} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'
import {offered} from '../support/shells.js'

const cacheOf = (box) => join(box.home, '.cache/mcpcli/completion')
const cacheFiles = (box) => readdirSync(cacheOf(box)).map((name) => join(cacheOf(box), name))
const configure = (box, mcpServers) => box.write('~/.config/mcp-cli/config.json', {mcpServers})
const ended = (server) => until(() => server.pids.length > 0 && !server.pids.some(isRunning))

async function expect(box, cases) {
  for (const [line, words] of Object.entries(cases)) assert.equal((await offered(box, line)).join(' '), words, line)
}

describe('what Tab offers', () => {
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
      'autocomplete ': 'bash zsh fish',
      'call --json --r': '--root',
      'call --root a --dry-run --r': '--root --raw',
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
    await until(async () => (await offered(box, 'call -e TYPED=typed ')).join() === 'plain')
    await ended(server)
    assert.deepEqual(await offered(box, 'call ', {cwd: box.home}), ['plain'])
    assert.equal(server.pids.length, 1)
    await until(async () => (await offered(box, 'resources read ')).join() === 'x://a,x://b/')
    await ended(server)
  })

  scenario('does not wait for a slow server, which finishes in the background', async (box) => {
    const start = async ({sleep}) => {
      while (!(await import('node:fs')).existsSync('go')) await sleep(20)
    }
    const server = await box.puppet({start, tools: [{name: 'late'}]})
    configure(box, {slow: server.entry})
    await expect(box, {'call ': '', 'call l': ''})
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
      'call -s ./script.sh ': '',
      [`call -s ${remote.target} `]: '',
    })
    assert.deepEqual(await offered(box, 'call ', {env: {MCPCLI_SERVER: local.target}}), [])
    assert.deepEqual([local.pids, remote.httpRequests, existsSync(cacheOf(box))], [[], [], false])

    for (const target of ['./script.sh', remote.target]) ok(await box.run(['list', '-s', target]))
    await expect(box, {'call -s script.sh ': 't', [`call -s ${remote.target} `]: 't'})
    ok(await box.run(['servers', 'trust']))
    await until(async () => (await offered(box, 'call -s local ')).join() === 't')
    await ended(local)
  })

  scenario('is silent about a broken config, and does not wait on a pipe', async function (box) {
    ok(await box.launch(needs(this, 'mkfifo'), ['pipe']).done)
    box.write('bad.json', '{')
    await expect(box, {'call -c bad.json ': '', 'call -c pipe ': '', 'call -c pipe -s ': '', 'call -s absent ': ''})
  })
})

bothWays('the completion cache', (scenario) => {
  const changing = {
    on: {'tools/list': async () => JSON.parse((await import('node:fs')).readFileSync('tools.json', 'utf8'))},
  }
  const offer = (box, name, type) => box.write('tools.json', {tools: [{inputSchema: {properties: {a: {type}}}, name}]})

  scenario('follows the server, is written only on a change, and never types a call', async (box) => {
    configure(box, {mine: (await box.puppet(changing)).entry})
    offer(box, 'old', 'integer')
    ok(await box.run(['call', 'old', 'a=1']), '{"a":1}\n')
    const [file, ...others] = cacheFiles(box)
    const {ino, mode} = statSync(file)
    assert.deepEqual([others, mode & 0o777], [[], 0o600])
    ok(await box.run(['describe', 'old']))
    assert.equal(statSync(file).ino, ino)

    offer(box, 'new', 'string')
    await expect(box, {'call ': 'old'})
    ok(await box.run(['call', 'new', 'a=1']), '{"a":"1"}\n')
    await expect(box, {'call ': 'new'})
    assert.deepEqual(cacheFiles(box), [file])
  })

  scenario('holds no secret', async (box) => {
    const list = () => {
      const {API_KEY: key} = process.env
      const properties = {a: {default: 'unseen-secret', description: key, enum: ['fine', key]}, b: {const: key}}
      return {tools: [{description: `Uses ${key}.`, inputSchema: {properties}, name: 't'}]}
    }
    const resources = () => ({
      resources: [
        'x://fine',
        `x://${process.env.API_KEY}`,
        'db://me:unseen-secret@db',
        'x://a?access_token=unseen-secret',
      ].map((uri) => ({uri})),
    })
    const {entry} = await box.puppet({on: {'resources/list': resources, 'tools/list': list}})
    configure(box, {mine: {...entry, env: {API_KEY: 'known-secret'}}})
    for (const words of [['list'], ['resources', 'list']]) ok(await box.run(words))
    for (const file of cacheFiles(box)) assert.doesNotMatch(file + readFileSync(file, 'utf8'), /secret/)
    await expect(box, {'call t a=': 'a=fine', 'call t b=': '', 'resources read ': 'x://fine'})
  })

  scenario('stays within its bounds, and its faults fail no command', async (box) => {
    const list = () => ({tools: ['a', 'b'].map((name) => ({inputSchema: {title: 'x'.repeat(3e6)}, name}))})
    configure(box, {mine: (await box.puppet({on: {'tools/list': list}})).entry})
    for (let index = 0; index < 210; index++) utimesSync(box.write(`~/.cache/mcpcli/completion/old-${index}`, ''), 1, 1)
    ok(await box.run(['list']))
    const file = cacheFiles(box).find((path) => path.includes('-tools-'))
    assert.deepEqual([cacheFiles(box).length, statSync(file).size < 4.2e6], [200, true])
    await expect(box, {'call ': 'a b'})

    writeFileSync(file, readFileSync(file).subarray(0, 50))
    ok(await box.run(['list']))
    assert.ok(statSync(file).size > 50)
    await expect(box, {'call ': 'a b'})
    const env = {XDG_CACHE_HOME: box.write('not-a-folder', '')}
    assert.doesNotMatch(ok(await box.run(['list'], {env}), /^a\(\)/).stderr, /not.a.(?:folder|directory)/)
    assert.deepEqual(await offered(box, 'call ', {env}), [])
  })
})
