// Streamable HTTP: a POST for each message, whose response carries what belongs to it, and a GET stream for the rest.
import {answeredId, isResponse, methodOf, PROTOCOL_VERSION_KEY} from '../../json/rpc.js'
import {asObject, asString, type JsonObject} from '../../json/values.js'
import type {FetchResponse, Message, ServerEntry, Transport, TransportContext} from '../../plugin-api.js'
import {headerValue} from '../../text/header-value.js'
import {deferred, type Deferred, settlesWithin} from '../../waiting.js'
import {EVENT_STREAM, isEventStream, readEvents} from './event-stream.js'
import {post, readLines, readReply, traceBody, urlOf} from './post.js'
import {messagesIn} from './received.js'
import {answerIn, answers, hintsAtLostSession, httpFailure, provesLostSession, type Reply} from './refusals.js'
import {followStream} from './resumable-stream.js'

interface SendOptions {
  headers?: Record<string, string>
  requestSignal?: AbortSignal
}

interface OpenRequest {
  answered: Deferred<void>
  /** Ends its HTTP exchange. */
  stream: AbortController
}

// One for the GET stream, one for a request, and one for the next while the stream of that request is still closing.
const SOCKETS = 3
const DELETE_SESSION_MS = 2000
// How long a request's stream may stay open after its response.
const LINGER_MS = 2000
// The parameter that 2026-07-28 mirrors into the header Mcp-Name, by the method or its first part.
const NAMED_BY: Record<string, string> = {
  events: 'name',
  'prompts/get': 'name',
  'resources/read': 'uri',
  tasks: 'taskId',
  'tools/call': 'name',
}

export default function http(server: ServerEntry, context: TransportContext): Transport {
  return new HttpTransport(urlOf(server, context), context)
}

class HttpTransport implements Transport {
  readonly hasPerRequestStream = true
  onclose?: () => void
  onmessage?: (message: Message, extra?: Message) => void
  onstream?: (cause?: Error) => void
  #checks = 0
  readonly #exchanges = new Set<AbortController>()
  #httpSession?: string
  #isListening = false
  #isSessionGone = false
  readonly #open = new Map<unknown, OpenRequest>()
  #revision?: string

  constructor(
    private url: URL,
    private readonly context: TransportContext,
  ) {}

  async close(): Promise<void> {
    // The end of the session ends its streams, which is then no loss to report or to mend.
    this.onstream = undefined
    if (this.#httpSession !== undefined && !this.#isSessionGone) {
      const deleting = this.#exchange(async (signal) => {
        const init = {headers: this.#headers(), method: 'DELETE', signal}
        await readReply(this.context, await this.context.fetch(this.url, init))
      })
      await settlesWithin(deleting, DELETE_SESSION_MS)
    }
    for (const exchange of this.#exchanges) exchange.abort()
    this.onclose?.()
  }

  /** A request counts as sent only once it is answered, so that a cut stream can fail it. */
  async send(message: JsonObject, {headers, requestSignal}: SendOptions = {}): Promise<void> {
    const method = methodOf(message)
    if (method === undefined || message.id === undefined) return this.#notify(message, method)
    if (this.#isSessionGone) throw this.#sessionExpired()
    if (method === 'resources/subscribe') this.#listen()

    const request = {answered: deferred(), stream: new AbortController()}
    const {answered, stream} = request
    const abort = (): void => stream.abort()
    requestSignal?.addEventListener('abort', abort)
    this.#open.set(answeredId(message), request)
    let isOver = false
    // An error that comes with the abort is no failure: the sender has given the request up.
    void this.#exchange((signal) => this.#request(message, {headers, request, signal}), stream)
      .catch((error: unknown) => (stream.signal.aborted ? answered.resolve() : answered.reject(error)))
      .finally(() => (isOver = true))
    stream.signal.addEventListener('abort', () => answered.resolve())
    try {
      await answered.promise
    } finally {
      this.#open.delete(answeredId(message))
      requestSignal?.removeEventListener('abort', abort)
      setImmediate(() => isOver || setTimeout(() => isOver || abort(), LINGER_MS).unref())
    }
  }

  setProtocolVersion(version: string): void {
    this.#revision = version
  }

  start(): Promise<void> {
    this.context.preconnect(this.url, SOCKETS)
    return Promise.resolve()
  }

  /** `request` is the one whose response carried the message. */
  #deliver(message: JsonObject, request?: JsonObject): void {
    this.onmessage?.(message, request && {relatedRequestId: request.id})
    if (!isResponse(message)) return
    this.#open.get(answeredId(request && answers(message, request) ? request : message))?.answered.resolve()
  }

  /** Some servers open a stream even for a notification. */
  async #deliverAll(response: FetchResponse): Promise<void> {
    for await (const {data, event = 'message'} of readEvents(response.chunks()))
      if (event === 'message') for (const message of messagesIn(data, this.context)) this.#deliver(message)
  }

  /** Runs HTTP requests that the end of the transport ends too. */
  async #exchange<T>(work: (signal: AbortSignal) => Promise<T>, exchange = new AbortController()): Promise<T> {
    this.#exchanges.add(exchange)
    try {
      return await work(exchange.signal)
    } finally {
      this.#exchanges.delete(exchange)
    }
  }

  #get(signal: AbortSignal, lastEventId?: string): Promise<FetchResponse> {
    const headers = {...this.#headers(), accept: EVENT_STREAM, ...(lastEventId && {'last-event-id': lastEventId})}
    return this.context.fetch(this.url, {headers, signal})
  }

  #headers({id, method, params}: JsonObject = {}): Record<string, string> {
    if (method === 'initialize') return {}
    const headers: Record<string, string> = {}
    const modernRevision = id === undefined ? undefined : modernRevisionOf(params)
    const revision = modernRevision ?? this.#revision
    if (revision) headers['mcp-protocol-version'] = revision
    if (this.#httpSession) headers['mcp-session-id'] = this.#httpSession
    if (modernRevision && typeof method === 'string') {
      headers['mcp-method'] = headerValue(method)
      const name = asString(asObject(params)[NAMED_BY[method] ?? NAMED_BY[method.split('/')[0]!] ?? ''])
      if (name !== undefined) headers['mcp-name'] = headerValue(name)
    }
    return headers
  }

  /** Asks with a request that reaches no tool. For a call that is the list, which has been seen to work. */
  async #isSessionLost(refused: JsonObject, signal: AbortSignal): Promise<boolean> {
    const method = refused.method === 'tools/call' ? 'tools/list' : 'ping'
    const check = {id: `session-check-${++this.#checks}`, jsonrpc: '2.0', method}
    this.context.trace(`Asking with ${method} whether the session is gone.`)
    try {
      const response = await post(this.context, check, {headers: this.#headers(), signal, url: this.url})
      if (response.ok) void readReply(this.context, response).catch(() => {})
      else this.#isSessionGone ||= provesLostSession(await readReply(this.context, response))
    } catch {
      // Nothing is proven, so the first refusal stands.
    }
    return this.#isSessionGone
  }

  /** Opens the standalone stream. Many servers have none, which matters only to a subscriber. */
  #listen(): void {
    if (this.#isListening) return
    this.#isListening = true
    void this.#exchange(async (signal) => {
      const response = await this.#get(signal)
      if (!isEventStream(response)) throw httpFailure(this.context, await readReply(this.context, response))
      await followStream(this.context, response, {
        get: (lastEventId) => this.#get(signal, lastEventId),
        onMessage: (message) => this.#deliver(message),
        onResume: () => this.onstream?.(),
        signal,
      })
    })
      .catch((error: Error) => this.onstream?.(error))
      .finally(() => (this.#isListening = false))
  }

  /** Sends a notification or a response. */
  async #notify(message: JsonObject, method?: string): Promise<void> {
    try {
      await this.#exchange(async (signal) => {
        const response = await post(this.context, message, {headers: this.#headers(), signal, url: this.url})
        if (isEventStream(response)) return void this.#deliverAll(response).catch(() => {})
        const reply = await readReply(this.context, response)
        if (!response.ok) throw this.#refusal(reply)
        for (const stray of reply.messages) this.#deliver(stray)
      })
    } finally {
      if (method === 'notifications/initialized') this.#listen()
      if (method === 'notifications/cancelled') this.#open.get(asObject(message.params).requestId)?.stream.abort()
    }
  }

  #refusal(reply: Reply, isFirst = false): Error {
    traceBody(this.context, reply)
    return httpFailure(this.context, reply, isFirst)
  }

  async #request(
    message: JsonObject,
    {headers, request, signal}: {headers?: Record<string, string>; request: OpenRequest; signal: AbortSignal},
  ): Promise<void> {
    const {context} = this
    const isHandshake = message.method === 'initialize' || message.method === 'server/discover'
    const sent = {...headers, ...this.#headers(message)}
    const response = await post(context, message, {headers: sent, signal, url: this.url})
    if (response.ok && message.method === 'initialize') this.#httpSession = response.header('mcp-session-id')
    // Many servers redirect /mcp to /mcp/, which would cost a round trip for every message.
    if (response.ok && isHandshake && new URL(response.url).origin === this.url.origin) this.url = new URL(response.url)

    if (isEventStream(response)) {
      let isAnswered = false
      return followStream(context, response, {
        get: (lastEventId) => this.#get(signal, lastEventId),
        isAnswered: () => isAnswered || this.#open.get(answeredId(message)) !== request,
        onMessage: (received) => {
          isAnswered ||= answers(received, message)
          this.#deliver(received, message)
        },
        signal,
      })
    }

    // Some servers send this endless stream as JSON Lines.
    if (response.ok && message.method === 'subscriptions/listen' && response.header('content-length') === undefined)
      return readLines(context, response, (received) => this.#deliver(received, message))

    const reply = await readReply(context, response)
    if (!response.ok) {
      if ('mcp-session-id' in sent && hintsAtLostSession(reply) && (await this.#isSessionLost(message, signal)))
        throw this.#sessionExpired(response.status)
      const answer = answerIn(reply, message)
      if (!answer) throw this.#refusal(reply, isHandshake)
      return this.#deliver(answer, message)
    }

    for (const received of reply.messages) this.#deliver(received, message)
    // A legacy server may send the response on the standalone stream, which the handshake comes before.
    const mayFollow = response.status === 202 && !isHandshake && !modernRevisionOf(message.params)
    if (mayFollow || reply.messages.some((received) => answers(received, message))) return
    const content = response.header('content-type') ?? 'no content'
    const fault = `The server answered ${String(message.method)} with ${content}, which holds no JSON-RPC reply to it.`
    throw context.error('PROTOCOL', fault, {
      hint: 'Check that the URL is the MCP endpoint; it often ends in /mcp or /sse.',
    })
  }

  #sessionExpired(httpStatus = 404): Error {
    return this.context.error('SESSION_EXPIRED', `The server no longer knows this session (HTTP ${httpStatus}).`, {
      hint: 'If several instances serve this URL, they must share sessions.',
      httpStatus,
      unsent: true,
    })
  }
}

/** Under 2026-07-28 each request names its revision. */
function modernRevisionOf(params: unknown): string | undefined {
  return asString(asObject(asObject(params)._meta)[PROTOCOL_VERSION_KEY])
}
