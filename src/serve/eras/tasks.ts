// A task in the form of 2025-11-25, and in that of the extension that replaced it.
import {TASKS_EXTENSION} from '../../json/rpc.js'
import {asObject, type JsonObject} from '../../json/values.js'

/** How long the server has to answer the cancellation of a task that the bridge was waiting for. */
export const CANCEL_MS = 5000

export function hasTasksExtension(capabilities: unknown): boolean {
  return asObject(asObject(capabilities).extensions)[TASKS_EXTENSION] != null
}

/** The task less its outcome and its questions, which the older form hands over elsewhere. */
export function legacyTask(task: JsonObject): JsonObject {
  const {error: _error, inputRequests: _asked, result: _result, resultType: _type, ...rest} = task
  const {pollIntervalMs: pollInterval, ttlMs: ttl = null, ...same} = rest
  return {...same, pollInterval, ttl}
}

export function modernTask({pollInterval: pollIntervalMs, ttl: ttlMs = null, ...same}: JsonObject): JsonObject {
  return {...same, pollIntervalMs, ttlMs}
}
