// HTTP+SSE of revision 2024-11-05: one stream from the server, whose first event says where to post.
import {answeredId, isRepeatable, isResponse, methodOf} from '../../json/rpc.js'
import type {JsonObject} from '../../json/values.js'
import type {FetchResponse, Message, ServerEntry, Transport, TransportContext} from '../../plugin-api.js'
import {deferred} from '../../waiting.js'
import {EVENT_STREAM, isEventStream, readEvents} from './event-stream.js'
import {Exchanges} from './exchanges.js'
import {provesLostSession, sessionExpired} from './lost-session.js'
import {isBadContent, post, postNotification, readMessages, readReply, refusal, urlOf} from './post.js'
import {messagesIn} from './received.js'
import {answerIn, callsForOtherTransport, httpFailure, streamCut} from './refusals.js'

// One for the stream and one for the posts.
const SOCKETS = 2

export default function sse(server: ServerEntry, context: TransportContext): Transport {
  return new SseTransport(urlOf(server, context), context)
}

class SseTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: Message, extra?: Message) => void
  readonly #closed = new AbortController()
  readonly #endpoint = deferred<URL>()
  readonly #exchanges = new Exchanges()
  #headers: Record<string, string> = {}
  /** The POSTs that are still open, by the ids of their requests. */
  readonly #posts = new Map<unknown, AbortController>()

  constructor(
    private readonly url: URL,
    private readonly context: TransportContext,
  ) {}

  close(): Promise<void> {
    this.#closed.abort()
    this.#exchanges.abortAll()
    this.onclose?.()
    return Promise.resolve()
  }

  async send(message: JsonObject): Promise<void> {
    const {context} = this
    const url = await this.#endpoint.promise
    const send = (signal: AbortSignal): Promise<FetchResponse> =>
      post(context, message, {headers: this.#headers, signal, url})
    if (methodOf(message) === undefined || message.id === undefined)
      return postNotification(context, this.#exchanges, {onMessage: (received) => this.#deliver(received), send})

    const exchange = new AbortController()
    this.#posts.set(answeredId(message), exchange)
    try {
      await this.#exchanges.run(async (signal) => this.#readResponse(await send(signal), message), exchange)
    } catch (error) {
      if (!exchange.signal.aborted) throw error
    } finally {
      this.#posts.delete(answeredId(message))
    }
  }

  setProtocolVersion(version: string): void {
    this.#headers = {'mcp-protocol-version': version}
  }

  async start(): Promise<void> {
    const {context, url} = this
    context.preconnect(url, SOCKETS)
    const response = await context.fetch(url, {headers: {accept: EVENT_STREAM}, signal: this.#closed.signal})
    if (!isEventStream(response)) {
      const reply = await readReply(context, response)
      throw response.ok
        ? this.#noStream(`it answered with ${response.header('content-type') ?? 'no content'}`)
        : httpFailure(context, reply, {tryNext: callsForOtherTransport(response)})
    }

    // A new stream would be a new session, so the end of this one is the end of the connection.
    const end = (error?: unknown): void => {
      const cause = error && isBadContent(error) ? (error as Error) : undefined
      this.#endpoint.reject(cause ?? this.#noStream('it ended before it named an endpoint', true))
      if (this.#closed.signal.aborted) return
      this.onerror?.(cause ?? streamCut(context, error))
      void this.close()
    }
    this.#read(response).then(end, end)
    await this.#endpoint.promise
  }

  #deliver(message: JsonObject, request?: JsonObject): void {
    this.onmessage?.(message, request && {relatedRequestId: request.id})
    const exchange = isResponse(message) && this.#posts.get(answeredId(message))
    if (exchange) this.#exchanges.endSoon(exchange)
  }

  #endpointAt(address: string): URL {
    const endpoint = URL.canParse(address, this.url.href) ? new URL(address, this.url) : undefined
    if (endpoint?.origin === this.url.origin) return endpoint
    throw this.#noStream(`its endpoint is ${endpoint ? `at another origin, ${endpoint.origin}` : 'no URL'}`)
  }

  #noStream(why: string, isTransient = false): Error {
    return this.context.error('PROTOCOL', `The URL did not open an MCP event stream: ${why}.`, {
      hint: 'Check the URL, and the endpoint that the server announces.',
      isTransient,
    })
  }

  async #read(response: FetchResponse): Promise<void> {
    for await (const {data, event = 'message'} of readEvents(response.chunks())) {
      if (event === 'endpoint') this.#endpoint.resolve(this.#endpointAt(data.trim().split('\n')[0]!))
      if (event === 'message') for (const message of messagesIn(data, this.context)) this.#deliver(message)
    }
  }

  /** Some servers answer a request in the response to its POST, in place of the stream. */
  async #readResponse(response: FetchResponse, request: JsonObject): Promise<void> {
    const {context} = this
    if (response.ok)
      return readMessages(context, response, (received) => this.#deliver(received, request)).catch((error: unknown) => {
        // The answer may still come on the stream.
        if (isBadContent(error)) throw error
      })

    const reply = await readReply(context, response)
    // The stream of a server that has restarted may stay open at a proxy.
    const isHarmless = request.method !== 'initialize' && isRepeatable(String(request.method))
    if (isHarmless && provesLostSession(reply, request)) throw sessionExpired(context, response.status)
    const answer = answerIn(reply, request)
    if (!answer) throw refusal(context, reply)
    this.#deliver(answer, request)
  }
}
