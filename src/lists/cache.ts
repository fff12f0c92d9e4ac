// Keeps the lists that commands fetch, for Tab alone. A file holds one list of one server:
// a header, a line of names and summaries, then a line of details for each item.
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs'
import {dirname, join} from 'node:path'
import {crc32} from 'node:zlib'

import {LISTS, type ListName} from '../mcp/list-kinds.js'
import type {Server} from '../servers/server.js'
import {cacheFolder} from '../files/folders.js'
import type {JsonObject} from '../json/values.js'
import type {Environment} from '../environment.js'
import type {Context} from '../terminal/context.js'

const FORMAT = 'mcpcli-completion-1'
const PENDING = 'pending'
const LONGEST_HEADER = 64
const MOST_FILES = 200
const MOST_BYTES = 32 * 1024 * 1024

/** The hashes keep a secret in a URL or an argument out of the name. */
export function cachePath(env: Environment, {entry, isKnown, name}: Server, list: ListName): string {
  const identity = JSON.stringify([isKnown && name, entry.url, entry.command, entry.args])
  return join(cacheFolder(env), 'completion', `${hash(identity)}-${list}-${hash(entry.cwd ?? '')}`)
}

/** Never fails. A list that has not changed is not written again. */
export async function rememberList(
  context: Context,
  server: Server,
  list: ListName,
  items: JsonObject[],
): Promise<void> {
  try {
    const path = cachePath(context.env, server, list)
    const json = JSON.stringify(items)
    const stamp = hash(json)
    if (stampOf(path) === stamp) return utimesSync(path, new Date(), new Date())
    const {digest, maskFor} = await import('./digest.js')
    await write(path, stamp, digest(list, items, maskFor(json, context.stderr.secrets)))
  } catch {
    // Tab knows less, and the command is not the worse for it.
  }
}

/** Notes that a fetch has been started, so that the next Tab starts no other. */
export function markPending(path: string): Promise<void> {
  return write(path, PENDING, '')
}

/** How long ago that was. Undefined when the file is no such note. */
export function pendingMs(path: string): number | undefined {
  return stampOf(path) === PENDING ? Date.now() - statSync(path).mtimeMs : undefined
}

/** Undefined when the list is not there, is damaged or has another format. */
export function recallList(path: string, list: ListName): JsonObject[] | undefined {
  try {
    if ((stampOf(path) ?? PENDING) === PENDING) return undefined
    const file = readFileSync(path)
    const start = file.indexOf('\n') + 1
    const end = file.indexOf('\n', start)
    const {details, id} = LISTS[list]
    // Only the item that the line names has its details parsed.
    const detailsOf = (index: number): unknown => JSON.parse(file.toString('utf8', end + 1).split('\n')[index]!)
    return (JSON.parse(file.toString('utf8', start, end)) as string[][]).map(([name, description], index) => {
      const item = {description, [id]: name}
      return details ? Object.defineProperty(item, details, {get: () => detailsOf(index)}) : item
    })
  } catch {
    return undefined
  }
}

/** The files of the same server and list, whichever folder it ran in, the newest first. */
export function inAnyFolder(path: string): string[] {
  const prefix = path.slice(0, path.lastIndexOf('-') + 1)
  return newestFirst(dirname(path), prefix).map((file) => file.path)
}

function hash(text: string): string {
  return crc32(text).toString(16).padStart(8, '0')
}

/** What the file says that it holds. Undefined when it is missing, cut short or of another format. */
function stampOf(path: string): string | undefined {
  const size = statSync(path, {throwIfNoEntry: false})?.size
  if (size === undefined) return undefined
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(LONGEST_HEADER)]
  try {
    readSync(descriptor, start)
  } finally {
    closeSync(descriptor)
  }
  const [header = ''] = start.toString('latin1').split('\n')
  const [format, stamp, bodyBytes] = header.split(' ')
  return format === FORMAT && header.length + 1 + Number(bodyBytes) === size ? stamp : undefined
}

async function write(path: string, stamp: string, body: string): Promise<void> {
  const {default: writeFileAtomic} = await import('write-file-atomic')
  mkdirSync(dirname(path), {mode: 0o700, recursive: true})
  writeFileAtomic.sync(path, `${FORMAT} ${stamp} ${Buffer.byteLength(body)}\n${body}`, {fsync: false, mode: 0o600})
  let bytes = 0
  for (const [index, file] of newestFirst(dirname(path)).entries())
    if ((bytes += file.size) > MOST_BYTES || index >= MOST_FILES) rmSync(file.path, {force: true})
}

function newestFirst(folder: string, prefix = ''): Array<{mtimeMs: number; path: string; size: number}> {
  if (!statSync(folder, {throwIfNoEntry: false})) return []
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => path.startsWith(prefix))
    .flatMap((path) => {
      const stats = statSync(path, {throwIfNoEntry: false})
      return stats ? {mtimeMs: stats.mtimeMs, path, size: stats.size} : []
    })
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
}
