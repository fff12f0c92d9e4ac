// The keep-alive process: runs each caller's real command, over servers that stay up in between.
import {usageError} from '../errors.js'
import {onLargeText} from '../json/large-texts.js'
import {open} from '../servers/open.js'
import type {ShellResult, User} from '../servers/user.js'
import {Context} from '../terminal/context.js'
import {report} from '../terminal/report.js'
import {abortable, deferred} from '../waiting.js'
import type {Fingerprint} from './fingerprint.js'
import {type Connections, isKept, type Lease} from './keeping.js'
import {Listener} from './listener.js'
import {KEEPER_ENDED, tidyMarks} from './marks.js'
import {Pool} from './pool.js'
import {answersIn, askAll, readAddresses} from './queries.js'
import {RemoteCaller} from './remote-caller.js'
import {shortcutsFor} from './shortcuts.js'
import type {Traits} from './traits.js'
import type {FromCaller, KeeperWire, Run} from './wire.js'

/** Finds the command in these words. What it returns runs that command, to its exit status. */
export type CommandFinder = (
  argv: string[],
) => ((host: {connections: Connections; context: Context}) => Promise<number>) | undefined

const FIRST_CALLER_MS = 10_000

export class Keeper {
  /** Open sockets, and commands that are still running. */
  #busy = 0
  #hasServed = false
  readonly #idle = deferred()
  readonly #listener: Listener
  readonly #pool: Pool

  constructor(
    private readonly folder: string,
    traits: Traits,
    private readonly findCommand: CommandFinder,
  ) {
    this.#listener = new Listener(folder, traits, (wire) => this.#accept(wire))
    this.#pool = new Pool({
      folder,
      makeWayElsewhere: (fingerprint) => this.#makeWayElsewhere(fingerprint),
      onRemove: () => this.#endIfIdle(),
      open,
      socket: this.#listener.address.socket,
      traits,
    })
  }

  /** Resolves when nothing is kept any more, or at once when another process serves the same callers. */
  async serve(signal: AbortSignal): Promise<void> {
    await tidyMarks(this.folder)
    if (!(await this.#listener.listen(signal))) return
    const timer = setTimeout(() => {
      this.#hasServed = true
      this.#endIfIdle()
    }, FIRST_CALLER_MS)
    const stopAnnouncing = onLargeText((length) => this.#listener.announceWork(length))
    try {
      await abortable(this.#idle.promise, signal)
    } finally {
      clearTimeout(timer)
      stopAnnouncing()
      this.#listener.close()
      await this.#pool.stop(undefined, KEEPER_ENDED)
    }
  }

  #accept(wire: KeeperWire): void {
    void this.#whileBusy(new Promise((resolve) => wire.socket.on('close', resolve)))
    wire.onFrame = (frame): void => {
      if (frame.type === 'ping') return wire.send({type: 'pong'})
      const work = frame.type === 'run' ? this.#run(frame, wire) : this.#answer(frame, wire)
      void this.#whileBusy(work.finally(() => wire.socket.end()))
    }
  }

  async #answer(query: FromCaller, wire: KeeperWire): Promise<void> {
    if (query.type === 'stop') await this.#pool.stop(query.ids)
    if (query.type === 'list') wire.send({answer: this.#pool.list(), type: 'answer'})
    if (query.type === 'make-way') wire.send({answer: await this.#pool.makeWay(query.fingerprint), type: 'answer'})
  }

  /** The pool as one command sees it. `leases` collects what that command takes. */
  #connectionsFor(run: Run, leases: Lease[]): Connections {
    return {
      acquire: async (target, context, keeping) => {
        const lease = await this.#pool.acquire(target, context, keeping)
        leases.push(lease)
        const name = run.argv.slice(0, this.findCommand(run.argv.slice(0, 1)) ? 1 : 2)
        if (isKept(keeping)) this.#listener.addShortcuts(shortcutsFor(run, name, keeping.askedBy === 'entry'))
        return lease
      },
      acquireById: (id) => {
        const lease = this.#pool.acquireById(id)
        if (lease) leases.push(lease)
        return lease
      },
    }
  }

  #endIfIdle(): void {
    if (!this.#hasServed || this.#busy > 0 || !this.#pool.isEmpty) return
    this.#listener.close()
    this.#idle.resolve()
  }

  async #makeWayElsewhere(fingerprint: Fingerprint): Promise<string[][]> {
    const others = readAddresses(this.folder).filter(({id}) => id !== this.#listener.address.id)
    return answersIn(await askAll<string[]>(others, {fingerprint, type: 'make-way'}))
  }

  async #run(run: Run, wire: KeeperWire): Promise<void> {
    this.#hasServed = true
    const caller = new RemoteCaller(run, wire)
    const context: Context & User = new Context(caller)
    // This process has no terminal for a vault to ask on.
    if (context.person)
      context.runInShell = (command): Promise<ShellResult> => abortable(caller.runInShell(command), context.signal)
    const exit = (status: number): void => wire.send({status, type: 'exit'})
    let hasEnded = false
    wire.onFrame = (frame, body): void => {
      if (frame.type === 'ping' || frame.type === 'signal') wire.send({type: 'pong'})
      if (frame.type === 'signal') context.interrupts.receive(frame.name, exit)
      else caller.receive(frame, body)
    }
    wire.socket.on('close', () => hasEnded || context.interrupts.receive('SIGHUP', exit))

    const leases: Lease[] = []
    try {
      const command = this.findCommand(run.argv)
      exit(await (command ? command({connections: this.#connectionsFor(run, leases), context}) : refuse(context)))
    } finally {
      hasEnded = true
      // A lease that a command forgot would keep its server for ever.
      await Promise.all(leases.map((lease) => lease.release()))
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

async function refuse(context: Context): Promise<number> {
  const message = 'The keep-alive process is of another version of mcpcli, which does not have this command.'
  const status = await report(usageError(message, 'See what it keeps with: mcpcli sessions list'), context)
  await context.stderr.flush()
  return status
}
