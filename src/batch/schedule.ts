// Runs lines side by side and writes their outcomes in input order, holding only a few at a time.
import {abortable, deferred, type Deferred} from '../waiting.js'
import type {Outcome} from './line-runner.js'
import type {Line} from './lines.js'

export interface Schedule {
  concurrency: number
  failFast: boolean
  run: (line: Line) => Promise<Outcome>
  signal: AbortSignal
  write: (outcomes: Outcome[]) => Promise<void>
}

// How far the fast calls may get ahead of a slow one, or of a slow reader.
const WAITING_PER_WORKER = 32
const GATHER_MS = 5

/** Whatever stops it, the calls that are under way are awaited and written first. */
export async function runInOrder(
  lines: AsyncIterator<Line>,
  {concurrency, failFast, run, signal, write}: Schedule,
): Promise<void> {
  const slots: Array<{outcome?: Outcome}> = []
  const stop = new AbortController()
  let running = 0
  let isWriting = false
  let timer: NodeJS.Timeout | undefined
  let writeFault: Error | undefined
  let changed: Deferred<void> | undefined

  const until = async (holds: () => boolean): Promise<void> => {
    while (!holds()) await (changed = deferred()).promise
  }

  const flush = async (): Promise<void> => {
    clearTimeout(timer)
    timer = undefined
    if (isWriting) return
    isWriting = true
    while (slots[0]?.outcome) {
      const unfinished = slots.findIndex(({outcome}) => !outcome)
      const ready = slots.slice(0, unfinished === -1 ? undefined : unfinished).map(({outcome}) => outcome!)
      await write(ready).catch((error: Error) => stop.abort((writeFault ??= error)))
      slots.splice(0, ready.length)
      changed?.resolve()
    }
    isWriting = false
  }

  // While calls follow each other closely, a write for each would take a fifth of the time. Once none runs, nothing waits.
  const flushSoon = (): void => {
    if (running === 0 || slots.length * 2 >= concurrency * WAITING_PER_WORKER) void flush()
    else timer ??= setTimeout(() => void flush(), GATHER_MS)
  }

  const start = async (line: Line): Promise<void> => {
    const slot: (typeof slots)[number] = {}
    slots.push(slot)
    running++
    slot.outcome = await run(line)
    running--
    if (failFast && !slot.outcome.ok) stop.abort()
    changed?.resolve()
    // After the next call has gone out, so that the server works meanwhile.
    setImmediate(flushSoon)
  }

  try {
    for (;;) {
      await until(() => running < concurrency && slots.length < concurrency * WAITING_PER_WORKER)
      signal.throwIfAborted()
      if (stop.signal.aborted) break
      const next = await abortable(lines.next(), stop.signal)
      if (next.done) break
      void start(next.value)
    }
  } catch (error) {
    if (!stop.signal.aborted) throw error
  } finally {
    await until(() => slots.length === 0)
  }
  if (writeFault) throw writeFault
}
