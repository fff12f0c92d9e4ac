// Tells a person's edits from what the server writes itself. No system says who wrote a file, so it goes by when.
export type Activity = 'line' | 'start'

interface Period {
  activity: Activity
  end: number
  start: number
}

export interface FileChange {
  isCode: boolean
  path: string
  /** As `Date.now()`. */
  time: number
}

const KEPT_PERIODS = 1000
// The kernel stamps files by a clock that lags by up to a tick.
const STAMP_LAG_MS = 10
const MOST_IDLE_CHANGES = 3

export class Edits {
  /** For each data file, how often it has changed since the last line. */
  readonly #idleChanges = new Map<string, number>()
  readonly #periods: Period[] = []
  #startCount = 0
  /** For each file of code, the latest start during which it was written. */
  readonly #writtenAtStart = new Map<string, number>()

  /** Returns the function to call when the server has done that. */
  begin(activity: Activity, now = Date.now()): (end?: number) => void {
    const period = {activity, end: Infinity, start: now - STAMP_LAG_MS}
    if (this.#periods.push(period) > KEPT_PERIODS) this.#periods.shift()
    if (activity === 'start') this.#startCount++
    else for (const [path, count] of this.#idleChanges) if (count <= MOST_IDLE_CHANGES) this.#idleChanges.delete(path)
    return (end = Date.now()) => void (period.end = end)
  }

  isEdit({isCode, path, time}: FileChange): boolean {
    const activity = this.#periods.findLast(({end, start}) => start <= time && time <= end)?.activity
    if (!isCode) {
      if (activity) return false
      // One that keeps changing while nobody tries the server out is written on a timer.
      this.#idleChanges.set(path, (this.#idleChanges.get(path) ?? 0) + 1)
      return this.#idleChanges.get(path)! <= MOST_IDLE_CHANGES
    }
    if (activity !== 'start') return true
    // A build step writes the same files at every start.
    const isBuilt = (this.#writtenAtStart.get(path) ?? 0) >= this.#startCount - 1
    this.#writtenAtStart.set(path, this.#startCount)
    return !isBuilt
  }
}
