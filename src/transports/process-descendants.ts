// A server's processes on Windows, which has no groups to signal. They are found by their parents' numbers.
import {type ChildProcess, execFile, spawnSync} from 'node:child_process'

import {systemProgram} from '../files/programs.js'
import {trySignal} from './process-groups.js'

/** A process's parent, and the process. */
type Row = [number, number]

const LISTING = {encoding: 'latin1', timeout: 5000, windowsHide: true} as const

export class WindowsDescendants {
  #hasLooked = false
  readonly #members: Set<number>
  readonly #startedAt = Date.now()

  constructor(private readonly child: ChildProcess) {
    this.#members = new Set([child.pid!])
  }

  async find(): Promise<void> {
    for (const [program, args] of this.#listers()) {
      const output = await new Promise<string>((resolve) => {
        execFile(program, args, LISTING, (_error, stdout) => resolve(stdout)).stdin?.end()
      }).catch(() => '')
      if (this.#learn(output)) return
    }
  }

  /** Forgets those that have ended, since their numbers are soon given to others. */
  isAlive(): boolean {
    for (const pid of this.#members) if (!trySignal(pid, 0)) this.#members.delete(pid)
    return this.#members.size > 0
  }

  /** Every signal ends a process at once here. */
  signal(name: NodeJS.Signals): void {
    // The process is exiting, and can await nothing.
    if (!this.#hasLooked)
      this.#listers().some(([program, args]) => this.#learn(spawnSync(program, args, LISTING).stdout ?? ''))
    for (const pid of this.#members) trySignal(pid, name)
  }

  get #hasExited(): boolean {
    return this.child.exitCode !== null || this.child.signalCode !== null
  }

  /** Whether the output was a list of processes. */
  #learn(output: string): boolean {
    const rows = parseRows(output)
    if (rows.length === 0) return false
    const dead = this.#hasExited && !this.#hasLooked ? this.child.pid : undefined
    if (this.#hasExited) this.#members.delete(this.child.pid!)
    const found = descendantsIn(rows, this.#members, dead)
    this.#members.clear()
    for (const pid of found) this.#members.add(pid)
    this.#hasLooked = true
    return true
  }

  /** Each prints the processes, oldest first. wmic is the quicker, but newer systems lack it. */
  #listers(): Array<[string, string[]]> {
    const since = `[DateTimeOffset]::FromUnixTimeMilliseconds(${this.#startedAt - 1000}).LocalDateTime`
    const script = `Get-CimInstance Win32_Process | Where-Object {$_.ProcessId -eq ${process.pid} -or $_.CreationDate -ge ${since}} | Sort-Object CreationDate | ForEach-Object {'{0} {1}' -f $_.ParentProcessId, $_.ProcessId}`
    const listers: Array<[string, string[]]> = [
      [systemProgram('wbem/wmic.exe', process.env), ['process', 'get', 'ParentProcessId,ProcessId']],
      [
        systemProgram('WindowsPowerShell/v1.0/powershell.exe', process.env),
        ['-NoProfile', '-NonInteractive', '-Command', script],
      ],
    ]
    // A server that has exited has no place in the list to tell its children from older processes, so dates must.
    return this.#hasExited ? listers.reverse() : listers
  }
}

/** The output may be UTF-16, whose zero bytes are dropped. */
export function parseRows(output: string): Row[] {
  const lines = output.replaceAll('\0', '').matchAll(/^(\d+) +(\d+)\s*$/gm)
  return [...lines].map(([, parent, pid]) => [Number(parent), Number(pid)])
}

/**
 * Those of `living` that are listed, with their descendants and those of `dead`. A parent's number stays with its
 * children when it has ended and been given to another, so a process counts only if it is listed after its parent.
 */
export function descendantsIn(rows: Row[], living: Set<number>, dead?: number, own = process.pid): Set<number> {
  const found = new Set<number>()
  let orphansOf: number | undefined
  for (const [parent, pid] of rows) {
    if (living.has(pid) || found.has(parent) || parent === orphansOf) found.add(pid)
    if (pid === own) orphansOf = dead
    else if (pid === dead) orphansOf = undefined
  }
  return found
}
