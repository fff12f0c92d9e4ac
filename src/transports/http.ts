// Streamable HTTP, on the SDK's transport.
import {StreamableHTTPClientTransport} from '@modelcontextprotocol/client'

import type {Message, ServerEntry, Transport, TransportContext} from '../plugin-api.js'
import {answeredId, isResponse} from '../json/rpc.js'
import {deferred, type Deferred, settlesWithin} from '../waiting.js'
import {Bypass, type Envelope, urlOf} from './bypass.js'
import {streamCut} from './refusals.js'

interface SendOptions {
  onRequestStreamEnd?(): void
  requestSignal?: AbortSignal
}

const DELETE_SESSION_MS = 2000
const RESUMING = {
  initialReconnectionDelay: 250,
  maxReconnectionDelay: 5000,
  maxRetries: 3,
  reconnectionDelayGrowFactor: 2,
}

export default function http(server: ServerEntry, context: TransportContext): Transport {
  return new HttpTransport(urlOf(server), context)
}

class HttpTransport implements Transport {
  readonly hasPerRequestStream = true
  onclose?: () => void
  onmessage?: (message: Message, extra?: Message) => void
  readonly #bypass: Bypass
  readonly #inner: StreamableHTTPClientTransport
  readonly #unanswered = new Map<unknown, {answered: Deferred<void>; stream: AbortController}>()

  constructor(url: URL, context: TransportContext) {
    this.#bypass = new Bypass(context, {
      expectsReplyToPost: true,
      onMessage: (message, request) => {
        if (isResponse(message)) this.#unanswered.get(answeredId(message))?.answered.resolve()
        this.onmessage?.(message, {relatedRequestId: request?.id})
      },
      onStreamFault: (error, request) => this.#unanswered.get(request?.id)?.answered.reject(error),
    })
    const options = {fetch: this.#bypass.fetch, reconnectionOptions: RESUMING, redirectPolicy: 'follow'} as const
    this.#inner = new StreamableHTTPClientTransport(url, options)
  }

  async close(): Promise<void> {
    await settlesWithin(this.#inner.terminateSession(), DELETE_SESSION_MS)
    await this.#inner.close()
    this.onclose?.()
  }

  /** A request is sent only once it is answered, so that a cut stream can fail it. */
  async send(message: Envelope, options?: SendOptions): Promise<void> {
    const post = (extra?: object): Promise<void> =>
      this.#bypass.send(message, (standIn) => this.#inner.send(standIn, {...options, ...extra}))
    if (message.method === undefined || message.id === undefined) {
      await post()
      if (message.method === 'notifications/cancelled') this.#unanswered.get(message.params?.requestId)?.stream.abort()
      return
    }

    const answered = deferred()
    const stream = new AbortController()
    options?.requestSignal?.addEventListener('abort', () => stream.abort())
    stream.signal.addEventListener('abort', () => answered.resolve())
    this.#unanswered.set(message.id, {answered, stream})
    const onRequestStreamEnd = (): void => {
      if (this.#unanswered.has(message.id)) answered.reject(streamCut())
      options?.onRequestStreamEnd?.()
    }
    try {
      await Promise.all([post({onRequestStreamEnd, requestSignal: stream.signal}), answered.promise])
    } catch (error) {
      stream.abort()
      throw error
    } finally {
      this.#unanswered.delete(message.id)
    }
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion(version)
  }

  start(): Promise<void> {
    return this.#inner.start()
  }
}
