// Gives a received message the strict envelope that the SDK insists on. What is inside a result stays as it came.
import {stringifyJson} from '../json/exact.js'
import {INTERNAL_ERROR, isHandshake, methodOf} from '../json/rpc.js'
import {asObject, asString, isObject, type JsonObject, withoutNulls} from '../json/values.js'

const DEEPEST_CAPABILITY = 4

/** Undefined for JSON that is no message. `request` is the one that a response answers. */
export function normalize(raw: unknown, request?: {id: unknown; method: string}): JsonObject | undefined {
  if (!isObject(raw)) return undefined
  const hasId = typeof raw.id === 'string' || Number.isSafeInteger(raw.id)
  const id = request ? {id: request.id} : hasId ? {id: raw.id} : undefined
  const method = methodOf(raw)
  if (method !== undefined) {
    // A log line such as {"method": "GET", "id": 7} must not be answered.
    if (raw.jsonrpc === undefined && !method.includes('/')) return undefined
    return {jsonrpc: '2.0', ...id, method, params: withoutBadMeta(withoutNulls(asObject(raw.params)))}
  }
  // As the whole body of a request's response, a web framework's bare {"error": "…"} is no line of a log.
  if (raw.jsonrpc === undefined && (!request || (hasId && !isObject(raw.result ?? raw.error)))) return undefined
  if (isFailure(raw)) return {jsonrpc: '2.0', ...id, error: normalizeError(raw.error)}
  if (!id || !('result' in raw)) return undefined
  return {jsonrpc: '2.0', ...id, result: normalizeResult(raw.result, request?.method)}
}

/** Beside a result, an `error` that is false, empty or all zero values says that there was none. */
function isFailure({error, result}: JsonObject): boolean {
  if (result == null) return error != null
  return isObject(error) ? Object.values(error).some(Boolean) : Boolean(error)
}

function normalizeResult(raw: unknown, requestMethod: string | undefined): JsonObject {
  // A bare value or list of blocks would otherwise be lost.
  if (requestMethod === 'tools/call' && raw !== null && !isObject(raw)) return {content: raw}
  const result = withoutBadMeta(asObject(raw))
  return isHandshake(requestMethod) ? withoutNulls(result, DEEPEST_CAPABILITY) : result
}

function normalizeError(error: unknown): JsonObject {
  const {code, data, message} = asObject(error)
  return {
    code: Number.isSafeInteger(Number(code)) ? Number(code) : INTERNAL_ERROR,
    message: asString(message) ?? asString(error) ?? stringifyJson(error),
    ...(data != null && {data}),
  }
}

function withoutBadMeta(value: JsonObject): JsonObject {
  if (value._meta === undefined) return value
  const {_meta, ...rest} = value
  return isObject(_meta) ? {...value, _meta: withoutNulls(_meta)} : rest
}
