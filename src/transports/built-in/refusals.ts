// What an HTTP error status means for the request that met it.
import {answeredId} from '../../json/rpc.js'
import {asObject, type JsonObject} from '../../json/values.js'
import type {FetchResponse, TransportContext, TransportErrorFacts} from '../../plugin-api.js'
import {oneLine, truncate} from '../../text/escape.js'

/** A response that is no event stream, read to its end. */
export interface Reply {
  messages: JsonObject[]
  response: FetchResponse
  text: string
}

// A server that does not speak Streamable HTTP answers its first POST with one of these.
const OTHER_TRANSPORT = [400, 404, 405]
const WAIT = [429, 503]
// HTTP itself turns a request down with these. A tool's own handler may well answer 400, 403, 404 or 409.
const BEFORE_ANY_HANDLER = [401, 405, 406, 407, 411, 413, 414, 415, 429, 431]

const HINTS: Record<number, string> = {
  401: 'Check the credentials that you pass with -H.',
  403: 'Check that your credentials allow this.',
  404: 'Check the URL; an MCP endpoint often ends in /mcp or /sse.',
  405: 'Check the URL; an MCP endpoint often ends in /mcp or /sse.',
  413: 'Send less at a time.',
  429: 'Wait, then try again.',
}

/** The JSON-RPC error in a refusal that is the request's answer. Undefined when the status is what counts. */
export function answerIn({messages: [body], response}: Reply, request: JsonObject): JsonObject | undefined {
  const {status} = response
  const {code, data} = asObject(body?.error)
  // A web framework's own error page may be JSON with an `error` too.
  const isRpcError = typeof code === 'number' || (body?.error != null && body.jsonrpc === '2.0' && body.id != null)
  if (!isRpcError || callsForLoginOrWait(status)) return undefined
  if (status === 502 && request.method !== 'tools/call') return undefined
  if (request.method === 'initialize' && callsForOtherTransport(response))
    return Array.isArray(asObject(data).supported) ? body : undefined
  // A server that could not read a request answers with a null id.
  return answers(body!, request) && (body!.id != null || status === 400 || status === 404) ? body : undefined
}

/** Whether the message is the request's response, given that it came on that request's own stream. */
export function answers(message: JsonObject, request: JsonObject): boolean {
  if (message.method || (message.result === undefined && message.error == null)) return false
  return message.id == null ? message.error != null : answeredId(message) === answeredId(request)
}

export function callsForLoginOrWait(status: number): boolean {
  return status === 401 || WAIT.includes(status)
}

/** For the response to the first request, which shows whether the server speaks this transport at all. */
export function callsForOtherTransport({status}: FetchResponse): boolean {
  return OTHER_TRANSPORT.includes(status)
}

/** `facts` replace those that the status implies. */
export function httpFailure(context: TransportContext, {response, text}: Reply, facts?: TransportErrorFacts): Error {
  const {status, statusText} = response
  const retryAfter = secondsUntil(response.header('retry-after'))
  const otherwise =
    status >= 500 ? 'The fault is on the server’s side; look at its log.' : 'Run again with -vv to see the request.'
  const from = response.redirected ? `, after a redirect to ${response.url.split('?')[0]}` : ''
  return context.error('HTTP_STATUS', `The server answered HTTP ${`${status} ${oneLine(statusText)}`.trim()}${from}.`, {
    // An error page says nothing that its status does not.
    details: /^\s*</.test(text) ? undefined : truncate(text.trim(), 900),
    hint: retryAfter === undefined ? (HINTS[status] ?? otherwise) : `It asks you to wait for ${retryAfter} s.`,
    httpStatus: status,
    isTransient: WAIT.includes(status) || status === 502,
    retryAfter,
    unsent: BEFORE_ANY_HANDLER.includes(status),
    ...facts,
  })
}

export function streamCut(context: TransportContext, cause?: unknown): Error {
  return context.error('CONNECTION_LOST', 'The stream was cut before the server answered.', {
    cause,
    hint: 'Look at the server’s log, and at any proxy in between.',
    isTransient: true,
  })
}

/** Retry-After is a number of seconds, or a date. */
function secondsUntil(header = ''): number | undefined {
  if (/^\d+(?:\.\d+)?$/.test(header)) return Number(header)
  const time = /[a-z]/i.test(header) ? Date.parse(header) : Number.NaN
  return Number.isNaN(time) ? undefined : Math.max(0, Math.ceil((time - Date.now()) / 1000))
}
