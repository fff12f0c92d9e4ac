// Which of a server's tools `list` shows and, if none, why.
import {findCliError} from '../errors.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import type {JsonObject} from '../json/values.js'
import type {Call} from '../mcp/call.js'
import {listTools, type Tool} from '../mcp/tools.js'
import {counted} from '../text/count.js'
import {isAppOnly} from './tool-summary.js'

export interface Shown {
  isAllFiltered?: boolean
  tools: Tool[]
  /** For stderr. With JSON, only what an empty array would hide. */
  whyNone?: string
}

export async function shownTools(call: Call, {asJson, words}: {asJson: boolean; words: string[]}): Promise<Shown> {
  const allowed = await listTools(call).catch((error: unknown) => {
    // A server may have only resources or prompts.
    if (findCliError(error)?.facts.rpcCode === METHOD_NOT_FOUND) return []
    throw error
  })
  const count = call.tools?.length ?? 0
  if (count > 0 && allowed.length === 0) {
    const filter = call.requester.filter?.isReadOnly ? 'read-only filter' : 'tool filter'
    const whyNone = `The server has ${counted(count, 'tool')}, and the ${filter} lets none through.`
    return {isAllFiltered: true, tools: [], whyNone}
  }

  const matching = allowed.filter((tool) => matchesAll(tool, words))
  const tools = asJson ? matching : matching.filter(({definition}) => !isAppOnly(definition))
  if (asJson || tools.length > 0) return {tools}
  if (words.length > 0) return {tools, whyNone: 'No tool matches.'}
  return {tools, whyNone: count > 0 ? 'The server has only tools for an app’s own window.' : 'The server has no tools.'}
}

export function markedDefinition({definition}: Tool): JsonObject {
  return isAppOnly(definition) ? {...definition, appOnly: true} : definition
}

/** Whether every word is in the tool's name, title or description, in any case. */
function matchesAll({definition, description = '', name}: Tool, words: string[]): boolean {
  if (words.length === 0) return true
  const text = `${name}\n${typeof definition.title === 'string' ? definition.title : ''}\n${description}`.toLowerCase()
  return words.every((word) => text.includes(word.toLowerCase()))
}
