import assert from 'node:assert/strict'
import {realpathSync} from 'node:fs'
import {dirname, join} from 'node:path'

import {Client as Client2, StreamableHTTPClientTransport as Http2} from '@modelcontextprotocol/client'
import {StdioClientTransport as Stdio2} from '@modelcontextprotocol/client/stdio'
import {Client as Client1} from '@modelcontextprotocol/sdk/client/index.js'
import {StdioClientTransport as Stdio1} from '@modelcontextprotocol/sdk/client/stdio.js'
import {StreamableHTTPClientTransport as Http1} from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import {CreateMessageRequestSchema, ElicitRequestSchema} from '@modelcontextprotocol/sdk/types.js'
import {join as commandLine} from 'shlex'

import {isRunning, needs, until} from '../support/processes.js'
import {EXECUTABLE, failed, ok, ROOT, scenario} from '../support/sandbox.js'
import {hello} from './in-memory.js'

const EVERYTHING = join(ROOT, 'node_modules', '@modelcontextprotocol', 'server-everything', 'dist', 'index.js')
const SERVE = ['serve', '-s', commandLine([process.execPath, EVERYTHING])]
const SAMPLED = {content: {text: 'Sampled', type: 'text'}, model: 'm', role: 'assistant'}
const ACCEPTED = {action: 'accept', content: {name: 'Ada'}}
const OPTIONS = {capabilities: {elicitation: {form: {}}, sampling: {}}}
const INFO = {name: 'test', version: '1'}

const through = (...words) => commandLine([process.execPath, EXECUTABLE, 'serve', ...words])
const lines = (...messages) => messages.map((message) => `${JSON.stringify({jsonrpc: '2.0', ...message})}\n`).join('')

async function listening(box, words) {
  const serving = box.start([...words, '--port', '0'])
  const url = (
    await until(
      () => serving.output().stdout,
      () => serving.output().stderr,
    )
  ).trim()
  return {...serving, url}
}

function sdkClient(line, options) {
  const client = new (line === 1 ? Client1 : Client2)(INFO, {...OPTIONS, ...options})
  client.setRequestHandler(line === 1 ? CreateMessageRequestSchema : 'sampling/createMessage', () => SAMPLED)
  client.setRequestHandler(line === 1 ? ElicitRequestSchema : 'elicitation/create', () => ACCEPTED)
  return client
}

async function useEverything(client, transport, {samples = true} = {}) {
  await client.connect(transport)
  try {
    const call = async (name, values) => JSON.stringify(await client.callTool({arguments: values, name}))
    assert.match(await call('get-sum', {a: 10, b: 5}), /is 15/)
    assert.match(await call('trigger-elicitation-request', {}), /Ada/)
    assert.match(await call('trigger-sampling-request', {prompt: 'Hi'}), samples ? /Sampled/ : /not found/)
    assert.ok((await client.listResources()).resources.length > 0)
    assert.equal((await client.getPrompt({name: 'simple-prompt'})).messages.length, 1)
  } finally {
    await client.close()
  }
}

describe('server-everything through mcpcli serve', () => {
  const modern = {versionNegotiation: {mode: {pin: '2026-07-28'}}}

  scenario('serves the official SDK’s clients on stdio', async (box) => {
    const program = {
      args: [EXECUTABLE, ...SERVE],
      command: process.execPath,
      cwd: box.cwd,
      env: box.env,
      stderr: 'ignore',
    }
    await Promise.all([
      useEverything(sdkClient(1), new Stdio1(program)),
      useEverything(sdkClient(2), new Stdio2(program)),
      useEverything(sdkClient(2, modern), new Stdio2(program)),
    ])
  })

  scenario('serves the official SDK’s clients on a port', async (box) => {
    const {child, done, url} = await listening(box, SERVE)
    await Promise.all([
      useEverything(sdkClient(1), new Http1(new URL(url))),
      useEverything(sdkClient(2), new Http2(new URL(url))),
      // Modern clients share their server, which is therefore offered no sampling.
      useEverything(sdkClient(2, modern), new Http2(new URL(url)), {samples: false}),
    ]).finally(() => child.kill())
    assert.equal((await done).stdout, `${url}\n`)
  })

  scenario('serves the Python SDK’s client on both', async function (box) {
    const python = join(dirname(realpathSync(needs(this, 'fastmcp'))), 'python')
    const {child, done, url} = await listening(box, SERVE)
    const run = (...words) =>
      box.launch(python, ['-B', join(ROOT, 'test', 'fixtures', 'serve', 'client.py'), ...words]).done
    for (const outcome of await Promise.all([run(url), run(process.execPath, EXECUTABLE, ...SERVE)]))
      ok(outcome, /is 15[^]*Sampled[^]*Ada/)
    child.kill()
    await done
  })
})

describe('mcpcli serve', () => {
  const whoami = {start: () => console.error('Starting'), tools: [{name: 't', run: () => String(process.pid)}]}
  const session = lines(
    {id: 1, method: 'initialize', params: hello()},
    {id: 2, method: 'tools/call', params: {name: 't'}},
  )
  const pidIn = (run) => Number(JSON.parse(ok(run).stdout.split('\n')[1]).result.content[0].text)

  scenario('passes on the server’s stderr, and ends it with stdin', async (box) => {
    const run = await box.run(['serve', '-s', (await box.puppet(whoami)).target], {stdin: session})
    assert.deepEqual([run.stderr, isRunning(pidIn(run))], ['Starting\n', false])
  })

  scenario('adds --meta to each request', async (box) => {
    const puppet = await box.puppet(whoami)
    ok(await box.run(['serve', '-s', puppet.target, '--meta', 'acme/tenant=a'], {stdin: session}))
    assert.deepEqual(puppet.calls[0].params._meta, {'acme/tenant': 'a'})
  })

  scenario('shares a kept server with other bridges and commands', async function (box) {
    if (process.platform === 'win32') this.skip()
    const puppet = await box.puppet(whoami)
    const flags = ['-s', puppet.target, '--keep-alive', '60']
    const pid = pidIn(await box.run(['serve', ...flags], {stdin: session}))
    assert.equal(pidIn(await box.run(['serve', ...flags], {stdin: session})), pid)
    ok(await box.run(['call', 't', ...flags]), `${pid}\n`)
  })

  scenario('reaches a legacy server that exits on a modern client’s probe', async (box) => {
    const puppet = await box.puppet({...whoami, on: {'server/discover': () => process.exit(1)}})
    const run = await box.run(['call', 't', '-s', through('-s', puppet.target), '--protocol', '2026-07-28'])
    ok(run, `${puppet.pids[1]}\n`)
  })

  scenario('gives the command for a login that is needed', async (box) => {
    const puppet = await box.puppet({http: (_, response) => Boolean(response.writeHead(401).end())}, 'http')
    const {stdout} = ok(await box.run(['serve', '-s', puppet.target], {stdin: session}))
    for (const line of stdout.trim().split('\n'))
      assert.ok(JSON.parse(line).error.message.includes(`mcpcli auth login -s ${puppet.target}`), line)
  })

  scenario('refuses an entry that serves itself, whatever its editor lets through', async (box) => {
    const entry = {args: [EXECUTABLE, 'serve', '-s', 'github'], command: process.execPath}
    box.write('~/.cursor/mcp.json', {mcpServers: {github: entry}})
    failed(await box.run(['list', '-s', 'github']), /finds github again: a loop/)
  })
})
