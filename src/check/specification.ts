// Holds received messages against the specification, as the SDK's strict schemas state it.
import {specTypeSchemas} from '@modelcontextprotocol/client'

import {isModernRequest} from '../json/rpc.js'
import {asArray, asObject, getOwn, isObject, type JsonObject} from '../json/values.js'
import {LISTS} from '../mcp/list-kinds.js'

export type SpecType = keyof typeof specTypeSchemas

export interface Fault {
  path: string[]
  /** The path, and what is wrong there. */
  text: string
}

const RESULTS: Record<string, SpecType> = {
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

const BLOCKS: Record<string, SpecType> = {
  audio: 'AudioContent',
  image: 'ImageContent',
  resource: 'EmbeddedResource',
  resource_link: 'ResourceLink',
  text: 'TextContent',
}

export function faultsAs(type: SpecType, value: unknown): Fault[] {
  const {issues = []} = specTypeSchemas[type]['~standard'].validate(value)
  return issues.map(({message, path: steps = []}) => {
    const path = steps.map((step) => String(typeof step === 'object' ? step.key : step))
    return {path, text: path.length > 0 ? `${path.join('.')}: ${message}` : message}
  })
}

/** For a request or a notification that the server sent. */
export function faultsOfRequest(message: JsonObject): string[] {
  const envelope = message.id === undefined ? 'JSONRPCNotification' : 'JSONRPCRequest'
  const content = getOwn(NOTIFICATIONS, String(message.method)) as SpecType | undefined
  return [...new Set([...textsAs(envelope, message), ...(content ? textsAs(content, message) : [])])]
}

/** The items of a list are left to the caller. */
export function faultsOfResponse(response: JsonObject, request: JsonObject): string[] {
  const {error, id, result} = response
  const method = String(request.method)
  const envelope = textsAs(error == null ? 'JSONRPCResultResponse' : 'JSONRPCErrorResponse', response)
  if (typeof id === 'string' && typeof request.id === 'number')
    envelope.push('its id is a string, and the request’s was a number')
  if (!isObject(result)) return envelope

  const type = getOwn(RESULTS, method) as SpecType | undefined
  const needed = isModernRequest(request) ? ['resultType', ...(type ? ['ttlMs', 'cacheScope'] : [])] : []
  const missing = needed.filter((key) => result[key] == null).map((key) => `${key}: this revision requires it`)
  const list = Object.keys(LISTS).find((name) => Array.isArray(result[name]))
  // The envelope's schema has covered `_meta`.
  const rest = {...result, _meta: undefined, ...(list && {[list]: []})}
  return [...envelope, ...(type ? textsAs(type, rest) : []), ...missing]
}

export function faultsOfToolResult(result: JsonObject, isModern: boolean): string[] {
  const {content, structuredContent} = result
  // The SDK's schema makes up for missing content, and says of a bad block only that it is no block.
  const rest = {...result, _meta: undefined, content: Array.isArray(content) ? [] : content}
  const faults = content === undefined ? ['content: it is required, even if empty'] : textsAs('CallToolResult', rest)
  if (!isModern && structuredContent !== undefined && !isObject(structuredContent))
    faults.push('structuredContent: this revision takes only an object')
  const ofBlocks = asArray(content).flatMap((block, index) => {
    const type = getOwn(BLOCKS, String(asObject(block).type)) as SpecType | undefined
    const texts = type ? textsAs(type, block) : [`type: it is none of ${Object.keys(BLOCKS).join(', ')}`]
    return texts.map((text) => `content.${index}.${text}`)
  })
  return [...faults, ...ofBlocks]
}

function textsAs(type: SpecType, value: unknown): string[] {
  return faultsAs(type, value).map(({text}) => text)
}
