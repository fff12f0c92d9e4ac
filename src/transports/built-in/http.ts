// Streamable HTTP: a POST for each message, whose response carries what belongs to it, and a GET stream for the rest.
import {answeredId, isHandshake, isResponse, methodOf} from '../../json/rpc.js'
import {asObject, type JsonObject} from '../../json/values.js'
import type {FetchResponse, Message, ServerEntry, Transport, TransportContext} from '../../plugin-api.js'
import {deferred, type Deferred, settlesWithin} from '../../waiting.js'
import {EVENT_STREAM, isEventStream} from './event-stream.js'
import {Exchanges} from './exchanges.js'
import {HttpSession} from './http-session.js'
import {hintsAtLostSession} from './lost-session.js'
import {mcpHeaders, modernRevisionOf} from './mcp-headers.js'
import {post, postNotification, readAnswer, readLines, readReply, refusal, urlOf} from './post.js'
import {answerIn, answers, callsForOtherTransport, httpFailure} from './refusals.js'
import {followStream} from './resumable-stream.js'

interface SendOptions {
  headers?: Record<string, string>
  requestSignal?: AbortSignal
}

interface OpenRequest {
  answered: Deferred<void>
  /** The server took it with a 202, so only the standalone stream can bring its response. */
  awaitsStream?: boolean
  exchange: AbortController
  message: JsonObject
}

// One for the GET stream, one for a request, and one for the next while the stream of that request is still closing.
const SOCKETS = 3
const DELETE_SESSION_MS = 2000
const SESSION_STAYS =
  'A session does not follow a redirect to another origin. If that is the server that you mean, give its URL.'

export default function http(server: ServerEntry, context: TransportContext): Transport {
  return new HttpTransport(urlOf(server, context), context)
}

class HttpTransport implements Transport {
  readonly hasPerRequestStream = true
  onclose?: () => void
  onmessage?: (message: Message, extra?: Message) => void
  onstream?: (cause?: Error) => void
  readonly #exchanges = new Exchanges()
  /** The standalone stream was open and then lost, so the next request asks for it again. */
  #hasLostStream = false
  #isListening = false
  readonly #open = new Map<unknown, OpenRequest>()
  readonly #session: HttpSession

  constructor(
    private url: URL,
    private readonly context: TransportContext,
  ) {
    this.#session = new HttpSession(context, (request) =>
      this.#exchanges.run(async (signal) => readAnswer(context, await this.#post(request, signal), request)),
    )
  }

  async close(): Promise<void> {
    // The end of the session ends its streams, which is then no loss to report.
    this.onstream = undefined
    if (this.#session.id !== undefined && !this.#session.loss) {
      const deleting = this.#exchanges.run(async (signal) => {
        const init = {headers: mcpHeaders(this.#session), method: 'DELETE', signal}
        await readReply(this.context, await this.context.fetch(this.url, init))
      })
      await settlesWithin(deleting, DELETE_SESSION_MS)
    }
    this.#exchanges.abortAll()
    for (const {answered} of this.#open.values()) answered.resolve()
    this.onclose?.()
  }

  /** For a request it settles only with the response, so that a cut stream can fail it. */
  async send(message: JsonObject, {headers, requestSignal}: SendOptions = {}): Promise<void> {
    const method = methodOf(message)
    if (method === undefined || message.id === undefined) return this.#notify(message)
    if (this.#session.loss) throw this.#session.loss
    if (method === 'resources/subscribe' || this.#hasLostStream) this.#listen()

    const request = {answered: deferred(), exchange: new AbortController(), message}
    const {answered, exchange} = request
    const giveUp = (): void => this.#giveUp(request)
    requestSignal?.addEventListener('abort', giveUp)
    this.#open.set(answeredId(message), request)
    this.#exchanges
      .run((signal) => this.#request(request, signal, headers), exchange)
      .catch((error: unknown) => (exchange.signal.aborted ? answered.resolve() : answered.reject(error)))
    try {
      await answered.promise
    } finally {
      this.#open.delete(answeredId(message))
      requestSignal?.removeEventListener('abort', giveUp)
      this.#exchanges.endSoon(exchange)
    }
  }

  setProtocolVersion(version: string): void {
    this.#session.revision = version
  }

  start(): Promise<void> {
    this.context.preconnect(this.url, SOCKETS)
    return Promise.resolve()
  }

  #awaitOnStream(request: OpenRequest): void {
    request.awaitsStream = true
    this.#listen()
  }

  /** `request` is the one whose response carried the message. */
  #deliver(message: JsonObject, request?: JsonObject): void {
    this.onmessage?.(message, request && {relatedRequestId: request.id})
    if (!isResponse(message)) return
    this.#session.hasResult ||= message.result !== undefined
    this.#open.get(answeredId(request && answers(message, request) ? request : message))?.answered.resolve()
  }

  /** For a message in a response with a status of success, where an error too may say that the session is gone. */
  #deliverChecked(received: JsonObject, response: FetchResponse, {answered, message}: OpenRequest): void {
    const reply = {messages: [received], response, text: ''}
    if (!hintsAtLostSession(reply, message) || !this.#isHome(response.url)) return this.#deliver(received, message)
    this.#session
      .check(reply, message)
      .then(() => this.#deliver(received, message))
      .catch(answered.reject)
  }

  #get(signal: AbortSignal, lastEventId?: string): Promise<FetchResponse> {
    const resuming = lastEventId && {'last-event-id': lastEventId}
    return this.context.fetch(this.url, {
      headers: {...mcpHeaders(this.#session), accept: EVENT_STREAM, ...resuming},
      signal,
    })
  }

  #giveUp(request?: OpenRequest): void {
    request?.answered.resolve()
    request?.exchange.abort()
  }

  #isHome(url: string): boolean {
    return new URL(url).origin === this.url.origin
  }

  /** Opens the standalone stream. Many servers have none, which matters only to whoever waits on it. */
  #listen(): void {
    if (this.#isListening) return
    this.#isListening = true
    const {context} = this
    const follow = async (signal: AbortSignal): Promise<void> => {
      const response = await this.#get(signal)
      this.#hasLostStream = false
      if (!isEventStream(response)) throw httpFailure(context, await readReply(context, response))
      await followStream(context, response, {
        get: (lastEventId) => this.#get(signal, lastEventId),
        onMessage: (message) => this.#deliver(message),
        onResume: () => this.onstream?.(),
        signal,
      }).finally(() => (this.#hasLostStream = true))
    }
    this.#exchanges.run(follow).catch((cause: Error) => {
      this.#isListening = false
      this.onstream?.(cause)
      for (const {answered, awaitsStream} of this.#open.values())
        if (awaitsStream) answered.reject(noStreamToAnswerOn(context, cause))
    })
  }

  /** Sends a notification or a response. */
  async #notify(message: JsonObject): Promise<void> {
    try {
      await postNotification(this.context, this.#exchanges, {
        onMessage: (received) => this.#deliver(received),
        send: (signal) => this.#post(message, signal),
      })
    } finally {
      if (message.method === 'notifications/initialized') this.#listen()
      if (message.method === 'notifications/cancelled') this.#giveUp(this.#open.get(asObject(message.params).requestId))
    }
  }

  #post(message: JsonObject, signal: AbortSignal, own?: Record<string, string>): Promise<FetchResponse> {
    const headers = {...own, ...mcpHeaders(this.#session, message)}
    return post(this.context, message, {headers, signal, url: this.url})
  }

  /** Delivers the JSON-RPC error in a response with an error status, or else rejects with what the status means. */
  async #readRefusal(response: FetchResponse, message: JsonObject): Promise<void> {
    const reply = await readReply(this.context, response)
    // The session id does not follow a redirect to another origin, so there it is missing and not lost.
    const isElsewhere = this.#session.id !== undefined && !this.#isHome(response.url)
    if (isElsewhere && hintsAtLostSession(reply, message)) throw refusal(this.context, reply, {hint: SESSION_STAYS})
    await this.#session.check(reply, message)
    const answer = answerIn(reply, message)
    if (!answer)
      throw refusal(this.context, reply, {tryNext: isHandshake(message.method) && callsForOtherTransport(response)})
    this.#deliver(answer, message)
  }

  async #request(request: OpenRequest, signal: AbortSignal, headers?: Record<string, string>): Promise<void> {
    const {context} = this
    const {message} = request
    const response = await this.#post(message, signal, headers)
    if (!response.ok) return this.#readRefusal(response, message)
    if (message.method === 'initialize') this.#session.id = response.header('mcp-session-id')
    // Many servers redirect /mcp to /mcp/, which would cost a round trip for every message.
    if (isHandshake(message.method) && this.#isHome(response.url)) this.url = new URL(response.url)

    let isAnswered = false
    const onMessage = (received: JsonObject): void => {
      isAnswered ||= answers(received, message)
      this.#deliverChecked(received, response, request)
    }
    if (isEventStream(response))
      return followStream(context, response, {
        get: (lastEventId) => this.#get(signal, lastEventId),
        isAnswered: () => isAnswered || this.#open.get(answeredId(message)) !== request,
        onMessage,
        signal,
      })
    // Some servers send this endless stream as JSON Lines.
    if (message.method === 'subscriptions/listen' && response.header('content-length') === undefined)
      return readLines(context, response, onMessage)

    for (const received of (await readReply(context, response)).messages) onMessage(received)
    if (isAnswered) return
    // The standalone stream opens only after the handshake, and 2026-07-28 has none.
    if (response.status === 202 && !isHandshake(message.method) && !modernRevisionOf(message))
      return this.#awaitOnStream(request)
    const content = response.header('content-type') ?? 'no content'
    const fault = `The server answered ${String(message.method)} with ${content}, which holds no JSON-RPC reply to it.`
    throw context.error('PROTOCOL', fault, {
      hint: 'Check that the URL is the MCP endpoint; it often ends in /mcp or /sse.',
    })
  }
}

function noStreamToAnswerOn(context: TransportContext, cause: Error): Error {
  const message = 'The server took the request with HTTP 202, and the stream for its reply was refused or lost.'
  return context.error('CONNECTION_LOST', message, {
    details: cause.message,
    hint: 'Look at the server’s log, and at any proxy in between.',
  })
}
