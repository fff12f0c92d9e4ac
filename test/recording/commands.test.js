import assert from 'node:assert/strict'
import {existsSync, mkdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'

import {Client} from '@modelcontextprotocol/sdk/client/index.js'
import {StdioClientTransport} from '@modelcontextprotocol/sdk/client/stdio.js'
import {ElicitRequestSchema} from '@modelcontextprotocol/sdk/types.js'

import {needs, until} from '../support/processes.js'
import {EXECUTABLE, failed, ok, ROOT, scenario} from '../support/sandbox.js'
import {offered} from '../support/shells.js'
import {doing} from '../support/transports.js'

const CONFIG = '~/.config/mcp-cli/config.json'
const textIn = (box, name = 'seen.jsonl') => readFileSync(join(box.cwd, name), 'utf8')
const linesIn = (box, name) =>
  textIn(box, name)
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text))
const callsIn = (box, name) =>
  linesIn(box, name).flatMap(({direction, message, method}) =>
    method === 'tools/call' && direction !== 'received' ? message.params.arguments : [],
  )

describe('--record', () => {
  scenario('keeps a message as it was written, and no credential of the server', async (box) => {
    const run = (_, peer) =>
      peer.rawResult('{\n "content": [],\n "structuredContent": {"a": 1.0, "b": 0.10000000000000000001}}')
    const {target} = await box.puppet(doing(run, {json: true}), 'http')
    const server = ['-s', `${target.replace('//', '//ada:pass-word@')}?key=k3y`, '-H', 'X-Api-Key: header-secret']
    const plain = ok(await box.run(['call', 't', ...server]))
    assert.equal(ok(await box.run(['call', 't', ...server, '--record', 'seen.jsonl']), plain.stdout).stderr, '')
    assert.match(textIn(box), /"a": 1.0, "b": 0.10000000000000000001/)
    assert.doesNotMatch(textIn(box), /pass-word|k3y|header-secret/)
    assert.equal(linesIn(box)[0].server, target)
    ok(await box.run(['call', 't', '-s', 'seen.jsonl']), plain.stdout)

    const leaking = await box.run(['call', 't', 'a=header-secret', ...server, '--record', 'seen.jsonl'])
    assert.match(ok(leaking).stderr, /^Warning: A message in .*seen.jsonl holds a credential/)
    failed(await box.run(['list', '-s', 'seen.jsonl'], {env: {MCPCLI_RECORD: 'seen.jsonl'}}), /is the server/, 2)
  })

  scenario('does not mix the long lines of commands that run together', async (box) => {
    const {target} = await box.puppet(doing(({n}) => String(n).repeat(300_000)))
    const batch = (n) =>
      box.run(['batch', '--tool', 't', '-s', target, '--record', 'seen.jsonl'], {stdin: `{"n":${n}}\n`.repeat(10)})
    for (const run of await Promise.all([1, 2, 3].map(batch))) ok(run)
    assert.equal(callsIn(box).length, 30)
    ok(await box.run(['call', 't', 'n:=2', '-s', 'seen.jsonl']), `${'2'.repeat(300_000)}\n`)
  })

  scenario('sends no call that does not fit on the disk', async function (box) {
    needs(this, 'sh')
    const puppet = await box.puppet({tools: [{name: 't'}]}, 'http')
    const words = [EXECUTABLE, 'call', 't', `a=${'x'.repeat(20_000)}`, '-s', puppet.target, '--record', 'seen.jsonl']
    const limited = box.launch('sh', ['-c', 'ulimit -f 16; exec "$@"', 'sh', process.execPath, ...words])
    assert.match((await limited.done).stderr, /^Error: Cannot write the recording .*: there was room for only a part/)
    assert.doesNotMatch(JSON.stringify(puppet.journal), /tools\/call/)
  })

  scenario('writes a kept server’s calls to each caller’s own file', async (box) => {
    const {target} = await box.puppet({capabilities: {tools: {listChanged: true}}, tools: [{name: 't'}]})
    const call = (words, options) => box.run(['call', 't', ...words, '-s', target, '--session', 's'], options)
    mkdirSync(join(box.cwd, 'sub'))
    ok(await call(['by=first', '--record', 'seen.jsonl']))
    ok(await call(['by=second'], {cwd: join(box.cwd, 'sub'), env: {MCPCLI_RECORD: 'seen.jsonl'}}))
    ok(await call(['by=nobody']))
    assert.deepEqual([callsIn(box), callsIn(box, 'sub/seen.jsonl')], [[{by: 'first'}], [{by: 'second'}]])
    assert.equal(ok(await box.run(['call', 't', 'by=second', '-s', 'sub/seen.jsonl']), /second/).stderr, '')
  })

  scenario('is an audit log under a lock, which the manual’s jq line lists', async function (box) {
    needs(this, 'jq', 'sh')
    const {entry} = await box.puppet({tools: [{name: 't'}, {name: 'wipe'}]})
    box.write(CONFIG, {locked: true, mcpServers: {api: {...entry, excludeTools: ['wipe']}}})
    const env = {MCPCLI_RECORD: 'agent.jsonl'}
    await box.run(['shell', '--keep-going'], {env, stdin: 't a=1\nwipe all=yes\n'})
    failed(await box.run(['call', 't', '--record', 'other.jsonl'], {env}), /not allowed under a locked config/)
    failed(await box.run(['call', 't'], {env: {MCPCLI_RECORD: '~/.profile'}}), /not allowed under a locked config/)
    assert.equal(existsSync(join(box.home, '.profile')), false)

    box.write('agent.jsonl', `${textIn(box, 'agent.jsonl')}{"mcpcliRecording":1,"ti`)
    const [command] = /^jq .*agent\.jsonl$/m.exec(readFileSync(join(ROOT, 'docs/recordings.md'), 'utf8'))
    ok(await box.launch('sh', ['-c', command]).done, /^\S+Z api sent t {"a":1}\n\S+Z api refused wipe {"all":"yes"}\n$/)
  })

  scenario('names each server of list --all, and leaves a nested mcpcli out', async (box) => {
    const nested = {args: [EXECUTABLE, 'serve', '-s', 'demo'], command: process.execPath}
    box.write(CONFIG, {mcpServers: {nested, plain: (await box.puppet({})).entry}})
    ok(await box.run(['list', '--all'], {env: {MCPCLI_RECORD: 'seen.jsonl'}}))
    assert.deepEqual([...new Set(linesIn(box).map(({server}) => server))].sort(), ['nested', 'plain'])
    failed(await box.run(['list', '-s', 'seen.jsonl']), /several servers/)
  })

  scenario('leaves out the listing that Tab starts', async (box) => {
    box.write(CONFIG, {mcpServers: {api: (await box.puppet({tools: [{name: 'wipe'}]})).entry}})
    const env = {MCPCLI_RECORD: 'seen.jsonl'}
    await until(async () => String(await offered(box, 'call w', {env})) === 'wipe')
    assert.equal(existsSync(join(box.cwd, 'seen.jsonl')), false)
  })

  scenario('does not open a port if it cannot record', async (box) => {
    const words = ['serve', '-s', 'demo', '--port', '0', '--record', 'missing/seen.jsonl']
    failed(await box.run(words), /Cannot write the recording/)
  })

  scenario('records an editor through serve, and serves the recording to it', async (box) => {
    const ask = {message: 'Who?', requestedSchema: {properties: {name: {type: 'string'}}, type: 'object'}}
    const puppet = await box.puppet(
      doing(async ({ask}, peer) => `Hello, ${(await peer.ask('elicitation/create', ask)).content.name}`),
    )
    for (const words of [
      ['-s', puppet.target, '--record', 'seen.jsonl'],
      ['-s', 'seen.jsonl'],
    ]) {
      const client = new Client({name: 'editor', version: '1'}, {capabilities: {elicitation: {}}})
      client.setRequestHandler(ElicitRequestSchema, () => ({action: 'accept', content: {name: 'Ada'}}))
      const args = [EXECUTABLE, 'serve', ...words]
      await client.connect(new StdioClientTransport({args, command: process.execPath, cwd: box.cwd, env: box.env}))
      const {content} = await client.callTool({arguments: {ask}, name: 't'}).finally(() => client.close())
      assert.equal(content[0].text, 'Hello, Ada')
    }
    assert.equal(linesIn(box)[0].message.params.clientInfo.name, 'editor')
    assert.equal(puppet.pids.length, 1)
  })
})
