// Sends `notifications/initialized`, which some servers refuse and then work all the same.
import {type CliError, hasCode} from '../errors.js'
import {sleep} from '../waiting.js'

const PAUSES_MS = [250, 500]
const LONGEST_PAUSE_MS = 5000

/** Rejects only when the server wants a login, or a long wait. */
export async function sendInitialized(send: () => Promise<void>): Promise<void> {
  for (const pauseMs of [...PAUSES_MS, undefined]) {
    try {
      return await send()
    } catch (error) {
      if (!hasCode(error, 'CONNECTION_LOST', 'HTTP_STATUS')) throw error
      const {isTransient, retryAfter = 0} = (error as CliError).facts
      if (retryAfter * 1000 > LONGEST_PAUSE_MS) throw error
      if (!isTransient || pauseMs === undefined) return
      await sleep(Math.max(pauseMs, retryAfter * 1000))
    }
  }
}
