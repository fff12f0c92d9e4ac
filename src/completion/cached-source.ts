// Tab's source of lists: the cache, and on a miss a listing command that runs on in the background.
import type {ListName} from '../mcp/list-kinds.js'
import {filterTools} from '../mcp/tool-filter.js'
import {type Choice, resolveServer} from '../servers/resolve.js'
import {applyOverrides, type Server} from '../servers/server.js'
import type {JsonObject} from '../json/values.js'
import {EXECUTABLE} from '../package.js'
import type {Context} from '../terminal/context.js'
import {sleep} from '../waiting.js'
import {cachePath, inAnyFolder, markPending, pendingMs, recallList} from '../lists/cache.js'
import type {Source} from './candidate.js'

const LISTING_COMMANDS: Record<ListName, string[]> = {
  prompts: ['prompts', 'list'],
  resources: ['resources', 'list'],
  resourceTemplates: ['resources', 'list'],
  tools: ['list'],
}
// Counted from the start of the process, and leaves time to answer within two seconds.
const PATIENCE_MS = 1850
const POLL_MS = 10
// A server that is slow or broken is not started anew by every Tab.
const RETRY_MS = 30_000

export function cachedSource(context: Context): Source {
  let fetching: {isOver: boolean} | undefined

  const itemsOf = async (list: ListName, server: Server, choice: Choice): Promise<JsonObject[]> => {
    const path = cachePath(context.env, applyOverrides(server, {}, context), list)
    // An entry that names no folder is the same server wherever the user stands.
    const paths = server.isKnown && server.entry.cwd === undefined ? inAnyFolder(path) : [path]
    for (const known of paths) {
      const items = recallList(known, list)
      if (items) return items
    }

    // `resources list` fetches the templates too, so only a miss of the resources starts it.
    const mayStart = server.isKnown && list !== 'resourceTemplates' && (pendingMs(path) ?? Infinity) > RETRY_MS
    if (mayStart) {
      await markPending(path)
      fetching = await startListing(context, list, choice)
    }
    while (fetching) {
      const isLastLook = fetching.isOver || performance.now() > PATIENCE_MS
      const items = recallList(path, list)
      if (items || isLastLook) return items ?? []
      await sleep(POLL_MS)
    }
    return []
  }

  return async (list, choice) => {
    const server = await resolveServer(context, {...choice, 'no-input': true})
    const items = await itemsOf(list, server, choice)
    return list === 'tools' ? filterTools(server.filter ?? {}, items) : items
  }
}

/** Of the typed flags it gets only the two that choose the server: `-e` could make a trusted one run anything. */
async function startListing({cwd, env}: Context, list: ListName, {config, server}: Choice): Promise<{isOver: boolean}> {
  const {spawn} = await import('node:child_process')
  const flags = Object.entries({config, server}).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${value}`,
  )
  const args = [EXECUTABLE, ...LISTING_COMMANDS[list], ...flags, '--no-input']
  // Tab leaves no server running.
  const ownEnv = {...env, MCPCLI_KEEP_ALIVE: '0'}
  const state = {isOver: false}
  const end = (): void => void (state.isOver = true)
  spawn(process.execPath, args, {cwd, detached: true, env: ownEnv, stdio: 'ignore', windowsHide: true})
    .on('error', end)
    .on('exit', end)
    .unref()
  return state
}
