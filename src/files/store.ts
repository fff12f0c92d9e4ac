// The files that mcpcli writes: private to the user, replaced whole, and changed by one process at a time.
import fs from 'node:fs'
import {dirname, resolve} from 'node:path'

import {attempt, CliError, findCliError, hasCode, systemReason} from '../errors.js'
import {isObject, type JsonObject} from '../json/values.js'
import {sleep} from '../waiting.js'
import {makeFolders} from './make-folders.js'
import {readTextSync} from './read.js'

/**
 * Returns the new content, or undefined to leave the file as it is. Before a step that cannot be repeated, it calls
 * `reserve`, which fails unless the disk has room for the outcome.
 */
export type Change<T> = (current: T, reserve: () => void) => Promise<T | undefined> | T | undefined

export interface UpdateOptions {
  /** Ends the wait for the lock. A change that has begun is finished. */
  signal?: AbortSignal
}

const MOST_LINKS = 40
const RESERVED_BYTES = 64 * 1024
const RENAME_PAUSE_MS = 50
const RENAME_WAIT_MS = {reserved: 60_000, usual: 3000}

export class DamagedStore extends CliError {
  constructor(path: string, hint = 'Repair it, or delete it to start afresh.') {
    super('CONFIG', `${path} is damaged.`, hint)
  }
}

/** `change` gets the text, which is empty for a missing file. */
export async function updateFile(path: string, change: Change<string>, {signal}: UpdateOptions = {}): Promise<void> {
  const [{lockFile}, {randomBytes}] = await Promise.all([import('./lock.js'), import('node:crypto')])
  const fail = (error: unknown): never => {
    throw findCliError(error) ?? writeFailure(path, error)
  }
  const writing = <T>(work: () => T): T => {
    try {
      return work()
    } catch (error) {
      return fail(error)
    }
  }

  const target = writing(() => followLinks(path))
  writing(() => makeFolders(dirname(target)))
  const lock = await lockFile(target, signal).catch(fail)
  try {
    const current = fs.existsSync(target) ? readTextSync(path) : ''
    let waitMs = RENAME_WAIT_MS.usual
    const text = await change(current, () => {
      // Random, since a disk that compresses would set no room aside for zeros.
      writing(() => overwrite(lock.draft, randomBytes(Buffer.byteLength(current) + RESERVED_BYTES)))
      waitMs = RENAME_WAIT_MS.reserved
    })
    if (text !== undefined) await replace(target, lock.draft, Buffer.from(text), waitMs).catch(fail)
  } finally {
    lock.release()
  }
}

/** A JSON file of ours, without its `version`. A missing one is empty; a damaged or newer one is an error. */
export function readStore(path: string, version: number): JsonObject {
  try {
    return parseStore(fs.existsSync(path) ? readTextSync(path) : '', path, version)
  } catch (error) {
    // With no system error as its cause, the file was read and is not text.
    throw hasCode(error, 'BAD_INPUT') && !(error as Error).cause ? new DamagedStore(path) : error
  }
}

/** `updateFile` for a JSON file of ours. One that is damaged or newer is never overwritten. */
export function updateStore(
  path: string,
  version: number,
  change: Change<JsonObject>,
  options?: UpdateOptions,
): Promise<void> {
  const changeText: Change<string> = async (text, reserve) => {
    const content = await change(parseStore(text, path, version), reserve)
    return content && `${JSON.stringify({version, ...content}, undefined, 2)}\n`
  }
  return updateFile(path, changeText, options)
}

export function refuseNewer(path: string, found: unknown, version: number): void {
  if (typeof found === 'number' && found > version)
    throw new CliError('CONFIG', `${path} has version ${found}, from a newer mcpcli.`, 'Update mcpcli.')
}

function parseStore(text: string, path: string, version: number): JsonObject {
  if (text === '') return {}
  // The parser's message would quote the file, which may hold a token.
  const parsed = attempt((): unknown => JSON.parse(text))
  if (!isObject(parsed) || typeof parsed.version !== 'number') throw new DamagedStore(path)
  const {version: found, ...content} = parsed
  refuseNewer(path, found, version)
  return content
}

/** Where a write must go for a link to stay one, even if nothing is there yet. */
function followLinks(path: string): string {
  let target = path
  for (let count = 0; fs.lstatSync(target, {throwIfNoEntry: false})?.isSymbolicLink(); count++) {
    if (count === MOST_LINKS) throw new Error('its links form a loop')
    target = resolve(fs.realpathSync(dirname(target)), fs.readlinkSync(target))
  }
  return target
}

async function replace(target: string, draft: string, bytes: Buffer, waitMs: number): Promise<void> {
  try {
    overwrite(draft, bytes)
  } catch (error) {
    // A copy-on-write disk needs new room even to overwrite, so the reserved room is given back first.
    if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error
    fs.truncateSync(draft)
    overwrite(draft, bytes)
  }
  // Under sudo, the file stays its owner's.
  const owner = process.getuid?.() === 0 && fs.statSync(target, {throwIfNoEntry: false})
  if (owner) await fs.promises.chown(draft, owner.uid, owner.gid).catch(() => {})

  for (let waited = 0; ; waited += RENAME_PAUSE_MS) {
    try {
      return fs.renameSync(draft, target)
    } catch (error) {
      // Windows refuses while a virus scanner, an indexer or a reader has either file open.
      if (waited >= waitMs || !hasCode(error, 'EACCES', 'EBUSY', 'EPERM')) throw error
      await sleep(RENAME_PAUSE_MS)
    }
  }
}

/** Writes into the room that the file has, and never creates it. */
function overwrite(path: string, bytes: Buffer): void {
  const file = fs.openSync(path, 'r+')
  try {
    fs.writeFileSync(file, bytes)
    fs.ftruncateSync(file, bytes.length)
    fs.fsyncSync(file)
  } finally {
    fs.closeSync(file)
  }
}

function writeFailure(path: string, cause: unknown): CliError {
  const hint = 'It is unchanged. Check the permissions of its folder, and the free space.'
  return new CliError('WRITE_FAILED', `Cannot write ${path}: ${systemReason(cause)}.`, hint, {cause})
}
