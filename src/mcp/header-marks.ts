// `x-mcp-header`: the arguments that a modern server wants mirrored into Mcp-Param-* headers.
import {ExactNumber} from '../json/exact.js'
import {asObject, getOwn, isContainer, isObject, type JsonObject} from '../json/values.js'
import {headerValue, isHeaderName} from '../text/header-value.js'

interface Mark {
  header: unknown
  /** Whether `properties` alone lead to it, so that it has one place in the arguments. */
  isReachable: boolean
  path: string[]
  type: unknown
}

const MARK = 'x-mcp-header'
const TYPES: unknown[] = ['boolean', 'integer', 'string']
// These hold values, in which a member named like the mark is none.
const DATA_KEYWORDS = ['const', 'default', 'enum', 'examples']
const NAMED_SCHEMAS = ['$defs', 'definitions', 'dependentSchemas', 'patternProperties', 'properties']

/** Why the specification has a client leave this tool out. Undefined when its marks are sound. */
export function headerMarkFault(inputSchema: unknown): string | undefined {
  const seen = new Set<string>()
  for (const {header, isReachable, path, type} of marksIn(inputSchema)) {
    const place = path.join('.') || 'the root'
    if (!isReachable || path.length === 0) return `${place} is not reached through "properties" alone`
    if (typeof header !== 'string' || !isHeaderName(header))
      return `the mark of ${place} is no header name, which is one word with no spaces`
    if (!TYPES.includes(type)) return `${place} is not of type string, integer or boolean`
    if (seen.has(header.toLowerCase())) return `${header} is the header of two arguments`
    seen.add(header.toLowerCase())
  }
  return undefined
}

export function paramHeaders(inputSchema: unknown, values: unknown): Record<string, string> {
  const headers: Record<string, string> = {}
  for (const {header, isReachable, path} of marksIn(inputSchema)) {
    const value = path.reduce((node, key) => (isObject(node) ? getOwn(node, key) : undefined), values)
    const isPrimitive = ['boolean', 'number', 'string'].includes(typeof value) || value instanceof ExactNumber
    if (isReachable && isPrimitive && typeof header === 'string' && isHeaderName(header))
      headers[`Mcp-Param-${header}`] = headerValue(String(value))
  }
  return headers
}

function marksIn(schema: unknown, path: string[] = [], isReachable = true, marks: Mark[] = []): Mark[] {
  if (!isContainer(schema)) return marks
  if (MARK in schema) marks.push({header: schema[MARK], isReachable, path, type: schema.type})
  for (const [keyword, member] of Object.entries(schema as JsonObject)) {
    if (!isContainer(member) || DATA_KEYWORDS.includes(keyword)) continue
    if (!NAMED_SCHEMAS.includes(keyword)) marksIn(member, [...path, keyword], false, marks)
    else
      for (const [name, inner] of Object.entries(asObject(member)))
        marksIn(inner, [...path, name], isReachable && keyword === 'properties', marks)
  }
  return marks
}
