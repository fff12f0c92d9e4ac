// Gets one server's tools for a search: from the cache, and from the server only when that will not do.
import {toCliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {lastAttempt, noteAttempt, recallList} from '../lists/cache.js'
import {filterTools} from '../mcp/tool-filter.js'
import type {Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

const LIST_HOLDS_MS = 24 * 60 * 60 * 1000
const FAILURE_HOLDS_MS = 15 * 60 * 1000

export interface Fetching {
  /** Starts the server, lists all its tools and ends it. The connection's listener stores the list. */
  fetch(): Promise<JsonObject[]>
  isRefresh: boolean
  /** The command line that tries the server again. */
  retryLine(): string
}

/** The tools that the server's filter lets through, in the cache's form. A server that fails is only warned of. */
export async function searchableTools(context: Context, server: Server, fetching: Fetching): Promise<JsonObject[]> {
  const cached = await recallList(context, server, 'tools')
  const known = (): JsonObject[] => filterTools(server.filter ?? {}, cached?.items ?? [])
  if (cached && cached.ageMs < LIST_HOLDS_MS && !fetching.isRefresh) return known()

  const warn = (text: string): void =>
    context.warn(oneLine(`${server.name}: ${text}${cached ? ' Its earlier list is searched.' : ''}`))
  const last = fetching.isRefresh ? undefined : await lastAttempt(context, server, 'tools')
  if (last?.failure && last.ageMs < FAILURE_HOLDS_MS) {
    warn(`It failed at an earlier search: ${last.failure}`)
    context.stderr.line(`Try it again with ${fetching.retryLine()}`)
    return known()
  }

  try {
    return filterTools(server.filter ?? {}, await inCacheForm(context, await fetching.fetch()))
  } catch (error) {
    context.signal.throwIfAborted()
    const {hint, message} = toCliError(error)
    await noteAttempt(context, server, 'tools', message)
    warn(`${message} ${hint}`)
    return known()
  }
}

async function inCacheForm({secrets}: Context, tools: JsonObject[]): Promise<JsonObject[]> {
  const {briefTool, maskFor} = await import('../lists/digest.js')
  const mask = maskFor(JSON.stringify(tools), secrets)
  return tools.map((tool) => ({...briefTool(tool, mask), inputSchema: tool.inputSchema}))
}
