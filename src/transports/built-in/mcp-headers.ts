// The Mcp-* headers of a request over Streamable HTTP.
import {revisionIn} from '../../json/rpc.js'
import {asObject, asString, type JsonObject} from '../../json/values.js'
import {headerValue} from '../../text/header-value.js'

/** What the handshake has settled. */
export interface Agreed {
  /** Of the HTTP session. */
  id?: string
  revision?: string
}

// The parameter that 2026-07-28 mirrors into the header Mcp-Name, by the method or its first part.
const NAMED_BY: Record<string, string> = {
  events: 'name',
  'prompts/get': 'name',
  'resources/read': 'uri',
  tasks: 'taskId',
  'tools/call': 'name',
}

/** A GET or a DELETE has no message. */
export function mcpHeaders(agreed: Agreed, message: JsonObject = {}): Record<string, string> {
  const {method, params} = message
  if (method === 'initialize') return {}
  const headers: Record<string, string> = {}
  const modernRevision = modernRevisionOf(message)
  const revision = modernRevision ?? agreed.revision
  if (revision) headers['mcp-protocol-version'] = revision
  if (agreed.id) headers['mcp-session-id'] = agreed.id
  if (modernRevision && typeof method === 'string') {
    headers['mcp-method'] = headerValue(method)
    const name = asString(asObject(params)[NAMED_BY[method] ?? NAMED_BY[method.split('/')[0]!] ?? ''])
    if (name !== undefined) headers['mcp-name'] = headerValue(name)
  }
  return headers
}

/** Under 2026-07-28 each request names its revision. */
export function modernRevisionOf(message: JsonObject): string | undefined {
  return message.id === undefined ? undefined : asString(revisionIn(message))
}
