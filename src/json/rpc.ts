// The protocol's codes and keys, and the envelope of a JSON-RPC message, however loosely the server wrote it.
import {asObject} from './values.js'

// The error codes of JSON-RPC.
export const PARSE_ERROR = -32700
export const INVALID_REQUEST = -32600
export const METHOD_NOT_FOUND = -32601
export const INVALID_PARAMS = -32602
export const INTERNAL_ERROR = -32603

// Those that MCP adds.
export const RESOURCE_NOT_FOUND = -32002
export const HEADER_MISMATCH = -32020
export const MISSING_CAPABILITY = -32021
export const UNSUPPORTED_REVISION = -32022
export const URL_ELICITATION_REQUIRED = -32042

export const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel'
export const PROTOCOL_VERSION_KEY = 'io.modelcontextprotocol/protocolVersion'
export const RELATED_TASK = 'io.modelcontextprotocol/related-task'
export const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId'
export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks'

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

/** From 2026-07-28 on, each request names its revision in `_meta`. Undefined for a legacy request. */
export function revisionIn({params}: {params?: unknown}): unknown {
  return asObject(asObject(params)._meta)[PROTOCOL_VERSION_KEY]
}

export function isModernRequest(request: {params?: unknown}): boolean {
  return revisionIn(request) !== undefined
}

/** The first request of a client, in either era. */
export function isHandshake(method: unknown): boolean {
  return method === 'initialize' || method === 'server/discover'
}

/** Whether a request does no harm when it arrives twice: the handshake, lists and polls. */
export function isRepeatable(method: string): boolean {
  return method.endsWith('/list') || REPEATABLE.has(method)
}
