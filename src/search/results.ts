// Picks the best tools for a query, and prints them.
import {isAppOnly, markOf, TOOL_HEADER, toolRow} from '../explore/tool-summary.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import type {Output} from '../terminal/output.js'
import {printTable} from '../terminal/table.js'
import {rank} from './rank.js'

export interface Found {
  /** What --server takes. */
  server: string
  /** In the cache's form. */
  tool: JsonObject
}

/** Tools for an app's own window come last, so that they never take the place of one that the caller can use. */
export function bestTools(query: string, tools: Found[]): Found[] {
  const ranked = rank(query, tools, ({server, tool}) => ({
    arguments: asString(tool.argumentText) ?? '',
    description: `${asString(tool.title) ?? ''} ${asString(tool.description) ?? ''}`,
    name: String(tool.name),
    server,
  }))
  return [...ranked.filter(({tool}) => !isAppOnly(tool)), ...ranked.filter(({tool}) => isAppOnly(tool))]
}

export function asJson({server, tool}: Found): JsonObject {
  const mark = markOf(tool)
  return {
    server,
    name: tool.name,
    description: tool.description ?? '',
    ...(mark === 'read-only' && {readOnly: true}),
    ...(mark === 'destructive' && {destructive: true}),
    ...(isAppOnly(tool) && {appOnly: true}),
  }
}

export function printFound(stdout: Output, found: Found[]): Promise<void> {
  const rows = found.map(({server, tool}) => [
    server,
    ...toolRow({definition: tool, inputSchema: asObject(tool.inputSchema), name: String(tool.name)}),
  ])
  return printTable(stdout, rows, ['SERVER', ...TOOL_HEADER])
}
