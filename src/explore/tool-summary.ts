// A tool in one line.
import {asObject, type JsonObject, stringsIn} from '../json/values.js'
import {isReadOnly} from '../mcp/tool-filter.js'
import type {Tool} from '../mcp/tools.js'
import {fieldNames} from '../schema/describe.js'
import {isFlat} from '../schema/keywords.js'
import {Shape} from '../schema/shape.js'
import {truncate} from '../text/escape.js'

export const TOOL_HEADER = ['TOOL', 'DESCRIPTION']

const MOST_SHOWN_ARGUMENTS = 4
const LONGEST_SUMMARY = 160

/** Its signature, and its summary after its mark. */
export function toolRow(tool: Tool): string[] {
  const {description, title} = tool.definition
  const mark = markOf(tool.definition)
  return [signatureOf(tool), `${mark ? `[${mark}] ` : ''}${summaryOf(description ?? title)}`]
}

/** Only what the server says outright. `destructiveHint` has no meaning on a read-only tool. */
export function markOf(definition: JsonObject): 'destructive' | 'read-only' | undefined {
  if (isReadOnly(definition)) return 'read-only'
  return asObject(definition.annotations).destructiveHint === true ? 'destructive' : undefined
}

/** Whether it is meant for the window of an MCP App, and not for a model. */
export function isAppOnly({_meta}: JsonObject): boolean {
  const {visibility} = asObject(asObject(_meta).ui)
  return Array.isArray(visibility) && !visibility.includes('model')
}

/** `forecast(city, unit?)`, with the required arguments first. */
export function signatureOf({inputSchema, name}: Tool): string {
  // Most schemas are flat, and a list of a thousand is much faster without a Shape for each.
  const isSimple = isFlat(inputSchema)
  const required = isSimple ? stringsIn(inputSchema.required) : Shape.of(inputSchema).required
  const declared = isSimple ? Object.keys(asObject(inputSchema.properties)) : fieldNames(Shape.of(inputSchema))
  const names = [...required, ...declared.filter((key) => !required.includes(key)).map((key) => `${key}?`)]
  return `${name}(${(names.length > MOST_SHOWN_ARGUMENTS ? [...names.slice(0, MOST_SHOWN_ARGUMENTS), '…'] : names).join(', ')})`
}

/** The first sentence of a description. */
export function summaryOf(description: unknown): string {
  const text = typeof description === 'string' ? description.trimStart().slice(0, LONGEST_SUMMARY + 1) : ''
  const end = text.search(/(?<=[^.].\.)\s+[A-Z]|\n\s*\n/)
  return truncate(end === -1 ? text : text.slice(0, end), LONGEST_SUMMARY)
}
