// What an HTTP error status means for the request that met it.
import {CliError} from '../errors.js'
import {answeredId, METHOD_NOT_FOUND} from '../json/rpc.js'
import {asObject} from '../json/values.js'
import {oneLine, truncate} from '../text/escape.js'
import type {Envelope} from './bypass.js'

type Status = Pick<Response, 'status' | 'statusText'>

// How servers from before 2026-07-28 turn down a first request that is not `initialize`.
const NO_DISCOVERY = new Set([400, 404, 405, 406, 415, 422, 500, 501])
// How the SDKs, and servers copied from their examples, say that they do not know a session.
const SESSION_CODES = new Set<unknown>([-32000, -32001, -32600])
const NO_SUCH_SESSION = /^(?:[\w ]+: )?(?:(?:no valid|invalid|unknown)[a-z ]* session|session (?:not found|expired))/i

const HINTS: Record<number, string> = {
  401: 'Check the credentials that you pass with -H.',
  403: 'Check that your credentials allow this.',
  404: 'Check the URL; an MCP endpoint often ends in /mcp or /sse.',
  405: 'Check the URL; an MCP endpoint often ends in /mcp or /sse.',
  413: 'Send less at a time.',
  429: 'Wait, then try again.',
}

/** The JSON-RPC error that the refusal amounts to. Throws when it is a failure of HTTP itself. */
export function answerToRefusal(
  request: Envelope,
  sent: Headers,
  response: Status,
  text: string,
  body?: Envelope,
): Envelope {
  const {status} = response
  if (sent.has('mcp-session-id') && isExpiry(request, status, text, body)) {
    const message = `The server no longer knows this session (HTTP ${status}).`
    throw new CliError('SESSION_EXPIRED', message, 'If several instances serve this URL, they must share sessions.', {
      httpStatus: status,
      unsent: true,
    })
  }

  const rpcError = typeof asObject(body?.error).code === 'number' ? body!.error : undefined
  if (request.method === 'server/discover' && NO_DISCOVERY.has(status))
    return {error: rpcError ?? {code: METHOD_NOT_FOUND, message: `HTTP ${status}`}, id: request.id}
  // Any other refusal of `initialize` may be from a server that speaks SSE.
  const isAnswer = request.method !== 'initialize' || Array.isArray(asObject(asObject(rpcError).data).supported)
  if (rpcError && isAnswer && (status === 400 || status === 404)) return {error: rpcError, id: request.id}
  throw httpFailure(response, text)
}

/** The request is then sent again, so an error that the tool itself may have raised must not pass for one. */
function isExpiry(request: Envelope, status: number, text: string, body?: Envelope): boolean {
  if (status !== 400 && status !== 404) return false
  const mayBeFromTool = request.method === 'tools/call' && answeredId(body) === request.id
  if (!mayBeFromTool) return status === 404 || /session/i.test(text)
  const {code, message} = asObject(body!.error)
  return SESSION_CODES.has(code) && NO_SUCH_SESSION.test(String(message))
}

export function httpFailure({status, statusText}: Status, text: string): CliError {
  const message = `The server answered HTTP ${`${status} ${oneLine(statusText)}`.trim()}.`
  const hint =
    HINTS[status] ??
    (status >= 500 ? 'The fault is on the server’s side; look at its log.' : 'Run again with -vv to see the request.')
  // An error page says nothing that its status does not.
  const details = /^\s*</.test(text) ? undefined : truncate(text.trim(), 2000)
  return new CliError('HTTP_STATUS', message, hint, {
    details,
    httpStatus: status,
    unsent: status >= 400 && status < 500 && status !== 408,
  })
}

export function streamCut(): CliError {
  const hint = 'Look at the server’s log, and at any proxy in between.'
  return new CliError('CONNECTION_LOST', 'The stream was cut before the server answered.', hint)
}

export function noReply(request: Envelope, contentType: null | string): CliError {
  const message = `The server answered ${request.method} with ${contentType ?? 'no content'}, which holds no JSON-RPC reply to it.`
  return new CliError('PROTOCOL', message, 'Check that the URL is the MCP endpoint; it often ends in /mcp or /sse.')
}
