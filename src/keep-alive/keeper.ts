// The keep-alive process: runs each caller's real command, over servers that stay up in between.
import {once} from 'node:events'
import {rmSync} from 'node:fs'
import {createServer, type Server, type Socket} from 'node:net'
import {dirname} from 'node:path'

import {lock} from 'proper-lockfile'

import type {Host} from '../cli/base-command.js'
import {EXIT_STATUS} from '../errors.js'
import {Context} from '../terminal/context.js'
import {abortable, deferred} from '../waiting.js'
import {tryConnect} from './address.js'
import type {Fingerprint} from './fingerprint.js'
import {Pool} from './pool.js'
import {askAll} from './queries.js'
import {RemoteCaller} from './remote-caller.js'
import {startWatchdog} from './watchdog.js'
import {type FromCaller, type Query, type Run, type ToCaller, Wire} from './wire.js'

/** Finds the command in these words. What it returns runs that command, to its exit status. */
export type CommandFinder = (argv: string[]) => ((host: Host) => Promise<number>) | undefined

type KeeperWire = Wire<FromCaller, ToCaller>

const FIRST_CALLER_MS = 10_000
const LOCKING = {
  realpath: false,
  retries: {factor: 1, minTimeout: 20, retries: 500},
  stale: 2000,
  onCompromised: (): void => {},
}

export class Keeper {
  /** Open sockets, and commands that are still running. */
  #busy = 0
  #hasServed = false
  readonly #idle = deferred()
  readonly #pool: Pool
  readonly #server: Server = createServer((socket) => this.#accept(socket))

  constructor(
    private readonly path: string,
    traits: Fingerprint,
    private readonly findCommand: CommandFinder,
  ) {
    this.#pool = new Pool({
      compareElsewhere: (fingerprint) =>
        askAll<string[]>(dirname(path), {fingerprint, type: 'compare'}, path).catch(() => []),
      onRemove: () => this.#endIfIdle(),
      traits,
    })
  }

  /** Resolves when nothing is kept any more, or at once when another process has the socket. */
  async serve(signal: AbortSignal): Promise<void> {
    if (!(await this.#listen())) return
    startWatchdog()
    const timer = setTimeout(() => {
      this.#hasServed = true
      this.#endIfIdle()
    }, FIRST_CALLER_MS)
    try {
      await abortable(this.#idle.promise, signal)
    } finally {
      clearTimeout(timer)
      this.#server.close()
      await this.#pool.stop()
    }
  }

  #accept(socket: Socket): void {
    const wire: KeeperWire = new Wire(socket)
    void this.#whileBusy(new Promise((resolve) => socket.on('close', resolve)))
    wire.onFrame = (frame): void =>
      void this.#whileBusy(frame.type === 'run' ? this.#run(frame, wire) : this.#answer(frame as Query, wire))
  }

  async #answer(query: Query, wire: KeeperWire): Promise<void> {
    const pool = this.#pool
    const answer =
      query.type === 'stop'
        ? await pool.stop(query.ids)
        : query.type === 'compare'
          ? pool.compare(query.fingerprint)
          : pool.list()
    wire.send({answer, type: 'answer'})
    wire.socket.end()
  }

  #endIfIdle(): void {
    if (!this.#hasServed || this.#busy > 0 || !this.#pool.isEmpty) return
    this.#server.close()
    this.#idle.resolve()
  }

  /** Under a lock, or two processes could each take the other's new socket for a stale one. */
  async #listen(): Promise<boolean> {
    const unlock = await lock(this.path, LOCKING)
    try {
      const other = await tryConnect(this.path)
      other?.destroy()
      if (other) return false
      rmSync(this.path, {force: true})
      await once(this.#server.listen(this.path), 'listening')
      return true
    } finally {
      await unlock().catch(() => {})
    }
  }

  async #run(run: Run, wire: KeeperWire): Promise<void> {
    this.#hasServed = true
    const command = this.findCommand(run.argv)
    wire.send({type: command ? 'accepted' : 'run-it-yourself'})
    if (!command) return

    const caller = new RemoteCaller(run, wire)
    const context = new Context(caller)
    let hasEnded = false
    wire.onFrame = (frame, body): void => {
      if (frame.type !== 'signal') caller.receive(frame, body)
      else if (!context.interrupts.raise(frame.name) && frame.name === 'SIGINT')
        wire.send({status: EXIT_STATUS.INTERRUPTED, type: 'exit'})
    }
    wire.socket.on('close', () => hasEnded || context.interrupts.raise('SIGHUP'))
    try {
      wire.send({status: await command({connections: this.#pool, context}), type: 'exit'})
    } finally {
      hasEnded = true
      wire.socket.end()
    }
  }

  async #whileBusy(work: Promise<unknown>): Promise<void> {
    this.#busy++
    // One caller's failure must not end everybody's servers. Its socket closes, which it reports.
    await work.catch(() => {})
    this.#busy--
    this.#endIfIdle()
  }
}
