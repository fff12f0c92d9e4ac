// Posts one message and reads the response. Streamable HTTP and SSE both do.
import {ByteCollector, LineSplitter} from '../../json/framing.js'
import {isRepeatable, methodOf} from '../../json/rpc.js'
import type {JsonObject} from '../../json/values.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../../limits.js'
import type {FetchResponse, ServerEntry, TransportContext, TransportErrorFacts} from '../../plugin-api.js'
import {truncate} from '../../text/escape.js'
import {hasHttpScheme} from '../../text/url.js'
import {deferred, settlesWithin} from '../../waiting.js'
import {EVENT_STREAM, isEventStream, readEvents} from './event-stream.js'
import type {Exchanges} from './exchanges.js'
import {messagesIn, SERVER_MESSAGE} from './received.js'
import {answers, httpFailure, type Reply, streamCut} from './refusals.js'

export interface PostOptions {
  headers: Record<string, string>
  signal: AbortSignal
  url: string | URL
}

const POST_HEADERS = {accept: `application/json, ${EVENT_STREAM}`, 'content-type': 'application/json'}
const WITH_USER_DATA = ['prompts/get', 'tasks/update', 'tools/call']
// The next request can have the socket of a notification whose response ends within this time.
const BODY_END_MS = 100

export function urlOf({url}: ServerEntry, context: TransportContext): URL {
  if (url !== undefined && hasHttpScheme(url) && URL.canParse(url)) return new URL(url)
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
    headers: Object.assign({}, headers, POST_HEADERS),
    isRepeatable: method !== undefined && isRepeatable(method),
    method: 'POST',
    signal,
    // A response holds what the user answered.
    staysAtOrigin: method === undefined || WITH_USER_DATA.includes(method),
  })
}

/** Resolves once the server has taken a notification or a response, though it may keep its own response open. */
export function postNotification(
  context: TransportContext,
  exchanges: Exchanges,
  {onMessage, send}: {onMessage: (message: JsonObject) => void; send: (signal: AbortSignal) => Promise<FetchResponse>},
): Promise<void> {
  const [taken, exchange] = [deferred(), new AbortController()]
  const work = async (signal: AbortSignal): Promise<void> => {
    const response = await send(signal)
    if (!response.ok) throw refusal(context, await readReply(context, response))
    const reading = readMessages(context, response, onMessage).catch(() => {})
    if (!isEventStream(response)) await settlesWithin(reading, BODY_END_MS)
    taken.resolve()
    exchanges.endSoon(exchange)
    await reading
  }
  exchanges.run(work, exchange).catch(taken.reject)
  return taken.promise
}

/** Reads as far as the request's answer, from a response of either kind. */
export async function readAnswer(
  context: TransportContext,
  response: FetchResponse,
  request: JsonObject,
): Promise<Reply> {
  if (!isEventStream(response)) return readReply(context, response)
  for await (const {data} of readEvents(response.chunks())) {
    const messages = messagesIn(data, context).filter((message) => answers(message, request))
    if (messages.length > 0) return {messages, response, text: data}
  }
  throw streamCut(context)
}

/** Delivers each message in a response of either kind. */
export async function readMessages(
  context: TransportContext,
  response: FetchResponse,
  onMessage: (message: JsonObject) => void,
): Promise<void> {
  if (!isEventStream(response)) return (await readReply(context, response)).messages.forEach((one) => onMessage(one))
  for await (const {data, event = 'message'} of readEvents(response.chunks()))
    if (event === 'message') for (const message of messagesIn(data, context)) onMessage(message)
}

/** For a response that is no event stream. */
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

/** The error for a refusal that is not passed on as a message. -vv shows its body. */
export function refusal(context: TransportContext, reply: Reply, facts?: TransportErrorFacts): Error {
  const body = reply.text.trim()
  if (body !== '') context.trace(`Its body: ${truncate(body, 2000)}`)
  return httpFailure(context, reply, facts)
}

/** Whether reading failed on what the server sent, and not on the connection. */
export function isBadContent(error: unknown): boolean {
  return isOverLimit(error) || (error as {code?: unknown}).code === 'PROTOCOL'
}

function isOverLimit(error: unknown): boolean {
  return (error as {code?: unknown}).code === 'LIMIT'
}
