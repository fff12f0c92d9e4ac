// Where keep-alive processes are found. A caller sends one its whole environment, so the folder is the user's alone.
import {lstatSync, readdirSync, readFileSync} from 'node:fs'
import {join, resolve} from 'node:path'

import {type Environment, IS_WINDOWS} from '../environment.js'
import {attempt, CliError, systemReason} from '../errors.js'
import {homeFolder} from '../files/folders.js'
import {makeFolders} from '../files/make-folders.js'
import {replaceFile} from '../files/replace.js'
import {statsOf} from '../files/stats.js'
import {shortHash} from './hash.js'

/** What a keep-alive process writes into the folder. Any build may read it, so members are only ever added. */
export interface Address {
  /** Until this time it may be too busy with a large message to answer. */
  busyUntil?: number
  id: string
  /** What a caller must say first. */
  password: string
  /** Of the file that holds this. */
  path: string
  pid: number
  /** What the process answers. On Windows, any user can take the name of a pipe whose owner has died. */
  proof: string
  /** See shortcuts.ts. */
  shortcuts: string[]
  socket: string
}

// The system allows about 104 bytes for a socket's path.
const LONGEST_FOLDER = 80
const ADDRESS_SUFFIX = '.keeper'
const OTHER_FOLDER = `Point ${IS_WINDOWS ? 'LOCALAPPDATA' : 'XDG_RUNTIME_DIR'} at a folder of your own.`

export function runtimeFolder(env: Environment): string {
  if (IS_WINDOWS) return resolve(env.LOCALAPPDATA || join(homeFolder(env), 'AppData', 'Local'), 'mcpcli', 'run')
  const name = `mcpcli-${process.getuid!()}`
  const wanted = resolve(env.XDG_RUNTIME_DIR || env.TMPDIR || '/tmp', name)
  return Buffer.byteLength(wanted) <= LONGEST_FOLDER ? wanted : join('/tmp', `${name}-${shortHash(wanted)}`)
}

/** Whether the folder is there, and closed to other users. Windows closes a user's whole profile. */
export function isPrivate(folder: string): boolean {
  const stats = statsOf(folder, lstatSync)
  return !!stats?.isDirectory() && (IS_WINDOWS || (stats.uid === process.getuid!() && (stats.mode & 0o077) === 0))
}

export function makePrivateFolder(folder: string): void {
  try {
    if (!statsOf(folder, lstatSync)) makeFolders(folder)
  } catch (cause) {
    throw new CliError('START_FAILED', `Cannot create ${folder}: ${systemReason(cause)}.`, OTHER_FOLDER)
  }
  const message = `${folder} is not a folder that only you can enter, so no server is kept there.`
  if (!isPrivate(folder)) throw new CliError('START_FAILED', message, OTHER_FOLDER)
}

/** Each process has a socket of its own, so none can remove another's. */
export function socketPath(folder: string, id: string): string {
  return IS_WINDOWS ? `\\\\.\\pipe\\mcpcli-${id}` : join(folder, `${id}.sock`)
}

export function addressPath(folder: string, traits: object): string {
  return join(folder, shortHash(JSON.stringify(traits)) + ADDRESS_SUFFIX)
}

export function addressPaths(folder: string): string[] {
  return pathsIn(folder, (name) => name.endsWith(ADDRESS_SUFFIX))
}

export function pathsIn(folder: string, isWanted: (name: string) => boolean): string[] {
  try {
    const names = isPrivate(folder) ? readdirSync(folder) : []
    return names.filter(isWanted).map((name) => join(folder, name))
  } catch {
    return []
  }
}

/** Undefined when it is gone, which a file in this folder may be at any moment. */
export function readRecord<T>(path: string): T | undefined {
  return attempt(() => JSON.parse(readFileSync(path, 'utf8')) as T)
}

export function writeRecord(path: string, record: object): void {
  replaceFile(path, JSON.stringify(record))
}
