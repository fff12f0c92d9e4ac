// Posts one message and reads a reply that is no stream. Streamable HTTP and SSE both do.
import {ByteCollector, LineSplitter} from '../../json/framing.js'
import {isRepeatable, methodOf} from '../../json/rpc.js'
import type {JsonObject} from '../../json/values.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../../limits.js'
import type {FetchResponse, ServerEntry, TransportContext} from '../../plugin-api.js'
import {truncate} from '../../text/escape.js'
import {EVENT_STREAM} from './event-stream.js'
import {messagesIn, SERVER_MESSAGE} from './received.js'
import {type Reply, streamCut} from './refusals.js'

export interface PostOptions {
  headers: Record<string, string>
  signal: AbortSignal
  url: string | URL
}

const WITH_USER_DATA = ['prompts/get', 'tasks/update', 'tools/call']

export function urlOf({url}: ServerEntry, context: TransportContext): URL {
  if (url !== undefined && /^https?:/i.test(url) && URL.canParse(url)) return new URL(url)
  throw context.error('USAGE', 'This transport needs an http:// or https:// URL.', {
    hint: 'Drop --transport, or give such a URL.',
  })
}

export function post(
  context: TransportContext,
  message: JsonObject,
  {headers, signal, url}: PostOptions,
): Promise<FetchResponse> {
  const method = methodOf(message)
  return context.fetch(url, {
    body: context.stringify(message),
    headers: {...headers, accept: `application/json, ${EVENT_STREAM}`, 'content-type': 'application/json'},
    isRepeatable: method !== undefined && isRepeatable(method),
    method: 'POST',
    signal,
    // A response holds what the user answered.
    staysAtOrigin: method === undefined || WITH_USER_DATA.includes(method),
  })
}

export async function readReply(context: TransportContext, response: FetchResponse): Promise<Reply> {
  if (Number(response.header('content-length')) > MAX_MESSAGE_BYTES) throw tooLarge(SERVER_MESSAGE)
  const collector = new ByteCollector(SERVER_MESSAGE)
  try {
    for await (const chunk of response.chunks()) collector.add(chunk)
  } catch (error) {
    throw isOverLimit(error) ? error : streamCut(context, error)
  }
  const text = collector.takeJson()
  return {messages: /^\s*[[{]/.test(text) ? messagesIn(text, context) : [], response, text}
}

/** Delivers a message a line for as long as the body lasts, and then rejects as for a stream that was cut. */
export async function readLines(
  context: TransportContext,
  response: FetchResponse,
  onMessage: (message: JsonObject) => void,
): Promise<never> {
  const splitter = new LineSplitter(SERVER_MESSAGE)
  const deliver = (line: string): void => messagesIn(line, context).forEach((message) => onMessage(message))
  try {
    for await (const chunk of response.chunks()) splitter.push(chunk).forEach(deliver)
    deliver(splitter.end())
  } catch (error) {
    if (isBadContent(error)) throw error
  }
  throw streamCut(context)
}

/** Shows, under -vv, a body that is not passed on as a message. */
export function traceBody(context: TransportContext, {text}: Reply): void {
  if (text.trim() !== '') context.trace(`Its body: ${truncate(text.trim(), 2000)}`)
}

/** Whether reading failed on what the server sent, and not on the connection. */
export function isBadContent(error: unknown): boolean {
  return isOverLimit(error) || (error as {code?: unknown}).code === 'PROTOCOL'
}

function isOverLimit(error: unknown): boolean {
  return (error as {code?: unknown}).code === 'LIMIT'
}
