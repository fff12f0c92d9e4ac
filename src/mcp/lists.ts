// Follows a paged list to its end.
import {rememberList} from '../completion/cache.js'
import {CliError} from '../errors.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import {asArray, asNumber, isObject, type JsonObject} from '../json/values.js'
import {MAX_PAGES} from '../limits.js'
import {type ListName, LISTS} from './list-kinds.js'
import type {Session} from './session.js'

export type {ListName}

export interface List {
  /** As the server sent them, less those with no name or URI and those that an earlier page had. */
  items: JsonObject[]
  /** How long the server says the list holds. */
  ttlMs: number
}

export async function fetchList(session: Session, name: ListName): Promise<List> {
  const {id, method} = LISTS[name]
  const list: List = {items: [], ttlMs: Infinity}
  const [cursors, earlier] = [new Set<unknown>(), new Set<unknown>()]
  // An empty string is a cursor like any other.
  for (let cursor: unknown; !cursors.has(cursor);) {
    if (cursors.size >= MAX_PAGES)
      throw new CliError(
        'LIMIT',
        `${method} goes on past the limit of ${MAX_PAGES} pages.`,
        'The server’s cursor may never end; run again with -vv.',
      )
    cursors.add(cursor)
    const page = await session.request(method, cursor === undefined ? {} : {cursor})
    const items = asArray(page[name])
      .filter(isObject)
      .filter((item) => typeof item[id] === 'string' && !earlier.has(item[id]))
    for (const item of items) {
      earlier.add(item[id])
      list.items.push(item)
    }
    list.ttlMs = Math.min(list.ttlMs, asNumber(page.ttlMs) ?? 0)
    cursor = page.nextCursor ?? undefined
  }
  await rememberList(session.context, session.server, name, list.items)
  return list
}

/** A server that lacks the method has none of these. */
export async function fetchListOrNone(session: Session, name: ListName): Promise<JsonObject[]> {
  try {
    return (await fetchList(session, name)).items
  } catch (error) {
    if (!(error instanceof CliError && error.facts.rpcCode === METHOD_NOT_FOUND)) throw error
    await rememberList(session.context, session.server, name, [])
    return []
  }
}
