// Waits for a tool that runs as a task: in the form of 2025-11-25, or of the 2026 extension.
import {CliError, hasCode, toCliError} from '../errors.js'
import {asNumber, asObject, asString, type JsonObject} from '../json/values.js'
import type {Progress} from '../terminal/progress.js'
import {abortable, settlesWithin} from '../waiting.js'
import type {Deadline} from './deadline.js'
import {rpcFailure} from './failures.js'
import {answerInputRequests} from './input-requests.js'
import {type Session, withoutResultType} from './session.js'

interface Waiting {
  isModern: boolean
  onProgress?: (progress: Progress) => void
}

const POLL_MS = {default: 500, least: 50, most: 5000}
const CANCEL_MS = 1000

export async function awaitTask(session: Session, created: JsonObject, waiting: Waiting): Promise<JsonObject> {
  const {taskId} = created
  try {
    return await session.onTheClock('the task', (deadline) => poll(session, created, deadline, waiting))
  } catch (thrown) {
    const error = toCliError(thrown)
    if (error.code !== 'RPC_ERROR' && error.code !== 'TOOL_ERROR') {
      // Past the session, whose signal has aborted.
      const cancel = session.connection
        .channel()
        .then(({client}) => client.request({method: 'tasks/cancel', params: {taskId}}))
      await settlesWithin(cancel, CANCEL_MS)
    }
    throw error.with({unsent: false})
  }
}

async function poll(
  session: Session,
  created: JsonObject,
  deadline: Deadline,
  {isModern, onProgress}: Waiting,
): Promise<JsonObject> {
  const {taskId} = created
  const send = (method: string, extra?: JsonObject): Promise<JsonObject> =>
    session.request(method, {taskId, ...extra}, {deadline, onProgress})
  const answered = new Set<string>()
  let outcome: Promise<JsonObject> | undefined

  for (let task = created; ; task = await send('tasks/get')) {
    deadline.noteProgress()
    const status = asString(task.status) ?? 'working'
    const note = asString(task.statusMessage)
    if (status === 'cancelled') throw taskFailure('was cancelled', note)
    if (status === 'completed' || status === 'failed') {
      if (!isModern) return legacyOutcome(outcome ?? send('tasks/result'), status === 'failed' ? note : undefined)
      // The reply that creates a task carries neither a result nor an error.
      if (task === created) continue
      if (status === 'completed') return withoutResultType(asObject(task.result))
      throw rpcFailure(asObject(task.error), 'tools/call') ?? taskFailure('failed', note)
    }
    const progress = {message: note ?? `Task ${status.replace('_', ' ')}`}
    if (onProgress) onProgress(progress)
    else if (!session.questions.isAsking) session.progress.update(progress)

    if (status === 'input_required' && isModern) {
      const open = Object.entries(asObject(task.inputRequests)).filter(([key]) => !answered.has(key))
      for (const [key] of open) answered.add(key)
      if (open.length > 0)
        await send('tasks/update', {
          inputResponses: await answerInputRequests(session, Object.fromEntries(open), deadline.signal),
        })
    } else if (status === 'input_required') {
      // A legacy server asks its questions while this request is open.
      outcome ??= send('tasks/result')
    }

    const pauseMs = Math.min(
      POLL_MS.most,
      Math.max(POLL_MS.least, asNumber(task.pollIntervalMs ?? task.pollInterval) ?? POLL_MS.default),
    )
    if (await abortable(settlesWithin(outcome ?? new Promise(() => {}), pauseMs), deadline.signal)) return outcome!
  }
}

/** Many servers keep no result for a task that failed, and then only its status says why. */
async function legacyOutcome(result: Promise<JsonObject>, whyFailed?: string): Promise<JsonObject> {
  try {
    return await result
  } catch (error) {
    if (whyFailed === undefined || !hasCode(error, 'RPC_ERROR')) throw error
    throw taskFailure('failed', whyFailed).with({details: toCliError(error).message})
  }
}

function taskFailure(what: string, note?: string): CliError {
  return new CliError(
    'TOOL_ERROR',
    `The task ${what}${note ? `: ${note}` : '.'}`,
    'Look at the server’s log, with -v for a local one.',
  )
}
