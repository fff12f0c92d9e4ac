// The members of `_meta` with which each modern request says what a legacy client says in its handshake.
import {INVALID_PARAMS, LOG_LEVEL_KEY, PROTOCOL_VERSION_KEY, revisionIn, UNSUPPORTED_REVISION} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {BridgedClient} from '../mcp/handshake.js'
import type {Payload, Reply} from '../mcp/relay-messages.js'
import {isModern, REVISIONS} from '../mcp/revisions.js'
import {errorReply} from './replies.js'

export const CAPABILITIES_KEY = 'io.modelcontextprotocol/clientCapabilities'
export const CLIENT_INFO_KEY = 'io.modelcontextprotocol/clientInfo'
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo'

export const LOG_LEVELS: unknown[] = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency']
export const MODERN_REVISIONS = REVISIONS.filter(isModern)

const KEYS = [CAPABILITIES_KEY, CLIENT_INFO_KEY, LOG_LEVEL_KEY, PROTOCOL_VERSION_KEY]

export function metaOf({params}: Pick<Payload, 'params'>): JsonObject {
  return asObject(params?._meta)
}

/** The refusal of a request whose envelope is incomplete. */
export function envelopeFault(request: Payload): Reply | undefined {
  const {[CAPABILITIES_KEY]: capabilities, [PROTOCOL_VERSION_KEY]: revision} = metaOf(request)
  const missing = typeof revision === 'string' ? !isObject(capabilities) && CAPABILITIES_KEY : PROTOCOL_VERSION_KEY
  return missing ? errorReply(INVALID_PARAMS, `The request lacks ${missing} in its _meta.`) : undefined
}

export function revisionFault(request: Payload): Reply | undefined {
  const requested = revisionIn(request) as string
  if (MODERN_REVISIONS.includes(requested)) return undefined
  return errorReply(UNSUPPORTED_REVISION, 'Unsupported protocol version', {requested, supported: MODERN_REVISIONS})
}

/** What a modern request says of its client. */
export function declaredIn(request: Payload): BridgedClient {
  const {[CAPABILITIES_KEY]: capabilities, [CLIENT_INFO_KEY]: info, [PROTOCOL_VERSION_KEY]: revision} = metaOf(request)
  return {capabilities: asObject(capabilities), info: isObject(info) ? info : undefined, revision: revision as string}
}

export function withMeta(value: JsonObject | undefined, members: JsonObject): JsonObject {
  return {...value, _meta: {...asObject(value?._meta), ...members}}
}

export function withoutMeta({_meta, ...rest}: JsonObject, keys: string[]): JsonObject {
  const kept = Object.entries(asObject(_meta)).filter(([key]) => !keys.includes(key))
  return kept.length > 0 ? {...rest, _meta: Object.fromEntries(kept)} : rest
}

export function withoutEnvelope({method, params}: Payload): Payload {
  return params ? {method, params: withoutMeta(params, KEYS)} : {method}
}
