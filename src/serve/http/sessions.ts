// Legacy clients on HTTP. Each has a session, with a bridge and a server of its own.
import {randomUUID} from 'node:crypto'

import type {JsonObject} from '../../json/values.js'
import {FOREVER_MS} from '../../limits.js'
import type {BridgedClient} from '../../mcp/handshake.js'
import {isModern, REVISIONS} from '../../mcp/revisions.js'
import {Bridge, declaredBy} from '../bridge.js'
import {gathering, type Incoming, type IncomingRequest, isAnswered, isGreeting} from '../messages.js'
import type {Backend} from '../upstream.js'
import type {Exchange} from './exchange.js'
import {ResumableReplies} from './resumable.js'

export interface SessionLimits {
  /** 0 never ends a session for being idle. */
  idleMs: number
  most: number
}

export const SESSION_HEADER = 'mcp-session-id'
export const REVISION_HEADER = 'mcp-protocol-version'

// Many clients leave without ending their session. When there is no room, one that is idle this long makes way.
const ABANDONED_MS = 60_000
const MOST_UNDELIVERED = 1000

export class Sessions {
  readonly #closing = new Set<Promise<void>>()
  readonly #sessions = new Map<string, Session>()

  constructor(
    private readonly backend: Backend,
    private readonly limits: SessionLimits,
  ) {}

  async close(): Promise<void> {
    for (const id of this.#sessions.keys()) void this.#end(id)
    await Promise.all(this.#closing)
  }

  async delete(exchange: Exchange): Promise<void> {
    if (!this.#find(exchange)) return
    await this.#end(exchange.header(SESSION_HEADER)!)
    exchange.response.writeHead(200, {'content-length': 0}).end()
  }

  get(exchange: Exchange): void {
    if (!exchange.takesStream) return exchange.refuse(406, 'A GET must accept text/event-stream.')
    this.#find(exchange)?.listen(exchange)
  }

  post(exchange: Exchange, messages: Incoming | Incoming[]): void {
    if (Array.isArray(messages) && messages.some(isGreeting)) exchange.refuse(400, 'initialize must come alone.')
    else if (!Array.isArray(messages) && isGreeting(messages)) this.#open(exchange, messages)
    else this.#find(exchange, (messages as {id?: unknown}).id)?.post(exchange, messages)
  }

  async #end(id: string): Promise<void> {
    const closing = this.#sessions.get(id)?.close()
    if (!closing) return
    this.#sessions.delete(id)
    this.#closing.add(closing)
    await closing
    this.#closing.delete(closing)
  }

  /** Refuses the request if it has no session. */
  #find(exchange: Exchange, requestId?: unknown): Session | undefined {
    const [id, revision] = [exchange.header(SESSION_HEADER), exchange.header(REVISION_HEADER)]
    const session = this.#sessions.get(id ?? '')
    if (!id) exchange.refuse(400, 'The request has no Mcp-Session-Id. Start with initialize.', requestId)
    else if (!session) exchange.refuse(404, 'Session not found. Start another with initialize.', requestId)
    else if (revision && (!REVISIONS.includes(revision) || isModern(revision)))
      exchange.refuse(400, 'This session does not speak that MCP-Protocol-Version.', requestId)
    else return session
    return undefined
  }

  #makeRoom(): boolean {
    if (this.#sessions.size < this.limits.most) return true
    const [id, {idleSince}] = [...this.#sessions].reduce((a, b) => (b[1].idleSince < a[1].idleSince ? b : a))
    if (Date.now() - idleSince < ABANDONED_MS) return false
    void this.#end(id)
    return true
  }

  #open(exchange: Exchange, greeting: IncomingRequest): void {
    const {limits} = this
    const {response} = exchange
    if (!this.#makeRoom()) {
      response.setHeader('retry-after', ABANDONED_MS / 1000)
      const message = `The limit of ${limits.most} sessions is reached. End one, or raise --max-sessions.`
      return exchange.refuse(503, message, greeting.id)
    }

    const id = randomUUID()
    const session = new Session(this.backend, declaredBy(greeting), limits.idleMs, () => void this.#end(id))
    this.#sessions.set(id, session)
    response.setHeader(SESSION_HEADER, id)
    // A client that was refused, or that left before the reply, will never use the session or end it.
    response.once('close', () => void ((!response.writableFinished || session.bridge.startFailure) && this.#end(id)))
    session.post(exchange, greeting)
  }
}

class Session {
  readonly bridge: Bridge
  /** Infinity while a request or a stream is open. */
  idleSince = Infinity
  /** The GET stream and the POSTs that await a reply, oldest first. */
  readonly #exchanges = new Set<Exchange>()
  #isClosed = false
  readonly #replies = new ResumableReplies()
  #stream?: Exchange
  readonly #takesPriming: boolean
  readonly #timer?: NodeJS.Timeout
  #undelivered: JsonObject[] = []

  constructor(backend: Backend, declared: BridgedClient, idleMs: number, onIdle: () => void) {
    this.bridge = new Bridge(backend, declared, (message) => this.#deliver(message))
    this.#takesPriming = declared.revision! >= '2025-11-25'
    if (idleMs > 0) this.#timer = setTimeout(() => this.#exchanges.size === 0 && onIdle(), Math.min(idleMs, FOREVER_MS))
  }

  async close(): Promise<void> {
    this.#isClosed = true
    clearTimeout(this.#timer)
    this.#stream?.end()
    await this.bridge.close()
  }

  /** A client whose stream was cut may come back before the cut is noticed here, so the newest stream wins. */
  listen(exchange: Exchange): void {
    const lastEventId = exchange.header('last-event-id')
    if (lastEventId) {
      if (this.#replies.resume(exchange, lastEventId)) return this.#hold(exchange)
      return exchange.refuse(400, 'The reply of that Last-Event-ID is no longer kept. Its request may have run.')
    }
    this.#stream?.end()
    this.#stream = exchange
    exchange.openStream()
    this.#hold(exchange)
  }

  post(exchange: Exchange, messages: Incoming | Incoming[]): void {
    const all = Array.isArray(messages) ? messages : [messages]
    const count = all.filter(isAnswered).length
    if (count > 0) this.#hold(exchange)
    const reply = count === 0 || all.some(isGreeting) ? exchange : this.#replies.open(exchange, this.#takesPriming)
    const outlet = Array.isArray(messages) ? gathering(count, reply) : reply
    for (const message of all) this.bridge.receive(message, outlet)
    if (count > 0) return
    exchange.accept()
    this.#noteUse()
  }

  /** What belongs to no request goes on the GET stream. A client that has none gets it with any reply. */
  #deliver(message: JsonObject): void {
    if (this.#stream?.send(message) || [...this.#exchanges].some((exchange) => exchange.send(message))) return
    // A client need not keep a stream open, and a server may leave if its ping is not answered.
    if (message.method === 'ping') this.bridge.answer(message.id, {result: {}})
    else if (this.#undelivered.push(message) > MOST_UNDELIVERED) this.#undelivered.shift()
  }

  #hold(exchange: Exchange): void {
    this.#exchanges.add(exchange)
    exchange.hold(() => {
      this.#exchanges.delete(exchange)
      this.#noteUse()
    })
    this.#noteUse()
    if (this.#undelivered.length > 0) this.#undelivered = this.#undelivered.filter((message) => !exchange.send(message))
  }

  #noteUse(): void {
    this.idleSince = this.#exchanges.size > 0 ? Infinity : Date.now()
    if (!this.#isClosed) this.#timer?.refresh()
  }
}
