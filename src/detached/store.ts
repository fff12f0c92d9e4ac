// The files behind handles: HANDLE.json for each task, and HANDLE.result.json once its result has been fetched.
import {randomBytes} from 'node:crypto'
import {accessSync, constants, readdirSync, readFileSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {attempt, CliError, type ErrorCode, EXIT_STATUS, systemReason} from '../errors.js'
import {stateFolder} from '../files/folders.js'
import {makeFolders} from '../files/make-folders.js'
import {readTextSync} from '../files/read.js'
import {isFile, isFolder, statsOf} from '../files/stats.js'
import {DamagedStore, refuseNewer, updateFile} from '../files/store.js'
import {stringifyJson} from '../json/exact.js'
import {parseJson} from '../json/parse.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'

/** Where a task runs, with no credential. */
export interface Origin {
  /** A hash of a hosted server's URL, by which it is recognised. */
  address?: string
  /** The config that the caller named. */
  config?: string
  /** The file that has the server's entry. */
  entryFile?: string
  /** The caller's working folder, from which an editor's entry is found. */
  folder: string
  /** A flag changed the entry. */
  isAltered: boolean
  /** A new connection can be made from what is stored here. */
  isReachable: boolean
  /** For `--server`, with secrets masked. */
  name: string
  protocol?: string
  roots?: string[]
  transport?: string
}

/** How a task ended. With no `error`, it has a result. */
export interface Ending {
  error?: {code: ErrorCode; details?: string; hint: string; message: string; rpcCode?: number}
  /** What the server wrote during a task whose result is an error. */
  serverLog?: string
}

export interface TaskRecord {
  ending?: Ending
  /** The kept server that is held for it, and the place in that server's log where it began. */
  kept?: {id: string; logPosition: number}
  origin: Origin
  /** When the server gave `status`. */
  seenAt: string
  startedAt: string
  /** One of MCP's, or `lost`. */
  status: string
  statusMessage?: string
  taskId: unknown
  tool: {isReadOnly: boolean; name: string; outputSchema?: JsonObject}
}

const VERSION = 1
const HANDLE = /^task-[\da-f]{8}$/
const DAY_MS = 86_400_000
// The file of a task on a kept server is written as long as that runs. A hosted task may run on with nobody watching.
const KEPT_MS = {unwatched: 30 * DAY_MS, usual: 7 * DAY_MS}

export class TaskStore {
  readonly folder: string

  constructor(env: Environment) {
    this.folder = join(stateFolder(env), 'tasks')
  }

  /** Resolves to the new handle. */
  async add(record: TaskRecord): Promise<string> {
    for (;;) {
      const handle = `task-${randomBytes(4).toString('hex')}`
      if (isFile(this.#path(handle))) continue
      await updateFile(this.#path(handle), () => textOf(record))
      return handle
    }
  }

  /** Removes the tasks that nobody has seen for long. A file that cannot be read stays, as a newer release's may. */
  async clearOld(): Promise<void> {
    for (const handle of this.handles()) {
      const ageMs = Date.now() - (statsOf(this.#path(handle))?.mtimeMs ?? Infinity)
      if (ageMs < KEPT_MS.usual) continue
      try {
        const {ending, origin} = this.read(handle) ?? {}
        if (!ending && origin?.isReachable && ageMs < KEPT_MS.unwatched) continue
        for (const path of [this.#resultPath(handle), this.#path(handle)]) await rm(path, {force: true})
      } catch {
        // Clearing is no reason to fail the command that does it in passing.
      }
    }
  }

  handles(): string[] {
    const names = isFolder(this.folder) ? readdirSync(this.folder) : []
    return names
      .flatMap((name) => (name.endsWith('.json') ? name.slice(0, -5) : []))
      .filter((name) => HANDLE.test(name))
  }

  /** Call it before a task is asked for, so that none starts whose handle cannot be stored. */
  prepare(): void {
    try {
      makeFolders(this.folder)
      accessSync(this.folder, constants.W_OK)
    } catch (cause) {
      const message = `Cannot store a task’s handle in ${this.folder}: ${systemReason(cause)}.`
      const hint = 'Point XDG_STATE_HOME at a folder that you can write, or call without --detach.'
      throw new CliError('WRITE_FAILED', message, hint, {cause})
    }
  }

  /** Undefined when no task has this handle. */
  read(handle: string): TaskRecord | undefined {
    const path = this.#path(handle)
    return HANDLE.test(handle) && isFile(path) ? parseRecord(readTextSync(path), path) : undefined
  }

  readResult(handle: string): JsonObject {
    const path = this.#resultPath(handle)
    try {
      return asObject(parseJson(readFileSync(path, 'utf8')))
    } catch {
      throw new DamagedStore(path, 'Restore it, if you have a copy. The task’s result was kept nowhere else.')
    }
  }

  /** How a task ended is not changed, except that a result outranks an error. Resolves to the record as it is then. */
  async update(handle: string, change: Partial<TaskRecord>, result?: JsonObject): Promise<TaskRecord | undefined> {
    const path = this.#path(handle)
    let record: TaskRecord | undefined
    await updateFile(path, async (text) => {
      record = text === '' ? undefined : parseRecord(text, path)
      if (!record || (record.ending && !(result && record.ending.error))) return undefined
      if (result) await updateFile(this.#resultPath(handle), () => stringifyJson(result))
      return textOf((record = {...record, ...change}))
    })
    return record
  }

  #path(handle: string): string {
    return join(this.folder, `${handle}.json`)
  }

  #resultPath(handle: string): string {
    return join(this.folder, `${handle}.result.json`)
  }
}

function textOf(record: TaskRecord): string {
  return `${stringifyJson({version: VERSION, ...record}, 2)}\n`
}

/** Not by `readStore`, which would round the large integers of a task's id or of an outputSchema. */
function parseRecord(text: string, path: string): TaskRecord {
  const {version, ...record} = asObject(attempt(() => parseJson(text)))
  refuseNewer(path, version, VERSION)
  const [origin, tool, {error}] = [asObject(record.origin), asObject(record.tool), asObject(record.ending)]
  const texts = [record.status, record.seenAt, record.startedAt, origin.name, origin.folder, tool.name]
  const hasSoundError = error === undefined || (isObject(error) && Object.hasOwn(EXIT_STATUS, String(error.code)))
  if (version !== VERSION || !hasSoundError || texts.some((value) => typeof value !== 'string'))
    throw new DamagedStore(path, 'Repair it, or delete it to forget the task.')
  return record as unknown as TaskRecord
}
