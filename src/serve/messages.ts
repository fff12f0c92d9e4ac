// Reads what a client sent: one JSON-RPC message, or a batch of them.
import {findCliError} from '../errors.js'
import {ExactNumber} from '../json/exact.js'
import {parseVerbatim} from '../json/parse.js'
import {INVALID_REQUEST, PARSE_ERROR} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {Payload, Reply} from '../mcp/relay-messages.js'
import type {Outlet} from './client.js'
import {errorReply} from './replies.js'

export type IncomingRequest = Payload & {id: unknown; type: 'request'}

export type Incoming =
  | {id: unknown; reply: Reply; type: 'invalid'}
  | {id: unknown; reply: Reply; type: 'response'}
  | IncomingRequest
  | (Payload & {type: 'notification'})

export function readMessages(text: string): Incoming | Incoming[] {
  try {
    const value = parseVerbatim(text)
    return Array.isArray(value) && value.length > 0 ? value.map(readMessage) : readMessage(value)
  } catch (error) {
    const message = findCliError(error)?.message ?? 'The message is not JSON.'
    return {id: null, reply: errorReply(PARSE_ERROR, message), type: 'invalid'}
  }
}

export function isAnswered({type}: Incoming): boolean {
  return type === 'request' || type === 'invalid'
}

export function isGreeting(message: Incoming): message is IncomingRequest & {method: 'initialize'} {
  return message.type === 'request' && message.method === 'initialize'
}

export function response(id: unknown, reply: Reply): JsonObject {
  return {jsonrpc: '2.0', id, ...reply}
}

/** An outlet for each request of a batch, whose responses go out together, in one array. */
export function gathering(count: number, outlet: Outlet): Outlet {
  const responses: JsonObject[] = []
  return {
    end(one): void {
      if (one) responses.push(one as JsonObject)
      if (--count === 0) outlet.end(responses.length > 0 ? responses : undefined)
    },
    send: (message) => outlet.send(message),
  }
}

function readMessage(value: unknown): Incoming {
  const {error, id, method, params, result} = asObject(value)
  const hasId = typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber
  if (typeof method === 'string' && method !== '' && (params == null || typeof params === 'object')) {
    const given = (params ?? undefined) as JsonObject | undefined
    if (hasId) return {id, method, params: given, type: 'request'}
    if (id === undefined) return {method, params: given, type: 'notification'}
  } else if (!method && (isObject(error) || result !== undefined))
    return {id, reply: isObject(error) ? {error} : {result: result as JsonObject}, type: 'response'}
  return {id: hasId ? id : null, reply: errorReply(INVALID_REQUEST, 'This is no JSON-RPC message.'), type: 'invalid'}
}
