// A bridge in this process, between a test and servers that are functions.
import assert from 'node:assert/strict'
import {mkdtempSync, rmSync} from 'node:fs'
import {request} from 'node:http'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {PassThrough} from 'node:stream'

import {Interaction} from '../../src/interaction/interaction.ts'
import {DEFAULT_TIMEOUT} from '../../src/mcp/deadline.ts'
import {serveHttp} from '../../src/serve/http/listener.ts'
import {serveStdio} from '../../src/serve/stdio.ts'
import {Context} from '../../src/terminal/context.ts'
import {serve} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'

export const MODERN = '2026-07-28'
export const key = (name) => `io.modelcontextprotocol/${name}`
export const hello = (capabilities = {}, protocolVersion = '2025-11-25') => ({
  capabilities,
  clientInfo: {name: 'editor', version: '1'},
  protocolVersion,
})
export const enveloped = (params = {}, capabilities = {}) => ({
  ...params,
  _meta: {[key('clientCapabilities')]: capabilities, [key('protocolVersion')]: MODERN, ...params._meta},
})
export const textOf = (reply) => reply.result?.content[0].text ?? assert.fail(JSON.stringify(reply))

/** `script` is as for `serve`. Every server that is started from it is in `servers`. */
export class Bench {
  servers = []
  #home = mkdtempSync(join(tmpdir(), 'mcpcli-'))
  #running = []

  constructor(script = {}, {env, filter, isKept = false, seconds} = {}) {
    Object.assign(this, {env: {HOME: this.#home, ...env}, filter, isKept, script, seconds})
  }

  get server() {
    return this.servers.at(-1)
  }

  /** Resolves to the URL. */
  async onPort(options) {
    const {backend, output} = this.#start()
    this.#run(backend, serveHttp(backend, {port: 0, ...options}))
    return (await Promise.race([until(() => output.stdout), this.#running.at(-1).done])).trim()
  }

  onStdio() {
    const {backend, output, stdin} = this.#start()
    return new StdioClient(stdin, output, this.#run(backend, serveStdio(backend)))
  }

  async dispose() {
    for (const {backend} of this.#running) backend.context.interrupts.raise('SIGTERM')
    await Promise.allSettled(this.#running.map(({done}) => done))
    rmSync(this.#home, {force: true, recursive: true})
  }

  #open(context, bridged) {
    const script = typeof this.script === 'function' ? this.script(this.servers.length) : this.script
    if (!this.isKept || !this.server) this.servers.push(serve({...script, bridged}))
    const server = {entry: {command: 'memory'}, filter: this.filter, name: 'memory'}
    const settings = {
      answers: {pairs: []},
      timeout: this.seconds ? {isHard: true, seconds: this.seconds} : DEFAULT_TIMEOUT,
      verbosity: 0,
    }
    return new Interaction(this.server.connection, context, {env: this.env, server}, settings)
  }

  #run(backend, done) {
    done.catch(() => {})
    this.#running.push({backend, done})
    return done
  }

  #start() {
    const [output, stdin] = [{stderr: '', stdout: ''}, new PassThrough()]
    // A test may set `output.read` to a promise, and the client reads nothing until it settles.
    const sink = (name) => ({isTerminal: false, write: async (text) => ((output[name] += text), output.read)})
    const caller = {env: this.env, stdin: () => stdin, stdinIsTerminal: () => false}
    const context = new Context({...caller, stderr: sink('stderr'), stdout: sink('stdout')})
    const backend = {
      context,
      isKept: this.isKept,
      open: async (bridged) => this.#open(context, bridged),
      release: async (interaction) => {
        if (!this.isKept) await interaction.connection.close()
        await interaction.end()
      },
    }
    return {backend, output, stdin}
  }
}

class StdioClient {
  #lastId = 0

  constructor(stdin, output, done) {
    Object.assign(this, {done, output, stdin})
  }

  get messages() {
    return this.output.stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
  }

  ask(method, params, id = ++this.#lastId + 100) {
    this.send({id, method, params})
    return this.reply(id)
  }

  call(name = 't', more) {
    return this.ask('tools/call', {arguments: {}, name, ...more})
  }

  async greet(...declared) {
    const reply = await this.ask('initialize', hello(...declared))
    this.send({method: 'notifications/initialized'})
    return reply
  }

  heard(method) {
    return this.messages.filter((message) => message.method === method)
  }

  /** Waits for the first message with this method, or a later one. */
  next(method, index = 0) {
    return until(() => this.heard(method)[index], method, 3000)
  }

  reply(id) {
    return until(() => this.messages.find((message) => message.id === id && !message.method), `reply ${id}`, 5000)
  }

  send(message) {
    this.stdin.write(`${typeof message === 'string' ? message : JSON.stringify({jsonrpc: '2.0', ...message})}\n`)
  }
}

/** Like mocha's `it`. The test gets a function that makes a bench. */
export function bridged(title, test) {
  it(title, async () => {
    const benches = []
    try {
      await test((...settings) => benches[benches.push(new Bench(...settings)) - 1])
    } finally {
      await Promise.all(benches.map((bench) => bench.dispose()))
    }
  })
}

/** Resolves once the response has begun. `body()` is what has come of it so far, and `ended` all of it. */
export function exchange(url, message, headers = {}, method = message ? 'POST' : 'GET') {
  const all = {accept: 'application/json, text/event-stream', 'content-type': 'application/json', ...headers}
  const sent = typeof message === 'string' || Array.isArray(message) ? message : message && {jsonrpc: '2.0', ...message}
  return new Promise((resolve, reject) => {
    const onResponse = (response) => {
      let text = ''
      response.on('data', (chunk) => (text += chunk)).on('error', () => {})
      const messages = () =>
        /^[[{]/.test(text)
          ? [JSON.parse(text)]
          : [...text.matchAll(/^data: (.+)\n/gm)].map(([, data]) => JSON.parse(data))
      resolve({
        body: () => text,
        cut: () => response.destroy(),
        ended: new Promise((done) => response.on('end', () => done(messages()))),
        headers: response.headers,
        messages,
        status: response.statusCode,
      })
    }
    request(url, {agent: false, headers: all, method}, onResponse)
      .on('error', reject)
      .end(typeof sent === 'object' ? JSON.stringify(sent) : sent)
  })
}
