// Ends a server together with everything that it started.
import {type ChildProcess, spawnSync} from 'node:child_process'
import {existsSync, readdirSync, readFileSync} from 'node:fs'

import {settlesWithin, sleep} from '../waiting.js'

interface ProcessFacts {
  group: number
  parent: number
  pid: number
  session: number
  state?: string
}

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/loadavg')
const SAVE_STATE_MS = 2000
const AFTER_TERM_MS = 1000
const POLL_MS = 10

const living = new Set<ProcessTree>()
// The last resort, for a second Ctrl-C or a crash.
process.on('exit', () => {
  for (const tree of living) tree.signal('SIGKILL')
})

let follower: ((leaders: number[]) => void) | undefined

/** Tells the listener which servers are running, each time that changes. */
export function followTrees(listener: (leaders: number[]) => void): void {
  follower = listener
}

export class ProcessTree {
  readonly #exited: Promise<unknown>
  /** The server's own process group, and those that its descendants opened. */
  readonly #groups: Set<number>
  readonly #leader: number

  constructor(child: ChildProcess) {
    this.#leader = child.pid!
    this.#groups = new Set([this.#leader])
    this.#exited = new Promise((resolve) => child.once('exit', resolve))
    living.add(this)
    this.#announce()
  }

  /** Asks, waits, then TERM, then KILL. Resolves to whether the server left when it was asked. */
  async end(ask: () => void): Promise<boolean> {
    if (!living.has(this)) return true
    // Once the server has left, nothing tells whose its children were.
    if (HAS_PROC) this.#findMembers()
    ask()
    const deadline = Date.now() + SAVE_STATE_MS
    const leftInTime = await settlesWithin(this.#exited, SAVE_STATE_MS)
    // A wrapper may leave before the server behind it has saved its state.
    if (!(await this.#emptiesBy(deadline))) {
      this.signal('SIGTERM')
      if (!(await this.#emptiesBy(Date.now() + AFTER_TERM_MS))) this.signal('SIGKILL')
    }
    living.delete(this)
    this.#announce()
    return leftInTime
  }

  signal(name: NodeJS.Signals): void {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(this.#leader), '/t', '/f'])
    else if (this.#isAlive()) for (const group of this.#groups) trySignal(-group, name)
  }

  #announce(): void {
    follower?.([...living].map((tree) => tree.#leader))
  }

  async #emptiesBy(deadline: number): Promise<boolean> {
    for (; this.#isAlive(); await sleep(POLL_MS)) if (Date.now() >= deadline) return false
    return true
  }

  /** Also learns the process groups of descendants. Zombies do not count. */
  #findMembers(): Set<number> {
    const members = new Set<number>()
    for (const {group, parent, pid, session, state} of processesSince(this.#leader)) {
      const belongs = session === this.#leader || this.#groups.has(group) || members.has(parent)
      if (!belongs || state === 'Z') continue
      members.add(pid)
      this.#groups.add(group)
    }
    return members
  }

  #isAlive(): boolean {
    if (process.platform === 'win32') return trySignal(this.#leader, 0)
    if (![...this.#groups].some((group) => trySignal(-group, 0))) return false
    return !HAS_PROC || this.#findMembers().size > 0
  }
}

function trySignal(target: number, name: 0 | NodeJS.Signals): boolean {
  try {
    return process.kill(target, name)
  } catch {
    return false
  }
}

/** Parents come before their children. Older processes cannot be descendants, and are not read. */
function* processesSince(first: number): Generator<ProcessFacts> {
  const pids = readdirSync('/proc').map(Number).filter(Boolean)
  // After the numbers have wrapped around, the newest processes have the lowest.
  const latest = Number(readFileSync('/proc/loadavg', 'latin1').split(' ')[4])
  const afterWrapping = latest < first ? pids.filter((pid) => pid <= latest) : []
  for (const pid of [...pids.filter((pid) => pid >= first), ...afterWrapping]) {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'latin1')
      const [state, parent, group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
      yield {group: Number(group), parent: Number(parent), pid, session: Number(session), state}
    } catch {
      // It ended between the listing and the reading.
    }
  }
}
