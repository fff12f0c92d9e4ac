// `--watch`: notices edits under a server's folder, and has it started again between two lines.
import {once} from 'node:events'
import type {Stats} from 'node:fs'

import {type FSWatcher, watch} from 'chokidar'

import {CliError, systemReason} from '../errors.js'
import {sleep} from '../waiting.js'
import {type Activity, Edits} from './edits.js'
import {isCode, isIgnored, type WatchedPaths} from './watched-paths.js'

// A save, a checkout or a build is many events.
const QUIET_MS = 100
// How long the news of a save takes to arrive. A script sends its next line sooner.
const NOTICE_MS = 25
const MOST_FILES = 20_000

export interface WatchHandlers {
  onError(error: CliError): void
  /** Starts the server again. It never runs beside a line, or beside itself, and must not throw. */
  restart(paths: string[]): Promise<void>
}

export class Watcher {
  /** The files that have changed since the last look, each with its time. */
  readonly #changed = new Map<string, number>()
  readonly #edits = new Edits()
  #files?: FSWatcher
  #isClosed = false
  #timer?: NodeJS.Timeout
  /** Settles when all the queued lines and restarts are over. */
  #turn: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly paths: WatchedPaths,
    private readonly handlers: WatchHandlers,
  ) {}

  async close(): Promise<void> {
    this.#isClosed = true
    this.#stopTimer()
    await Promise.all([this.#files?.close(), this.#turn])
  }

  /** Resolves once every file is being watched. */
  async open(signal: AbortSignal): Promise<void> {
    const {folders, program} = this.paths
    const seen = new Set<string>()
    let isReady = false
    const ignored = (path: string): boolean =>
      isIgnored(path, this.paths) || (!isReady && seen.add(path).size > MOST_FILES)
    this.#files = watch([...folders, program ?? []].flat(), {
      alwaysStat: true,
      // It would hold back the news of a removed file, which `#note` merges with what follows anyway.
      atomic: false,
      followSymlinks: false,
      ignored,
      ignoreInitial: true,
      ignorePermissionErrors: true,
    })
    let failure: unknown
    this.#files.on('error', (error) => {
      if (isReady && !failure) this.handlers.onError(this.#cannotWatch(systemReason(error)))
      failure = error
    })
    for (const event of ['add', 'change', 'unlink'] as const)
      this.#files.on(event, (path: string, stats?: Stats) => this.#note(path, stats))
    await once(this.#files, 'ready', {signal}).catch(() => signal.throwIfAborted())
    if (failure) throw this.#cannotWatch(systemReason(failure))
    if (seen.size > MOST_FILES) throw this.#cannotWatch(`it holds more than ${MOST_FILES} files`)
    isReady = true
  }

  /** Runs work of the server in its turn. An edit that came before it takes effect first. */
  run<T>(activity: Activity, work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      if (activity === 'line') await sleep(NOTICE_MS)
      await this.#restartIfEdited()
      return this.#during(activity, work)
    })
  }

  #cannotWatch(reason: string): CliError {
    const hint = 'Keep the server in a folder of its own, or run the shell without --watch and type restart.'
    return new CliError('LIMIT', `Cannot watch ${this.paths.folders.join(' and ')}: ${reason}.`, hint)
  }

  #during<T>(activity: Activity, work: () => Promise<T>): Promise<T> {
    const end = this.#edits.begin(activity)
    return work().finally(end)
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work)
    this.#turn = result.catch(() => {})
    return result
  }

  #note(path: string, stats?: Stats): void {
    // Data that has gone has no time to judge it by, and is most often a scratch file.
    if (stats || isCode(path, this.paths)) this.#changed.set(path, stats ? Math.floor(stats.ctimeMs) : Date.now())
    else this.#changed.delete(path)
    // Only code puts the restart off, or data that is written all the time would do so for ever.
    if (isCode(path, this.paths)) this.#stopTimer()
    this.#timer ??= setTimeout(() => {
      this.#stopTimer()
      void this.#inTurn(() => this.#restartIfEdited())
    }, QUIET_MS)
  }

  async #restartIfEdited(): Promise<void> {
    const changes = [...this.#changed].map(([path, time]) => ({isCode: isCode(path, this.paths), path, time}))
    this.#changed.clear()
    const edited = changes.filter((change) => this.#edits.isEdit(change)).map(({path}) => path)
    if (edited.length > 0 && !this.#isClosed) await this.#during('start', () => this.handlers.restart(edited))
  }

  #stopTimer(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }
}
