// Runs lines side by side and writes their outcomes in input order, holding only a few at a time.
import {PIECE_LENGTH} from '../json/pieces.js'
import {abortable, deferred, type Deferred} from '../waiting.js'
import type {Outcome} from './line-runner.js'
import type {Line} from './lines.js'

export interface ScheduleOptions {
  concurrency: number
  failFast: boolean
  /** Never rejects. */
  run: (line: Line) => Promise<Outcome>
  signal: AbortSignal
  write: (outcomes: Outcome[]) => Promise<void>
}

// How far the calls may get ahead of a slow one, or of a slow reader.
const WAITING_PER_WORKER = 32
const MOST_WAITING_BYTES = 64_000_000
const GATHER_MS = 5

export class Schedule {
  /** The number of the latest line whose call went out. */
  lastSent?: number
  #changed?: Deferred<void>
  /** What a running call is taken to bring: the size of the largest recent outcome. */
  #expectedBytes = 0
  #isWriting = false
  /** The lines whose calls went out, and whose outcomes a failed write has cost. */
  readonly #lost: number[] = []
  #running = 0
  /** One for each line from its start until it is written, in input order. */
  readonly #slots: Array<{outcome?: Outcome}> = []
  readonly #stop = new AbortController()
  #timer?: NodeJS.Timeout
  #waitingBytes = 0
  #writeFault?: Error

  constructor(private readonly options: ScheduleOptions) {}

  /** The lines whose calls went out and ended, and whose outcomes are not known to be written whole. */
  get unwritten(): number[] {
    return [...this.#lost, ...this.#slots.flatMap(({outcome}) => (outcome?.isSent ? outcome.line : []))]
  }

  /** Whatever stops it, the calls that are under way are awaited and written first. */
  async run(lines: AsyncIterator<Line>): Promise<void> {
    const {signal} = this.options
    const stop = this.#stop.signal
    try {
      for (;;) {
        // The next line is read while the server works, which is once the last call has gone out.
        if (!this.#hasRoom()) await new Promise(setImmediate)
        if (stop.aborted || signal.aborted) break
        const next = await abortable(lines.next(), stop)
        if (next.done) break
        while (!this.#hasRoom()) await this.#change()
        if (stop.aborted || signal.aborted) break
        void this.#start(next.value)
      }
    } catch (error) {
      if (!stop.aborted) throw error
    } finally {
      while (this.#slots.length > 0) await this.#change()
    }
    signal.throwIfAborted()
    if (this.#writeFault) throw this.#writeFault
  }

  #change(): Promise<void> {
    return (this.#changed = deferred()).promise
  }

  readonly #flush = async (): Promise<void> => {
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (this.#isWriting) return
    this.#isWriting = true
    for (let group; (group = this.#nextGroup()).length > 0;) {
      try {
        // After a failed write, a later line would be joined to half of an earlier one.
        if (!this.#writeFault) await this.options.write(group)
      } catch (error) {
        this.#stop.abort((this.#writeFault = error as Error))
      }
      for (const {bytes, isSent, line} of group) {
        this.#waitingBytes -= bytes
        if (this.#writeFault && isSent) this.#lost.push(line)
      }
      this.#slots.splice(0, group.length)
      this.#changed?.resolve()
    }
    this.#isWriting = false
  }

  /** A write costs about a fifth of a fast call, so lines that follow each other closely share one. */
  readonly #flushSoon = (): void => {
    const isHalfFull = this.#slots.length * 2 >= this.options.concurrency * WAITING_PER_WORKER
    if (this.#running === 0 || isHalfFull || this.#waitingBytes >= PIECE_LENGTH) void this.#flush()
    else this.#timer ??= setTimeout(() => void this.#flush(), GATHER_MS)
  }

  #hasRoom(): boolean {
    const {concurrency} = this.options
    const bytes = this.#waitingBytes + (this.#running + 1) * this.#expectedBytes
    const isWithinBounds = this.#slots.length < concurrency * WAITING_PER_WORKER && bytes <= MOST_WAITING_BYTES
    return this.#slots.length === 0 || (this.#running < concurrency && isWithinBounds)
  }

  /** The outcomes for the next write: several small ones, or one large one. */
  #nextGroup(): Outcome[] {
    const group: Outcome[] = []
    let bytes = 0
    for (const {outcome} of this.#slots) {
      if (!outcome || ((bytes += outcome.bytes) > PIECE_LENGTH && group.length > 0)) break
      group.push(outcome)
    }
    return group
  }

  async #start(line: Line): Promise<void> {
    const slot: {outcome?: Outcome} = {}
    this.#slots.push(slot)
    this.#running++
    const {bytes, isSent, ok} = (slot.outcome = await this.options.run(line))
    this.#running--
    this.#waitingBytes += bytes
    this.#expectedBytes = Math.max(bytes, this.#expectedBytes * 0.9)
    if (isSent) this.lastSent = Math.max(this.lastSent ?? 0, line.number)
    if (this.options.failFast && !ok) this.#stop.abort()
    this.#changed?.resolve()
    // After the next call has gone out, so that the server works meanwhile.
    setImmediate(this.#flushSoon)
  }
}
