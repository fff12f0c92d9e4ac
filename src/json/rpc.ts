// Reads the envelope of a JSON-RPC message, however loosely the server wrote it.
import {asObject} from './values.js'

export const METHOD_NOT_FOUND = -32601
export const UNSUPPORTED_REVISION = -32022

export const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel'
export const PROTOCOL_VERSION_KEY = 'io.modelcontextprotocol/protocolVersion'
export const RELATED_TASK = 'io.modelcontextprotocol/related-task'
export const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId'

const REPEATABLE = new Set(['initialize', 'ping', 'server/discover', 'tasks/get', 'tasks/result'])

/** Servers in typed languages write an empty or null `method` into their responses. */
export function methodOf(message: unknown): string | undefined {
  const {method} = asObject(message)
  return typeof method === 'string' && method !== '' ? method : undefined
}

export function isResponse(message: unknown): boolean {
  const {error, result} = asObject(message)
  return methodOf(message) === undefined && (result !== undefined || error != null)
}

/** The id of the request that a response answers. Some servers echo a numeric id as a string. */
export function answeredId(response: unknown): unknown {
  const {id} = asObject(response)
  return typeof id === 'string' && /^\d+$/.test(id) ? Number(id) : id
}

/** Whether a request does no harm when it arrives twice: the handshake, lists and polls. */
export function isRepeatable(method: string): boolean {
  return method.endsWith('/list') || REPEATABLE.has(method)
}
