// Runs a batch from the caller's input to the caller's stdout.
import {readChunks} from '../files/read.js'
import type {Context} from '../terminal/context.js'
import {ProgressDisplay} from '../terminal/progress.js'
import type {LineRunner} from './line-runner.js'
import {readLines} from './lines.js'
import {Schedule, type ScheduleOptions} from './schedule.js'
import {nameLines, stopFailure} from './stopping.js'

// After a signal, the results that have come are still worth a short wait for the reader.
const GRACE_MS = 2000
// A second Ctrl-C ends the process at once, so the lines at stake are named early in that wait.
const NOTICE_MS = 100

export async function runBatch(
  context: Context,
  file: string,
  runner: LineRunner,
  options: Pick<ScheduleOptions, 'concurrency' | 'failFast'>,
): Promise<{done: number; failed: number}> {
  const {caller, signal, stderr} = context
  const giveUp = new AbortController()
  const stdout = context.stdout.withSignal(giveUp.signal)
  const isTyped = file === '-' && caller.stdinIsTerminal()
  const progress = stderr.sink.isTerminal && !isTyped ? new ProgressDisplay(stderr) : undefined
  const count = {done: 0, failed: 0}
  const schedule = new Schedule({
    ...options,
    run: (line) => runner.run(line),
    signal,
    async write(outcomes): Promise<void> {
      count.done += outcomes.length
      count.failed += outcomes.filter(({ok}) => !ok).length
      if (stdout.isTerminal) progress?.stop()
      await stdout.lines(outcomes.map(({text}) => text))
      progress?.update({message: `${count.done} done, ${count.failed} failed`})
    },
  })

  const timers: NodeJS.Timeout[] = []
  const announce = (): void => {
    const {unwritten} = schedule
    if (unwritten.length > 0) stderr.line(`Waiting for the reader to take ${nameLines(unwritten)}.`)
  }
  const onInterrupt = (): void => {
    timers.push(setTimeout(announce, NOTICE_MS))
    timers.push(setTimeout(() => giveUp.abort(signal.reason), GRACE_MS))
  }
  signal.addEventListener('abort', onInterrupt)
  try {
    await schedule.run(readLines(readChunks(context, file)))
    return count
  } catch (error) {
    throw stopFailure(error, schedule)
  } finally {
    signal.removeEventListener('abort', onInterrupt)
    for (const timer of timers) clearTimeout(timer)
    progress?.stop()
  }
}
