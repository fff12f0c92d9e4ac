// Holds received messages against the specification, as the SDK's strict schemas state it.
import {specTypeSchemas} from '@modelcontextprotocol/client'

import {asObject, isObject} from '../json/values.js'

export type SpecType = keyof typeof specTypeSchemas

const BY_METHOD: Record<string, SpecType> = {
  initialize: 'InitializeResult',
  'prompts/list': 'ListPromptsResult',
  'resources/list': 'ListResourcesResult',
  'resources/templates/list': 'ListResourceTemplatesResult',
  'server/discover': 'DiscoverResult',
  'tools/list': 'ListToolsResult',
}

const NOTIFICATIONS: Record<string, SpecType> = {
  'notifications/message': 'LoggingMessageNotification',
  'notifications/progress': 'ProgressNotification',
  'notifications/resources/updated': 'ResourceUpdatedNotification',
}

/** Each is a path and what is wrong there. */
export function faultsAs(type: SpecType, value: unknown): string[] {
  const {issues = []} = specTypeSchemas[type]['~standard'].validate(value)
  const step = (part: PropertyKey | {key: PropertyKey}): string => String(typeof part === 'object' ? part.key : part)
  return issues.map(({message, path = []}) => (path.length > 0 ? `${path.map(step).join('.')}: ${message}` : message))
}

/** `method` is the message's own, or that of the request that it answers. The tools in a list are left to the caller. */
export function faultsOfMessage(message: unknown, method: string | undefined, isModern: boolean): string[] {
  const {error, id, method: own, result} = asObject(message)
  if (own !== undefined) {
    const content = NOTIFICATIONS[method ?? '']
    return [
      ...faultsAs(id === undefined ? 'JSONRPCNotification' : 'JSONRPCRequest', message),
      ...(content ? faultsAs(content, message) : []),
    ]
  }

  const faults = faultsAs(error == null ? 'JSONRPCResultResponse' : 'JSONRPCErrorResponse', message)
  if (method === undefined && id != null) faults.push('its id is that of no open request')
  if (typeof id === 'string' && /^\d+$/.test(id)) faults.push('its id is a string, and the request’s was a number')
  const type = BY_METHOD[method ?? '']
  if (!type || !isObject(result)) return faults

  const missing =
    isModern && method !== 'initialize'
      ? ['resultType', 'ttlMs', 'cacheScope'].filter((key) => result[key] == null)
      : []
  const withoutTools = Array.isArray(result.tools) ? {...result, tools: []} : result
  return [...faults, ...faultsAs(type, withoutTools), ...missing.map((key) => `${key}: this revision requires it`)]
}
