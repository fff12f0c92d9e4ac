// Starts a bridge, and is its client with as little work as can be, so that the time measured is the bridge's.
import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {readFileSync} from 'node:fs'
import {Agent, request} from 'node:http'
import {createServer} from 'node:net'
import {setTimeout as sleep} from 'node:timers/promises'

const REVISION = '2025-06-18'
const HELLO = {capabilities: {}, clientInfo: {name: 'bench', version: '1'}, protocolVersion: REVISION}
const START_MS = 30_000

class Client {
  #lastId = 0

  constructor(workspace, args, stdio) {
    this.child = spawn(process.execPath, args, {cwd: workspace.home, env: workspace.env, stdio})
    this.exited = once(this.child, 'exit')
    workspace.defer(() => this.end())
  }

  /** Of the bridge's own process: `VmHWM` is its peak, and `VmRSS` what it has now. Linux only. */
  megabytes(field) {
    return new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${this.child.pid}/status`, 'utf8'))[1] / 1024
  }

  async add(count) {
    for (let a = 0; a < count; a++) {
      const reply = await this.ask('tools/call', {arguments: {a, b: 1}, name: 'add'})
      if (!reply.includes(`"sum=${a + 1}"`)) throw new Error(`Wrong answer: ${reply}`)
    }
  }

  ask(method, params) {
    return this.send({id: ++this.#lastId, jsonrpc: '2.0', method, params})
  }

  async end() {
    this.child.kill()
    await this.exited
  }

  async greet() {
    await this.ask('initialize', HELLO)
    await this.send({jsonrpc: '2.0', method: 'notifications/initialized'})
  }
}

export class StdioClient extends Client {
  #waiting

  constructor(workspace, args) {
    super(workspace, args, ['pipe', 'pipe', 'ignore'])
    let text = ''
    this.child.stdout.setEncoding('utf8').on('data', (more) => {
      const lines = (text + more).split('\n')
      text = lines.pop()
      for (const line of lines) if (line.includes('"id"')) this.#waiting(line)
    })
    void this.exited.then(() => this.#waiting?.('The bridge has exited.'))
  }

  send(message) {
    this.child.stdin.write(`${JSON.stringify(message)}\n`)
    return message.id && new Promise((resolve) => (this.#waiting = resolve))
  }
}

export class HttpClient extends Client {
  #agent = new Agent({keepAlive: true})
  #session

  constructor(workspace, args, port) {
    super(workspace, args, 'ignore')
    this.port = port
  }

  async end() {
    if (this.#session) await this.endSession().catch(() => {})
    this.#agent.destroy()
    await super.end()
  }

  async endSession() {
    await this.send(undefined, 'DELETE').finally(() => (this.#session = undefined))
  }

  /** The first attempts come before the bridge listens. */
  async greet() {
    for (const deadline = Date.now() + START_MS; ; await sleep(3))
      try {
        return await super.greet()
      } catch (error) {
        if (error.code !== 'ECONNREFUSED' || Date.now() > deadline) throw error
      }
  }

  send(message, method = 'POST') {
    const headers = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(this.#session && {'mcp-protocol-version': REVISION, 'mcp-session-id': this.#session}),
    }
    const options = {agent: this.#agent, headers, host: '127.0.0.1', method, path: '/mcp', port: this.port}
    return new Promise((resolve, reject) => {
      const onResponse = (response) => {
        let text = ''
        this.#session ??= response.headers['mcp-session-id']
        response.on('data', (more) => (text += more)).on('end', () => resolve(text))
      }
      request(options, onResponse).on('error', reject).end(JSON.stringify(message))
    })
  }
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const {port} = server.address()
  await once(server.close(), 'close')
  return port
}
