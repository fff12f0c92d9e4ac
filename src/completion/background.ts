// How Tab in a system shell reaches a server: through the cache, and otherwise by a command of mcpcli that runs in
// the background, so that Tab can stop waiting while the server is still ended properly.
import type {Readable} from 'node:stream'

import {stringifyJson} from '../json/exact.js'
import type {JsonObject} from '../json/values.js'
import {lastAttempt, noteAttempt, recallList} from '../lists/cache.js'
import type {Subject} from '../lists/key.js'
import type {ListName} from '../mcp/list-kinds.js'
import {filterTools} from '../mcp/tool-filter.js'
import {EXECUTABLE} from '../package.js'
import {resolveServer} from '../servers/resolve.js'
import {applyOverrides, type Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {settlesWithin, sleep} from '../waiting.js'
import type {AskServer, ServerChoice, Source} from './candidate.js'

const LISTING_COMMANDS: Record<ListName, string[]> = {
  prompts: ['prompts', 'list'],
  resources: ['resources', 'list'],
  resourceTemplates: ['resources', 'list'],
  tools: ['list'],
}
// Leaves time to answer within two seconds.
const PATIENCE_MS = 1850
const POLL_MS = 10
// A server that is slow or broken is not started anew by every Tab.
const RETRY_MS = 30_000

/** For one press of Tab. `deadlineMs` is counted from the start of the process. */
export function inBackground(context: Context, deadlineMs = PATIENCE_MS): {askServer: AskServer; source: Source} {
  const timeLeft = (): number => deadlineMs - performance.now()
  const resolve = async ({config, isReadOnly, server}: ServerChoice): Promise<Server> =>
    applyOverrides(await resolveServer(context, {config, isForTab: true, server}), {'read-only': isReadOnly}, context)
  const mayStart = async (server: Server, subject: Subject): Promise<boolean> =>
    server.isKnown &&
    !server.hasPendingCommands &&
    ((await lastAttempt(context, server, subject))?.ageMs ?? Infinity) > RETRY_MS
  let listing: {isOver: boolean} | undefined

  const itemsOf = async (list: ListName, server: Server, choice: ServerChoice): Promise<JsonObject[]> => {
    const isLoose = choice.hasOverrides || !server.isKnown
    const cached = await recallList(context, server, list, {isLoose})
    if (cached) return cached.items

    // `resources list` fetches the templates too, so only a miss of the resources starts it.
    if (list !== 'resourceTemplates' && (await mayStart(server, list))) {
      await noteAttempt(context, server, list)
      listing = await start(context, LISTING_COMMANDS[list], choice, 'ignore')
    }
    while (listing) {
      const isLastLook = listing.isOver || timeLeft() <= 0
      const fetched = await recallList(context, server, list)
      if (fetched || isLastLook) return fetched?.items ?? []
      await sleep(POLL_MS)
    }
    return []
  }

  return {
    async askServer(params, choice) {
      const server = await resolve(choice)
      if (timeLeft() <= 0 || !(await mayStart(server, 'completions'))) return undefined
      const pairs = Object.entries(params).map(([key, value]) => `${key}:=${stringifyJson(value)}`)
      const {stdout} = await start(context, ['request', 'completion/complete', ...pairs], choice, 'pipe')
      const answer = firstDocument(stdout!)
      const result = (await settlesWithin(answer, timeLeft())) ? await answer : undefined
      stdout!.destroy()
      if (result === undefined) await noteAttempt(context, server, 'completions')
      return result
    },
    async source(list, choice) {
      const server = await resolve(choice)
      const items = await itemsOf(list, server, choice)
      return list === 'tools' ? filterTools(server.filter ?? {}, items) : items
    },
  }
}

/** Of the typed flags it gets only the two that choose the server: `-e` could make a trusted one run anything. */
async function start(
  {cwd, env}: Context,
  words: string[],
  {config, server}: ServerChoice,
  output: 'ignore' | 'pipe',
): Promise<{isOver: boolean; stdout: Readable | null}> {
  const {spawn} = await import('node:child_process')
  const flags = Object.entries({config, server}).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${value}`,
  )
  const child = spawn(process.execPath, [EXECUTABLE, ...words, ...flags, '--no-input'], {
    cwd,
    detached: true,
    // Tab leaves no server running, and no line in a recording.
    env: {...env, MCPCLI_KEEP_ALIVE: '0', MCPCLI_RECORD: undefined, MCPCLI_SESSION: undefined},
    stdio: ['ignore', output, 'ignore'],
    windowsHide: true,
  })
  const state = {isOver: false, stdout: child.stdout}
  const end = (): void => void (state.isOver = true)
  child.on('error', end).on('exit', end).unref()
  return state
}

/** Does not wait for the end of the stream, which comes only once the server has left. */
async function firstDocument(stream: Readable): Promise<unknown> {
  let text = ''
  try {
    for await (const chunk of stream.setEncoding('utf8')) {
      text += chunk as string
      // Indented or not, only the last line of a document has its closing brace at the margin.
      if (/^(?:\{.*)?\}\n/m.test(text)) return JSON.parse(text) as unknown
    }
  } catch {
    // Tab stopped waiting.
  }
  return undefined
}
