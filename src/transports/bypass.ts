// Carries message bodies past the SDK's HTTP transports, whose JSON is strict, unbounded and rounds numbers.
// They keep doing the rest (headers, sessions, resuming) and see only stand-ins for what is sent and received.
import type {JSONRPCMessage} from '@modelcontextprotocol/client'

import {CliError, findCliError, usageError} from '../errors.js'
import type {ServerEntry, TransportContext} from '../plugin-api.js'
import {ByteCollector} from '../json/framing.js'
import {answeredId, isResponse} from '../json/rpc.js'
import {isObject, type JsonObject} from '../json/values.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import {readEvents, type StreamEvent} from './event-stream.js'
import {deliverText, SERVER_MESSAGE} from './received.js'
import {answerToRefusal, httpFailure, noReply, streamCut} from './refusals.js'

export interface Envelope {
  error?: unknown
  id?: unknown
  method?: string
  params?: JsonObject
}

export interface BypassOptions {
  /** Whether a request's own response is where its answer must come. */
  expectsReplyToPost: boolean
  /** `request` is the one whose response carried the message. */
  onMessage(message: Envelope, request?: Envelope): void
  /** A stream could not be opened, or broke a limit. */
  onStreamFault(error: Error, request?: Envelope): void
}

interface Post {
  message: Envelope
  replies: Envelope[]
}

const ANY_RESPONSE = '{"jsonrpc":"2.0","id":0,"result":{}}'
const METHOD_NOT_ALLOWED = {status: 405, statusText: 'Method Not Allowed'}
const SMALL_BODY_BYTES = 1024 * 1024

export function urlOf({url}: ServerEntry): URL {
  if (url !== undefined && /^https?:/i.test(url) && URL.canParse(url)) return new URL(url)
  throw usageError('This transport needs an http:// or https:// URL.', 'Drop --transport, or give such a URL.')
}

export class Bypass {
  #lastTicket = 0
  readonly #posts = new Map<unknown, Post>()

  constructor(
    private readonly context: TransportContext,
    private readonly options: BypassOptions,
  ) {}

  readonly fetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const post = this.#posts.get(init?.body)
    try {
      const response = await this.context.fetch(url, {...init, body: post && this.context.stringify(post.message)})
      return await this.#read(response, new Headers(init?.headers), post)
    } catch (error) {
      if (!post) this.options.onStreamFault(error as Error)
      throw error
    }
  }

  /** The SDK writes the message's `toJSON` as the body. That is a ticket, which `fetch` swaps for the real text. */
  async send(message: Envelope, sendStandIn: (standIn: JSONRPCMessage) => Promise<void>): Promise<void> {
    const ticket = ++this.#lastTicket
    const post: Post = {message, replies: []}
    this.#posts.set(String(ticket), post)
    try {
      await sendStandIn(Object.defineProperty({...message}, 'toJSON', {value: () => ticket}) as JSONRPCMessage)
    } finally {
      this.#posts.delete(String(ticket))
    }
    // Only now has the SDK noted the session that the response opened.
    for (const reply of post.replies) this.#deliver(reply, message)
  }

  #deliver(message: Envelope, request?: Envelope): void {
    // A server that could not read a request answers with a null id.
    const isOrphan = request && message.error && message.id == null
    this.options.onMessage(isOrphan ? {...message, id: request.id} : message, request)
  }

  #parse(text: string): Envelope[] {
    const messages: unknown[] = []
    deliverText(text, this.context, (message) => messages.push(message))
    return messages.flat().filter(isObject)
  }

  /** Takes the messages out of a response, and returns the stand-in that the SDK gets. */
  async #read(response: Response, sent: Headers, post?: Post): Promise<Response> {
    const request = post?.message.method !== undefined && post.message.id !== undefined ? post.message : undefined
    const mustReply = request !== undefined && this.options.expectsReplyToPost
    const contentType = response.headers.get('content-type')
    if (response.ok && contentType?.toLowerCase().startsWith('text/event-stream')) {
      const events = this.#relayEvents(response, sent.get('last-event-id'), request)
      if (!post || mustReply) return standIn(response, 200, ReadableStream.from(events))
      // The SDK would not read this body.
      void drain(events)
      return standIn(response, 202)
    }

    const text = await readBody(response)
    if (!post) {
      // A GET that opened no stream. Only SSE cannot do without one.
      if (!response.ok && !this.options.expectsReplyToPost) throw httpFailure(response, text)
      return standIn(response, response.ok ? 405 : response.status)
    }

    const messages = /^\s*[[{]/.test(text) ? this.#parse(text) : []
    if (response.ok) {
      const isAnswered = messages.some((message) => answers(message, request))
      // The reply may follow on the GET stream, but the probe comes before there is one.
      const mayFollow = response.status === 202 && request?.method !== 'server/discover'
      if (mustReply && !mayFollow && !isAnswered) throw noReply(request, contentType)
      // As a whole body, a web framework's bare {"error": "…"} cannot be a line of the log.
      post.replies = messages.map((message) => (message.error ? {jsonrpc: '2.0', ...message} : message))
    } else if (request) post.replies = [answerToRefusal(request, sent, response, text, messages[0])]
    else throw httpFailure(response, text)
    return standIn(response, 202)
  }

  /** Delivers each message itself, and yields what the SDK needs to resume the stream. */
  async *#relayEvents(response: Response, resumedAt: null | string, request?: Envelope): AsyncGenerator<Uint8Array> {
    // The SDK forgets its place when a resumed stream ends before its first event.
    if (resumedAt) yield eventBytes({data: '', id: resumedAt})
    try {
      for await (const {data, event = 'message', id, retry} of readEvents(response.body!)) {
        if (event === 'endpoint' && request && this.options.expectsReplyToPost) {
          // An SSE server that opens its stream for any method: as good as a refusal of the POST.
          return this.#deliver(answerToRefusal(request, new Headers(), METHOD_NOT_ALLOWED, ''), request)
        }
        const messages = event === 'message' ? this.#parse(data) : []
        for (const message of messages) this.#deliver(message, request)

        let shown = messages.some(isResponse) ? ANY_RESPONSE : ''
        if (event === 'endpoint') shown = data.trim().split('\n')[0]!
        if (id || retry !== undefined || shown) yield eventBytes({data: shown, event, id, retry})
      }
    } catch (error) {
      // A cut stream simply ends, and the SDK decides whether it can be resumed.
      if (error instanceof CliError) this.options.onStreamFault(error, request)
    }
  }
}

function answers(message: Envelope, request?: Envelope): boolean {
  return (
    isResponse(message) && (message.id == null ? message.error != null : answeredId(message) === answeredId(request))
  )
}

/** `text()` is the quicker way for a small body, and a large one needs the care of `takeJson`. */
async function readBody(response: Response): Promise<string> {
  const length = Number(response.headers.get('content-length') ?? Number.NaN)
  if (response.status !== 200 || length < SMALL_BODY_BYTES) return response.text()
  if (length > MAX_MESSAGE_BYTES) throw tooLarge(SERVER_MESSAGE)
  const collector = new ByteCollector(SERVER_MESSAGE)
  try {
    for await (const chunk of response.body ?? []) collector.add(chunk as Uint8Array)
  } catch (error) {
    throw findCliError(error) ?? streamCut()
  }
  return collector.takeJson()
}

function eventBytes({data, event = 'message', id, retry}: StreamEvent): Uint8Array {
  const fields = [id && `id: ${id}`, retry !== undefined && `retry: ${retry}`, `event: ${event}`, `data: ${data}`]
  return Buffer.from(`${fields.filter(Boolean).join('\n')}\n\n`)
}

async function drain(events: AsyncIterator<unknown>): Promise<void> {
  while (!(await events.next()).done);
}

function standIn({headers, statusText, url}: Response, status: number, body: null | ReadableStream = null): Response {
  const parts: Partial<Response> = {
    body,
    headers,
    ok: status < 300,
    status,
    statusText,
    text: () => Promise.resolve(''),
    url,
  }
  return parts as Response
}
