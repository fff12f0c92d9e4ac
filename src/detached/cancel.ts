// `tasks cancel`: asks the server to stop a task, and finds out whether it did.
import {hasCode, toCliError} from '../errors.js'
import type {Call} from '../mcp/call.js'
import {sendRequest} from '../mcp/request.js'
import {isOver} from '../mcp/tasks.js'
import {sleep} from '../waiting.js'
import type {DetachedTask} from './task.js'

// Under 2026-07-28 the reply only acknowledges the request, and the status follows later, or never.
const CONFIRMING_PAUSES_MS = [0, 200, 800]

/** Resolves to false if the server took the request, and has not said that the task has stopped. */
export async function cancel(task: DetachedTask, call: Call): Promise<boolean> {
  const hasEnded = async (): Promise<boolean> => {
    await task.refresh(call)
    return task.record.ending !== undefined
  }
  // A result that is ready must not be lost with its server.
  if (await hasEnded()) return true
  try {
    task.latest = await sendRequest(call, 'tasks/cancel', {taskId: task.record.taskId})
  } catch (error) {
    if (!hasCode(error, 'RPC_ERROR')) throw error
    if (await hasEnded()) return true
    const stop = task.kept && !call.connection.endpoint.isRemote && `mcpcli sessions stop ${task.kept.id}`
    const next = stop ? `To end its server, with all that it runs: ${stop}` : `For its result: ${task.waitCommand()}`
    throw toCliError(error).withHint(`The task goes on. ${next}`)
  }

  if (isOver(task.latest)) await task.follow(call)
  for (const ms of CONFIRMING_PAUSES_MS) {
    if (task.record.ending) break
    await sleep(ms, call.options.signal)
    await task.refresh(call, {wasCancelled: true})
  }
  if (task.record.ending) return true
  // Nobody wants its result, so no server is held for it.
  if (task.kept) {
    task.latest = {status: 'cancelled'}
    await task.follow(call)
  }
  return false
}
