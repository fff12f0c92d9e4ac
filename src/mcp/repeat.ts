// Repeats what is safe to repeat, while the fault is one that may pass.
import {type CliError, findCliError} from '../errors.js'
import {sleep} from '../waiting.js'
import type {Deadline} from './deadline.js'

const FIRST_PAUSE_MS = 200
const LONGEST_PAUSE_MS = 5000
// A server that is down is reported soon. One that says when to come back is given longer.
const MOST_REPEATS = {told: 10, untold: 3}

/** It never waits past the deadline. With `isPatient` it goes on until then, as for a task that is still running. */
export async function repeat<T>(deadline: Deadline, attempt: () => Promise<T>, isPatient = false): Promise<T> {
  for (let repeats = 0; ; repeats++) {
    try {
      return await attempt()
    } catch (error) {
      const {isTransient, retryAfter}: CliError['facts'] = findCliError(error)?.facts ?? {}
      const pauseMs = Math.max((retryAfter ?? 0) * 1000, Math.min(FIRST_PAUSE_MS * 2 ** repeats, LONGEST_PAUSE_MS))
      const most = isPatient ? Infinity : MOST_REPEATS[retryAfter === undefined ? 'untold' : 'told']
      if (!isTransient || repeats >= most || pauseMs >= deadline.leftMs) throw error
      await sleep(pauseMs, deadline.signal)
    }
  }
}
