// The files that mcpcli writes: private to the user, replaced whole, and changed by one process at a time.
import {existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, writeFileSync} from 'node:fs'
import {dirname, resolve} from 'node:path'

import {CliError, findCliError, hasCode, systemReason} from '../errors.js'
import {isObject, type JsonObject} from '../json/values.js'
import {readTextSync} from './read.js'

type Change<T> = (current: T) => Promise<T | undefined> | T | undefined

// About a minute, which outlasts the lock of a process that was killed.
const LOCK_RETRIES = {factor: 1.3, maxTimeout: 100, minTimeout: 10, randomize: true, retries: 600}
const MOST_LINKS = 40

/** `change` gets the text, which is empty for a missing file, and returns the new text or undefined to leave it. */
export async function updateFile(path: string, change: Change<string>): Promise<void> {
  const [{lock}, {default: writeAtomically}] = await Promise.all([
    import('proper-lockfile'),
    import('write-file-atomic'),
  ])
  const writing = async <T>(work: () => Promise<T> | T): Promise<T> => {
    try {
      return await work()
    } catch (error) {
      throw findCliError(error) ?? writeFailure(path, error)
    }
  }

  let lostLock: Error | undefined
  const target = await writing(() => followLinks(path))
  const unlock = await writing(() => {
    mkdirSync(dirname(target), {mode: 0o700, recursive: true})
    return lock(target, {onCompromised: (error) => (lostLock = error), realpath: false, retries: LOCK_RETRIES})
  })
  try {
    const text = await change(existsSync(target) ? readTextSync(path) : '')
    if (text === undefined) return
    if (lostLock) throw writeFailure(path, lostLock)
    // The library's own write ignores a short count, and on a full disk would put half a file in place.
    const tmpfileCreated = (temporary: string): void => writeFileSync(temporary, text)
    await writing(() => writeAtomically(target, '', {mode: 0o600, tmpfileCreated}))
  } finally {
    await unlock().catch(() => {})
  }
}

/** A JSON file of ours, without its `version`. A missing one is empty; a damaged or newer one is an error. */
export function readStore(path: string, version: number): JsonObject {
  return parseStore(existsSync(path) ? readTextSync(path) : '', path, version)
}

/** `updateFile` for a JSON file of ours. One that is damaged or newer is never overwritten. */
export function updateStore(path: string, version: number, change: Change<JsonObject>): Promise<void> {
  return updateFile(path, async (text) => {
    const content = await change(parseStore(text, path, version))
    return content && `${JSON.stringify({version, ...content}, undefined, 2)}\n`
  })
}

export function refuseNewer(path: string, found: unknown, version: number): void {
  if (typeof found === 'number' && found > version)
    throw new CliError('CONFIG', `${path} has version ${found}, from a newer mcpcli.`, 'Update mcpcli.')
}

function parseStore(text: string, path: string, version: number): JsonObject {
  if (text === '') return {}
  let parsed: unknown
  try {
    parsed = JSON.parse(text)
  } catch {
    // The parser's message would quote the file, which may hold a token.
  }
  if (!isObject(parsed) || typeof parsed.version !== 'number')
    throw new CliError('CONFIG', `${path} is damaged.`, 'Repair it, or delete it to start afresh.')
  const {version: found, ...content} = parsed
  refuseNewer(path, found, version)
  return content
}

/** Where a write must go for a link to stay one, even if nothing is there yet. */
function followLinks(path: string): string {
  let target = path
  for (let count = 0; lstatSync(target, {throwIfNoEntry: false})?.isSymbolicLink(); count++) {
    if (count === MOST_LINKS) throw new Error('its links form a loop')
    target = resolve(realpathSync(dirname(target)), readlinkSync(target))
  }
  return target
}

function writeFailure(path: string, cause: unknown): CliError {
  const hint = hasCode(cause, 'ELOCKED', 'ECOMPROMISED')
    ? 'Another mcpcli is changing it. Try again.'
    : 'It is unchanged. Check the permissions of its folder, and the free space.'
  return new CliError('WRITE_FAILED', `Cannot write ${path}: ${systemReason(cause)}.`, hint, {cause})
}
