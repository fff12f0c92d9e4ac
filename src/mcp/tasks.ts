// Waits for a tool that runs as a task: in the form of 2025-11-25, or of the 2026 extension.
import {CliError, hasCode, isInterrupt, toCliError} from '../errors.js'
import {asNumber, asObject, asString, type JsonObject} from '../json/values.js'
import {pollPause} from '../limits.js'
import {oneLine} from '../text/escape.js'
import {abortable, settlesWithin, sleep} from '../waiting.js'
import type {Call} from './call.js'
import type {Deadline} from './deadline.js'
import {rpcFailure} from './failures.js'
import {answerInputRequests, sendRequest, withoutResultType} from './request.js'

const CANCEL_MS = 1000

/** Resolves to the tool's result. A task that the caller gives up on is cancelled. */
export async function awaitTask(call: Call, created: JsonObject): Promise<JsonObject> {
  const {taskId} = created
  try {
    return await followTask(call, created)
  } catch (thrown) {
    const error = toCliError(thrown)
    // After a poll that failed, the task may well be running, and its result can still be fetched.
    const isGivenUp = isInterrupt(error) || hasCode(error, 'TIMEOUT', 'UNANSWERED')
    const channel = isGivenUp ? call.connection.current : undefined
    const cancelling = channel?.client.request({method: 'tasks/cancel', params: {taskId}}, {owner: call})
    if (cancelling) await settlesWithin(cancelling, CANCEL_MS)
    const message = `${error.message.replace(/\.$/, '')} (task ${oneLine(String(taskId))}).`
    throw new CliError(error.code, message, error.hint, {...error.facts, unsent: false})
  }
}

/** Resolves to the tool's result, and never cancels. `onStatus` gets the task each time that it is seen. */
export function followTask(call: Call, task: JsonObject, onStatus?: (task: JsonObject) => void): Promise<JsonObject> {
  return call.withTimeout('the task', (deadline) => poll(call, task, deadline, onStatus))
}

export function statusOf(task: JsonObject): string {
  return asString(task.status) ?? 'working'
}

/** Whether its status can change no more. */
export function isOver(task: JsonObject): boolean {
  return ['cancelled', 'completed', 'failed'].includes(statusOf(task))
}

/** How long the server wants to be left alone between polls, if it says. */
export function pollIntervalOf(task: JsonObject): number | undefined {
  const ms = asNumber(task.pollIntervalMs ?? task.pollInterval)
  return ms === undefined ? undefined : pollPause(ms)
}

async function poll(
  call: Call,
  first: JsonObject,
  deadline: Deadline,
  onStatus?: (task: JsonObject) => void,
): Promise<JsonObject> {
  const {isModern} = await call.connect()
  const {taskId} = first
  const send = (method: string, extra?: JsonObject): Promise<JsonObject> =>
    sendRequest(call, method, {taskId, ...extra})
  const answered = new Set<string>()
  let outcome: Promise<JsonObject> | undefined
  let pauseMs = pollPause()

  for (let task = first; ; task = await send('tasks/get')) {
    onStatus?.(task)
    deadline.noteProgress()
    const status = statusOf(task)
    const note = asString(task.statusMessage)
    if (status === 'cancelled') throw taskFailure('was cancelled', note).withHint('A new call starts a new task.')
    if (status === 'completed' || status === 'failed') {
      if (!isModern) return legacyOutcome(outcome ?? send('tasks/result'), status === 'failed' ? note : undefined)
      // The reply that creates a task carries neither a result nor an error.
      if (task === first && (task.result ?? task.error) == null) continue
      if (status === 'completed') return withoutResultType(asObject(task.result))
      throw rpcFailure(asObject(task.error), 'tools/call') ?? taskFailure('failed', note)
    }
    call.options.onProgress?.({message: note ?? `Task ${status.replace('_', ' ')}`})

    if (status === 'input_required' && isModern) {
      const open = Object.entries(asObject(task.inputRequests)).filter(([key]) => !answered.has(key))
      for (const [key] of open) answered.add(key)
      if (open.length > 0)
        await send('tasks/update', {
          inputResponses: await answerInputRequests(call, Object.fromEntries(open), deadline.signal),
        })
    } else if (status === 'input_required') {
      // A legacy server asks its questions while this request is open.
      outcome ??= send('tasks/result')
    }

    pauseMs = pollIntervalOf(task) ?? pauseMs
    if (await pause(call, deadline, pauseMs, outcome)) return outcome!
  }
}

/** Whether the outcome came meanwhile. A wait that the server asked for counts only against a hard timeout. */
async function pause(
  call: Call,
  {signal, timeout}: Deadline,
  ms: number,
  outcome?: Promise<unknown>,
): Promise<boolean> {
  const resume = timeout.isHard ? undefined : call.pauseTimeout()
  const timer = new AbortController()
  try {
    const settled = outcome?.then(
      () => true,
      () => true,
    )
    return await abortable(
      Promise.race([sleep(ms, timer.signal).then(() => false), ...(settled ? [settled] : [])]),
      signal,
    )
  } finally {
    timer.abort()
    resume?.()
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
