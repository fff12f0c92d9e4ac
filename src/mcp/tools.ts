// A server's tools, and finding one by name.
import {CliError, findCliError} from '../errors.js'
import {asObject, type JsonObject} from '../json/values.js'
import {now} from '../now.js'
import {oneLine} from '../text/escape.js'
import {didYouMean} from '../text/suggest.js'
import {abortable} from '../waiting.js'
import type {Call} from './call.js'
import {listHint, refusalOf} from './guard.js'
import {headerMarkFault} from './header-marks.js'
import {fetchList} from './lists.js'
import type {Requester} from './requester.js'
import {readTool, type Tool, type ToolList} from './tool-cache.js'
import {filterTools, idleDenials} from './tool-filter.js'

export type {Tool}

const warnedOfDenials = new WeakSet<object>()

/** The tools that the requester may see. */
export async function listTools(call: Call, reusesList = false): Promise<Tool[]> {
  const {definitions, refusal} = await currentList(call, reusesList)
  if (refusal) throw refusal
  return filterTools(call.requester.filter ?? {}, definitions).map(readTool)
}

/**
 * The whole list, which also goes into `call.tools` for the guards. An earlier one is reused while the server vouches
 * for it or, with `reusesList`, until the server announces a change.
 */
export async function currentList(call: Call, reusesList = false): Promise<ToolList> {
  const cache = call.connection.tools
  const askedAt = now()
  const isCurrent = (list?: ToolList): list is ToolList =>
    list !== undefined && (reusesList || list.fetchedAt >= askedAt || list.holdsUntil > askedAt)
  // Calls that start together share one fetch. If that fails, for its caller's own reasons maybe, each makes its own.
  if (!isCurrent(cache.list) && cache.fetching)
    await call.withTimeout('the reply to tools/list', ({signal}) => abortable(cache.fetching!, signal))

  const list = isCurrent(cache.list) ? cache.list : await fetchTools(call)
  call.tools = list.refusal ? undefined : list.definitions
  if (call.tools) warnOfIdleDenials(call.requester, call.tools)
  return list
}

/** Throws for a tool that the requester may not call, or that is not in `call.tools`. */
export function findTool(call: Call, name: string, nextStep = ''): Tool {
  const {requester, tools = []} = call
  const refusal = refusalOf('tools/call', {name}, call)
  if (refusal) throw refusal
  const definition = tools.find((tool) => tool.name === name)
  if (definition) return readTool(definition)
  const names = filterTools(requester.filter ?? {}, tools).map((tool) => String(tool.name))
  const hint = didYouMean(name, names, nextStep + listHint('See them all', requester))
  throw new CliError('UNKNOWN_TOOL', `${requester.serverName} has no tool "${name}".`, hint)
}

async function fetchTools(call: Call): Promise<ToolList> {
  const cache = call.connection.tools
  const fetching = fetchAndKeep(call)
  const settled = (cache.fetching = fetching.catch(() => {}))
  try {
    return await fetching
  } finally {
    if (cache.fetching === settled) cache.fetching = undefined
  }
}

async function fetchAndKeep(call: Call): Promise<ToolList> {
  const {connection} = call
  await call.channel()
  const [changes, askedAt] = [connection.tools.changes, now()]
  let list: ToolList
  try {
    const {items, ttlMs} = await fetchList(call, 'tools')
    const {capabilities = {}, isModernHttp, isModern, layer} = connection.current ?? {}
    // Over HTTP the stream that would carry the news is optional, and a modern server tells only subscribers.
    const announcesChanges = !isModern && !layer?.hasPerRequestStream && asObject(capabilities.tools).listChanged
    const definitions = isModernHttp ? items.filter((tool) => isSound(call, tool)) : items
    list = {definitions, fetchedAt: now(), holdsUntil: announcesChanges ? Infinity : askedAt + ttlMs}
  } catch (error) {
    const refusal = findCliError(error)
    if (refusal?.code !== 'RPC_ERROR') throw error
    list = {definitions: [], fetchedAt: now(), holdsUntil: 0, refusal}
  }
  if (changes === connection.tools.changes) connection.tools.list = list
  return list
}

function isSound({requester}: Call, {inputSchema, name}: JsonObject): boolean {
  const fault = headerMarkFault(inputSchema)
  const detail = fault && oneLine(`The tool ${String(name)} is left out for a bad x-mcp-header: ${fault}.`)
  if (detail) requester.onEvent?.({detail, kind: 'header-mark', type: 'forgiven'})
  return !detail
}

function warnOfIdleDenials(requester: Requester, tools: JsonObject[]): void {
  const {filter, serverName} = requester
  if (!filter?.denied?.length || warnedOfDenials.has(filter)) return
  warnedOfDenials.add(filter)
  const names = tools.map(({name}) => String(name))
  const idle = idleDenials(filter, names)
  const text = `The config of ${serverName} excludes ${idle.join(', ')}, which matches none of its tools.`
  if (idle.length > 0) requester.onEvent?.({text: oneLine(text), type: 'warning'})
}
