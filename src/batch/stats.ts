// --stats: the rate of a batch's calls, and how long they took.
import {createHistogram} from 'node:perf_hooks'

import {counted} from '../text/count.js'

const PERCENTILES = [50, 90, 95, 99]

const rounded = (value: number): number => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)))

export class Stats {
  #firstSentAt = Infinity
  #lastEndedAt = 0
  /** In nanoseconds. A histogram stays one size however many calls there are. */
  readonly #latencies = createHistogram()

  /** Both times are in milliseconds, on one clock. */
  add(sentAt: number, endedAt: number): void {
    this.#firstSentAt = Math.min(this.#firstSentAt, sentAt)
    this.#lastEndedAt = Math.max(this.#lastEndedAt, endedAt)
    this.#latencies.record(Math.max(1, Math.round((endedAt - sentAt) * 1e6)))
  }

  summary(): string {
    const latencies = this.#latencies
    const {count, max} = latencies
    if (count === 0) return 'No call was made.'
    const seconds = (this.#lastEndedAt - this.#firstSentAt) / 1000
    const marks = PERCENTILES.map((rank) => `p${rank} ${rounded(latencies.percentile(rank) / 1e6)} ms`)
    return [
      `${counted(count, 'call')} in ${rounded(seconds)} s: ${rounded(count / seconds)} calls/s`,
      `Latency: ${marks.join(', ')}, max ${rounded(max / 1e6)} ms`,
    ].join('\n')
  }
}
