import {readFileSync} from 'node:fs'

export interface ProcessStat {
  cpuTicks: number
  group: number
  parent: number
  session: number
  /** With the number, it tells a process from a later one that has the same. */
  startTicks: number
  /** `Z` for a zombie. */
  state: string
}

/** What Linux tells of a process. Undefined when it has ended, and on other systems. */
export function processStat(pid: number): ProcessStat | undefined {
  if (process.platform !== 'linux') return undefined
  try {
    const text = readFileSync(`/proc/${pid}/stat`, 'latin1')
    // The program's name comes before these, in brackets, and may hold anything.
    const [state = '', ...fields] = text.slice(text.lastIndexOf(')') + 2).split(' ')
    const at = (index: number): number => Number(fields[index])
    return {cpuTicks: at(10) + at(11), group: at(1), parent: at(0), session: at(2), startTicks: at(18), state}
  } catch {
    return undefined
  }
}
