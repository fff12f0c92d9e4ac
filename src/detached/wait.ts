// `tasks wait`: follows a task to its end. However the wait ends, the task goes on and its questions stay open.
import {CliError, hasCode, isInterrupt, toCliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {Call, type CallOptions} from '../mcp/call.js'
import type {Connection} from '../mcp/connection.js'
import type {ElicitHandler} from '../mcp/requester.js'
import {fieldNames} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import type {DetachedTask} from './task.js'

/** Resolves to the error to report beside the result, if a question was declined as possibly another caller's. */
export async function waitFor(
  task: DetachedTask,
  connection: Connection,
  options: CallOptions,
): Promise<CliError | undefined> {
  const questions = connection.taskQuestions.of(task.record.taskId)
  const stop = new AbortController()
  const signal = AbortSignal.any([options.signal, stop.signal])
  const onElicit: ElicitHandler = (params, withdrawn) => questions.hold(params, withdrawn)
  const call = new Call(connection, {...options, onElicit, signal})
  const ask: ElicitHandler = async (params, closed) => {
    const resume = call.pauseTimeout()
    try {
      return await options.onElicit?.(params, closed)
    } finally {
      resume()
    }
  }

  try {
    await call.withTimeout('the task', async () => {
      try {
        await task.refresh(call)
        if (task.record.ending) return
        questions.answerWith(ask, signal).then(
          (question) => stop.abort(unanswered(task, question)),
          (error: unknown) => stop.abort(error),
        )
        await task.follow(call)
      } finally {
        // Closes a prompt, and a `tasks/result` that would stay open on a kept connection.
        stop.abort()
      }
    })
    return call.declined
  } catch (thrown) {
    const error = toCliError(thrown)
    if (!isInterrupt(error) && !hasCode(error, 'TIMEOUT')) throw error
    throw error.withHint(`The task is not cancelled. To go on waiting: ${task.waitCommand()}`)
  }
}

function unanswered(task: DetachedTask, {mode, requestedSchema}: JsonObject): CliError {
  const shape = Shape.of(requestedSchema)
  const names = shape.required.length > 0 ? shape.required : fieldNames(shape).slice(0, 1)
  const flags = names.length > 0 ? names.flatMap((name) => ['--answer', `${name}=VALUE`]) : ['--accept-defaults']
  const hint =
    mode === 'url'
      ? `Pass --decline, or run this at a terminal: ${task.waitCommand()}`
      : `Pass --decline, or answer it: ${task.waitCommand(...flags)}`
  return new CliError('UNANSWERED', 'The task has a question, and waits for the answer.', hint)
}
