// Tells a server that no longer knows this client from a tool that says something similar.
// A server without sessions forgets a client too, when it is replaced by one of another era or transport.
import {UNSUPPORTED_REVISION} from '../../json/rpc.js'
import {asObject, type JsonObject} from '../../json/values.js'
import type {TransportContext} from '../../plugin-api.js'
import {modernRevisionOf} from './mcp-headers.js'
import {answers, callsForLoginOrWait, type Reply} from './refusals.js'

const GONE = [404, 405, 410]
const MENTION = /session|not initialized|protocol.version/i
// How the SDKs, and servers copied from their examples, say that they do not know a session.
const NO_SUCH_SESSION =
  /(?:no valid|invalid|unknown|missing|expired|no such|unrecogni[sz]ed)[a-z -]* session|session\b[^.]{0,80}\b(?:not found|expired|terminated|ended|gone|invalid|unknown|not exist|no longer)|server not initialized/i

/** Whether the reply may mean that the server has forgotten this client. A tool can say the same. */
export function hintsAtLostSession(reply: Reply, request: JsonObject): boolean {
  const {ok, status} = reply.response
  if (callsForLoginOrWait(status)) return false
  const error = ownError(reply, request)
  if (error) return error.code === UNSUPPORTED_REVISION || /session|not initialized/i.test(wordsOf(error))
  // This is how a legacy server turns down a request that no `initialize` came before.
  if (status === 400 && modernRevisionOf(request)) return true
  return !ok && (GONE.includes(status) || MENTION.test(reply.text))
}

/** Whether the reply to a request that reaches no tool shows it for certain. Under most statuses, "session" may still be a database's. */
export function provesLostSession(reply: Reply, request: JsonObject): boolean {
  if (!hintsAtLostSession(reply, request)) return false
  const {status} = reply.response
  const error = ownError(reply, request)
  if (status === 400 || GONE.includes(status) || error?.code === UNSUPPORTED_REVISION) return true
  return NO_SUCH_SESSION.test(error ? wordsOf(error) : reply.text)
}

/** A request that reaches no tool, and that has been seen to work wherever that is possible. */
export function harmlessRequest(refused: JsonObject, id: string): JsonObject {
  if (!modernRevisionOf(refused))
    return {id, jsonrpc: '2.0', method: refused.method === 'tools/call' ? 'tools/list' : 'ping'}
  const {progressToken: _token, ..._meta} = asObject(asObject(refused.params)._meta)
  return {id, jsonrpc: '2.0', method: 'server/discover', params: {_meta}}
}

export function sessionExpired(context: TransportContext, httpStatus: number): Error {
  return context.error('SESSION_EXPIRED', `The server no longer knows this session (HTTP ${httpStatus}).`, {
    hint: 'If several instances serve this URL, they must share sessions.',
    httpStatus,
    unsent: true,
  })
}

/** The JSON-RPC error that answers the request. Under an error status it must carry the request's id. */
function ownError({messages: [body], response}: Reply, request: JsonObject): JsonObject | undefined {
  const isOwn = body?.error != null && answers(body, request) && (body.id != null || response.ok)
  return isOwn ? asObject(body.error) : undefined
}

function wordsOf({data, message}: JsonObject): string {
  return [message, data].filter((part) => typeof part === 'string').join('. ')
}
