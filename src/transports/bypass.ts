// Carries message bodies past the SDK's HTTP transports, whose JSON is strict, unbounded and rounds numbers.
// They keep doing the rest (headers, sessions, resuming) and see only stand-ins for what is sent and received.
import type {JSONRPCMessage} from '@modelcontextprotocol/client'

import {CliError, usageError} from '../errors.js'
import type {ServerEntry, TransportContext} from '../index.js'
import {isObject, type JsonObject} from '../json/values.js'
import {readEvents} from './event-stream.js'
import {deliverText} from './received.js'
import {answerToRefusal, httpFailure} from './refusals.js'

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

  async #read(response: Response, sent: Headers, post?: Post): Promise<Response> {
    const request = post?.message.method !== undefined && post.message.id !== undefined ? post.message : undefined
    if (response.ok && response.headers.get('content-type')?.toLowerCase().startsWith('text/event-stream')) {
      const events = this.#relayEvents(response, sent.get('last-event-id'), request)
      if (!post || (request && this.options.expectsReplyToPost))
        return standIn(response, 200, ReadableStream.from(events))
      // The SDK would not read this body.
      void drain(events)
      return standIn(response, 202)
    }

    const text = await response.text()
    const messages = /^\s*[[{]/.test(text) ? this.#parse(text) : []
    if (!response.ok) {
      if (!post && this.options.expectsReplyToPost) return standIn(response, response.status)
      if (!request) throw httpFailure(response, text)
      post!.replies = [answerToRefusal(request, sent, response, text, messages[0])]
    } else if (request && this.options.expectsReplyToPost && response.status !== 202 && !messages.some(isResponse)) {
      const message = `The server answered ${request.method} with ${response.headers.get('content-type') ?? 'no content'}, which holds no JSON-RPC reply.`
      throw new CliError('PROTOCOL', message, 'Check that the URL is the MCP endpoint; it often ends in /mcp or /sse.')
    } else if (post) post.replies = messages
    return standIn(response, post ? 202 : 405)
  }

  /** Delivers each message itself, and yields what the SDK needs to resume the stream. */
  async *#relayEvents(response: Response, resumedAt: null | string, request?: Envelope): AsyncGenerator<Uint8Array> {
    // The SDK forgets its place when a resumed stream ends before its first event.
    if (resumedAt) yield Buffer.from(`id: ${resumedAt}\ndata:\n\n`)
    try {
      for await (const {data, event = 'message', id, retry} of readEvents(response.body!)) {
        if (event === 'endpoint' && request?.method !== undefined && this.options.expectsReplyToPost) {
          // An SSE server that opens its stream for any method: as good as a refusal of the POST.
          this.#deliver(
            answerToRefusal(request, new Headers(), {status: 405, statusText: 'Method Not Allowed'}, ''),
            request,
          )
          return
        }
        const messages = event === 'message' ? this.#parse(data) : []
        for (const message of messages) this.#deliver(message, request)
        const shown = event === 'endpoint' ? data.trim().split('\n')[0] : messages.some(isResponse) ? ANY_RESPONSE : ''
        const fields = [
          id && `id: ${id}`,
          retry !== undefined && `retry: ${retry}`,
          `event: ${event}`,
          `data: ${shown}`,
        ]
        if (id || retry !== undefined || shown) yield Buffer.from(`${fields.filter(Boolean).join('\n')}\n\n`)
      }
    } catch (error) {
      // A cut stream simply ends, and the SDK decides whether it can be resumed.
      if (error instanceof CliError) this.options.onStreamFault(error, request)
    }
  }
}

function isResponse(message: Envelope): boolean {
  return message.method === undefined && ('result' in message || 'error' in message)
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
