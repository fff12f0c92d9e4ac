// HTTP+SSE of revision 2024-11-05: one stream from the server, whose first event says where to post.
import {setMaxListeners} from 'node:events'

import {methodOf} from '../../json/rpc.js'
import type {JsonObject} from '../../json/values.js'
import type {FetchResponse, Message, ServerEntry, Transport, TransportContext} from '../../plugin-api.js'
import {deferred} from '../../waiting.js'
import {EVENT_STREAM, isEventStream, readEvents} from './event-stream.js'
import {isBadContent, post, readReply, traceBody, urlOf} from './post.js'
import {messagesIn} from './received.js'
import {answerIn, httpFailure, streamCut} from './refusals.js'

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
  #headers: Record<string, string> = {}

  constructor(
    private readonly url: URL,
    private readonly context: TransportContext,
  ) {
    // Each post in flight listens.
    setMaxListeners(0, this.#closed.signal)
  }

  close(): Promise<void> {
    this.#closed.abort()
    this.onclose?.()
    return Promise.resolve()
  }

  async send(message: JsonObject): Promise<void> {
    const {context} = this
    const url = await this.#endpoint.promise
    const response = await post(context, message, {headers: this.#headers, signal: this.#closed.signal, url})
    // Some servers answer in the response, in place of the stream.
    const request = methodOf(message) !== undefined && message.id !== undefined ? message : undefined
    if (isEventStream(response)) return void this.#read(response, request).catch(() => {})

    const reply = await readReply(context, response)
    const answer = request && !response.ok ? answerIn(reply, request) : undefined
    if (!response.ok && !answer) {
      traceBody(context, reply)
      throw httpFailure(context, reply)
    }
    for (const received of answer ? [answer] : reply.messages) this.#deliver(received, request)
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
        : httpFailure(context, reply, true)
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

  async #read(response: FetchResponse, request?: JsonObject): Promise<void> {
    for await (const {data, event = 'message'} of readEvents(response.chunks())) {
      if (event === 'endpoint') this.#endpoint.resolve(this.#endpointAt(data.trim().split('\n')[0]!))
      if (event === 'message') for (const message of messagesIn(data, this.context)) this.#deliver(message, request)
    }
  }
}
