// A server's processes on Unix: its own process group, and on Linux also those that its descendants opened.
import {existsSync, readdirSync, readFileSync} from 'node:fs'

import {processStat, type ProcessStat} from '../files/process-stat.js'

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/loadavg')

export class ProcessGroups {
  readonly #groups: Set<number>
  readonly #leader: number

  constructor(leader: number) {
    this.#leader = leader
    this.#groups = new Set([leader])
  }

  find(): void {
    if (HAS_PROC) this.#findMembers()
  }

  isAlive(): boolean {
    if (![...this.#groups].some((group) => trySignal(-group, 0))) return false
    return !HAS_PROC || this.#findMembers().size > 0
  }

  signal(name: NodeJS.Signals): void {
    if (this.isAlive()) for (const group of this.#groups) trySignal(-group, name)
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
}

export function trySignal(target: number, name: 0 | NodeJS.Signals): boolean {
  try {
    return process.kill(target, name)
  } catch {
    return false
  }
}

/** Parents come before their children. Older processes cannot be descendants, and are not read. */
function* processesSince(first: number): Generator<ProcessStat & {pid: number}> {
  const pids = readdirSync('/proc').map(Number).filter(Boolean)
  // After the numbers have wrapped around, the newest processes have the lowest.
  const latest = Number(readFileSync('/proc/loadavg', 'latin1').split(' ')[4])
  const afterWrapping = latest < first ? pids.filter((pid) => pid <= latest) : []
  for (const pid of [...pids.filter((pid) => pid >= first), ...afterWrapping]) {
    const stat = processStat(pid)
    if (stat) yield {...stat, pid}
  }
}
