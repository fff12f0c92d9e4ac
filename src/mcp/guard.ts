// Holds a requester to its tool filter, whichever way it sends a request.
import {CliError} from '../errors.js'
import {asArray, asObject, asString, isObject, type JsonObject} from '../json/values.js'
import {oneLine} from '../text/escape.js'
import {serverLine} from '../text/server-line.js'
import type {Owner, Requester} from './requester.js'
import {filterTools, isOpen, nameTest} from './tool-filter.js'

// What a read-only requester may send beside `tools/call`. Any other method might change something.
const READS =
  /^(?:(?:prompts|resources|resources\/templates|skills|tasks|tools)\/list|(?:prompts|skills|tasks)\/get|resources\/(?:read|(?:un)?subscribe)|tasks\/(?:cancel|result|update)|completion\/complete|initialize|logging\/setLevel|ping|server\/discover|subscriptions\/listen|notifications\/(?:cancelled|initialized|progress|roots\/list_changed|tasks\/status))$/

/** Whether the filter can judge a call of this tool only with the server's list in `Owner.tools`. */
export function needsList({filter = {}}: Requester, name: unknown): boolean {
  if (typeof name !== 'string' || isOpen(filter) || !nameTest(filter, [name, ...(filter.denied ?? [])])(name))
    return false
  return filter.isReadOnly === true || !nameTest(filter)(name)
}

/** The error for a message that must not be sent. */
export function refusalOf(method: string, params: unknown, {requester, tools}: Owner): CliError | undefined {
  const {filter, serverName} = requester
  if (!filter || isOpen(filter)) return undefined
  if (method !== 'tools/call') {
    if (!filter.isReadOnly || READS.test(method)) return undefined
    const message = `${serverName} is read-only here, and ${oneLine(method)} is not known to only read.`
    return new CliError('LOCKED', message, 'Use its tools, resources and prompts.', {unsent: true})
  }

  const name = asString(asObject(params).name)
  const refuse = (why: string): CliError =>
    new CliError('UNKNOWN_TOOL', why, listHint('See the tools that you can call', requester), {unsent: true})
  if (name === undefined) return refuse('The call names no tool.')
  // Servers in Go read keys without regard to case, and would run the tool that such a key names.
  if (Object.keys(asObject(params)).some((key) => key !== 'name' && key.toLowerCase() === 'name'))
    return refuse('The call names its tool twice.')
  const listed = tools?.map((tool) => String(tool.name))
  if (!nameTest(filter, listed)(name)) return refuse(`The config of ${serverName} turns off the tool "${name}".`)
  if (!filter.isReadOnly || filterTools(filter, tools ?? []).some((tool) => tool.name === name)) return undefined
  return refuse(`${serverName} is read-only here, and does not list "${name}" as a tool that only reads.`)
}

/** A response to `tools/list`, without the tools that its owner may not see. */
export function withoutHiddenTools(response: JsonObject, {requester: {filter}, seesAllTools}: Owner): JsonObject {
  if (seesAllTools || !filter || isOpen(filter) || !isObject(response.result)) return response
  const tools = asArray(response.result.tools).filter(isObject)
  return {...response, result: {...response.result, tools: filterTools(filter, tools)}}
}

/** `lead` starts a sentence that ends in the command to paste. */
export function listHint(lead: string, {serverWords}: Requester): string {
  return `${lead} with: ${serverLine(['list'], serverWords)}`
}
