// Ends a server together with everything that it started.
import type {ChildProcess} from 'node:child_process'

import {IS_WINDOWS} from '../environment.js'
import {settlesWithin, sleep} from '../waiting.js'
import {WindowsDescendants} from './process-descendants.js'
import {ProcessGroups} from './process-groups.js'
import {Watchdog} from './watchdog.js'

/** A server's processes, as one kind of system knows them. */
interface Members {
  /** Learns who they are now. */
  find(): Promise<void> | void
  isAlive(): boolean
  signal(name: NodeJS.Signals): void
}

const SAVE_STATE_MS = 2000
const AFTER_TERM_MS = 1000
const POLL_MS = 10

const living = new Map<Members, number>()
let watchdog: Watchdog | undefined

/** The last resort, for a second Ctrl-C or a crash. */
function killAll(): void {
  for (const members of living.keys()) members.signal('SIGKILL')
  void watchdog?.dismiss()
}

function track(members: Members, leader: number): void {
  if (living.size === 0) {
    process.on('exit', killAll)
    if (!IS_WINDOWS) watchdog = new Watchdog()
  }
  living.set(members, leader)
  watchdog?.watch([...living.values()])
}

/** Once the last server has gone, nothing of this module is left in the process. */
async function untrack(members: Members): Promise<void> {
  if (!living.delete(members)) return
  if (living.size > 0) return watchdog?.watch([...living.values()])
  process.off('exit', killAll)
  await watchdog?.dismiss()
}

export class ProcessTree {
  readonly #exited: Promise<unknown>
  readonly #members: Members

  constructor(child: ChildProcess) {
    this.#members = IS_WINDOWS ? new WindowsDescendants(child) : new ProcessGroups(child.pid!)
    this.#exited = new Promise((resolve) => child.once('exit', resolve))
    track(this.#members, child.pid!)
  }

  /** Asks, waits, then TERM, then KILL. Resolves to whether the server left when it was asked. */
  async end(ask: () => void): Promise<boolean> {
    const members = this.#members
    if (!living.has(members)) return true
    // Once the server has left, nothing tells whose its children were.
    await members.find()
    ask()
    const deadline = Date.now() + SAVE_STATE_MS
    const leftInTime = await settlesWithin(this.#exited, SAVE_STATE_MS)
    // A wrapper may leave before the server behind it has saved its state.
    if (!(await this.#emptiesBy(deadline))) {
      await members.find()
      members.signal('SIGTERM')
      if (!(await this.#emptiesBy(Date.now() + AFTER_TERM_MS))) members.signal('SIGKILL')
    }
    await untrack(members)
    return leftInTime
  }

  async #emptiesBy(deadline: number): Promise<boolean> {
    for (; this.#members.isAlive(); await sleep(POLL_MS)) if (Date.now() >= deadline) return false
    return true
  }
}
