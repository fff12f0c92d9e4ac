// Follows a paged list to its end.
import {CliError, findCliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {parseJson} from '../json/parse.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import {asArray, asNumber, isObject, type JsonObject} from '../json/values.js'
import {MAX_MESSAGE_BYTES, MAX_PAGES} from '../limits.js'
import type {Call} from './call.js'
import {type ListName, LISTS} from './list-kinds.js'
import {sendRequest} from './request.js'

export interface List {
  /** As the server sent them, less those with no name or URI and those that an earlier page had. */
  items: JsonObject[]
  /** How long the server says the list holds. */
  ttlMs: number
}

// Objects take many times the memory of their JSON, so past this size the pages wait as bytes for the list's end.
const KEPT_AS_OBJECTS_BYTES = 4 * 1024 * 1024
// What it takes to remember that an item has been seen.
const SEEN_ITEM_BYTES = 64

/** Fetches it anew, and whole: `listTools` is what applies the tool filter. */
export async function fetchList(call: Call, name: ListName): Promise<List> {
  const list = await fetchPages(call, {...LISTS[name], member: name})
  call.requester.onEvent?.({items: list.items, name, type: 'list'})
  return list
}

/** A server that lacks the method has none of these. */
export async function fetchListOrNone(call: Call, name: ListName): Promise<JsonObject[]> {
  try {
    return (await fetchList(call, name)).items
  } catch (error) {
    if (findCliError(error)?.facts.rpcCode !== METHOD_NOT_FOUND) throw error
    call.requester.onEvent?.({items: [], name, type: 'list'})
    return []
  }
}

/** For any paged method. `member` holds a page's items, and `id` tells them apart. */
export async function fetchPages(
  call: Call,
  {id, member, method}: {id: string; member: string; method: string},
): Promise<List> {
  const pages: Array<Buffer | JsonObject[]> = []
  let [size, ttlMs] = [0, Infinity]
  const [cursors, earlier] = [new Set<unknown>(), new Set<unknown>()]
  const owner = {requester: call.requester, seesAllTools: true}
  const endless = (limit: string): CliError =>
    new CliError(
      'LIMIT',
      `${method} goes on past the limit of ${limit}.`,
      'Its cursor may never end; -vv shows the pages.',
    )

  for (let cursor: unknown; ;) {
    const page = await sendRequest(call, method, cursor === undefined ? {} : {cursor}, {owner})
    const items = asArray(page[member]).filter(
      (item): item is JsonObject => isObject(item) && typeof item[id] === 'string' && !earlier.has(item[id]),
    )
    ttlMs = Math.min(ttlMs, asNumber(page.ttlMs) ?? 0)

    // A cursor is opaque: it may be empty, or the same for every page. Only one that brings nothing new is a loop.
    cursor = page.nextCursor ?? undefined
    const isLoop = cursors.has(JSON.stringify(cursor)) && items.length === 0
    if (cursor === undefined || isLoop) return {items: [...pages, items].flatMap(itemsOf), ttlMs}
    cursors.add(JSON.stringify(cursor))
    for (const item of items) earlier.add(item[id])

    const bytes = Buffer.from(stringifyJson(items))
    size += bytes.length + JSON.stringify(cursor).length + items.length * SEEN_ITEM_BYTES
    pages.push(size > KEPT_AS_OBJECTS_BYTES ? bytes : items)
    if (pages.length >= MAX_PAGES) throw endless(`${MAX_PAGES} pages`)
    if (size > MAX_MESSAGE_BYTES) throw endless('256 MiB')
  }
}

function itemsOf(page: Buffer | JsonObject[]): JsonObject[] {
  return Array.isArray(page) ? page : (parseJson(page.toString()) as JsonObject[])
}
