// Keeps the lists that commands fetch, for Tab and for search. Nothing here fails: a list that cannot be stored or
// read is only missing. A call never reads it.
import {utimesSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import {crc32} from 'node:zlib'

import {attemptAsync} from '../errors.js'
import {newestFirst} from '../files/prune.js'
import type {JsonObject} from '../json/values.js'
import {type ListName, LISTS} from '../mcp/list-kinds.js'
import type {Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {readCacheFile, readHeader, writeCacheFile} from './files.js'
import {keyOf, type Subject} from './key.js'

type Owner = Pick<Context, 'env' | 'secrets'>

export interface CachedList {
  ageMs: number
  /** Unfiltered and in the protocol's form, with only the members that `digest` keeps. */
  items: JsonObject[]
}

/** A fetch that has been started, or that has failed. */
export interface Attempt {
  ageMs: number
  failure?: string
}

const ATTEMPT = '.attempt'

/** `items` is the whole list, unfiltered. One that has not changed is not written again. */
export async function rememberList(owner: Owner, server: Server, list: ListName, items: JsonObject[]): Promise<void> {
  await attemptAsync(async () => {
    const {path} = await keyOf(owner.env, server, list)
    const json = JSON.stringify(items)
    const stamp = crc32(json).toString(16)
    if (readHeader(path)?.stamp === stamp) return utimesSync(path, new Date(), new Date())
    const {digest, maskFor} = await import('./digest.js')
    writeCacheFile(path, stamp, digest(list, items, maskFor(json, owner.secrets)))
  })
}

/** With `isLoose`, a list that was fetched with other variables, other headers or another login will do too. */
export function recallList(
  {env}: Owner,
  server: Server,
  list: ListName,
  {isLoose = false} = {},
): Promise<CachedList | undefined> {
  return attemptAsync(async () => {
    const {path, relatives} = await keyOf(env, server, list)
    const isRelative = (name: string): boolean =>
      !name.endsWith(ATTEMPT) && relatives.some((start) => name.startsWith(basename(start)))
    const [nearest] = isLoose ? newestFirst(dirname(path), isRelative) : []
    const file = readCacheFile(nearest?.path ?? path)
    return file && {ageMs: file.ageMs, items: itemsIn(file.body, list)}
  })
}

/** Lets the next Tab or search know, so that a slow or broken server is not started again and again. */
export async function noteAttempt(owner: Owner, server: Server, subject: Subject, failure = ''): Promise<void> {
  await attemptAsync(async () => {
    const {path} = await keyOf(owner.env, server, subject)
    writeCacheFile(path + ATTEMPT, 'attempt', owner.secrets.mask(failure))
  })
}

export function lastAttempt({env}: Owner, server: Server, subject: Subject): Promise<Attempt | undefined> {
  return attemptAsync(async () => {
    const file = readCacheFile((await keyOf(env, server, subject)).path + ATTEMPT)
    return file && {ageMs: file.ageMs, failure: file.body.toString() || undefined}
  })
}

/** The body is a line with all the items, and then a line of details for each, which is parsed only if it is used. */
function itemsIn(body: Buffer, list: ListName): JsonObject[] {
  const lineEnds = [body.indexOf('\n')]
  const items = JSON.parse(body.toString('utf8', 0, lineEnds[0])) as JsonObject[]
  const detailsOf = (index: number): unknown => {
    while (lineEnds.length < index + 2) lineEnds.push(body.indexOf('\n', lineEnds.at(-1)! + 1))
    return JSON.parse(body.toString('utf8', lineEnds[index], lineEnds[index + 1]))
  }
  const {details} = LISTS[list]
  if (!details) return items
  return items.map((item, index) => Object.defineProperty(item, details, {get: () => detailsOf(index)}))
}
