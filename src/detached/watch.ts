// Looks after a task on a kept server while no command does. A server drops a result after its time to live, and a
// hosted one drops a silent session, so the keep-alive process polls now and then and fetches the result itself.
import {toCliError} from '../errors.js'
import {asNumber} from '../json/values.js'
import {Call} from '../mcp/call.js'
import type {Connection} from '../mcp/connection.js'
import {pollIntervalOf} from '../mcp/tasks.js'
import type {Secrets} from '../text/secrets.js'
import {sleep} from '../waiting.js'
import {type DetachedTask, LOST, serverGone} from './task.js'

const PAUSE_MS = {first: 2000, least: 200, longest: 30_000}

/** Resolves when the task has ended, or its server has. It never rejects. */
export async function watch(task: DetachedTask, connection: Connection, secrets: Secrets): Promise<void> {
  const {signal} = connection
  const {origin} = task.record
  const requester = {caller: task, maskLog: (text: string): string => secrets.mask(text), serverName: origin.name}
  const stopSharing = connection.secrets.share(secrets)
  for (let isNeeded = true; isNeeded && !signal.aborted;) {
    // A server that is out of reach or a disk that is full may have recovered by the next poll.
    isNeeded = await sleep(pauseOf(task), signal)
      .then(() => look(task, new Call(connection, {requester, signal})))
      .catch(() => true)
  }
  stopSharing()
}

/** Resolves to whether to look again. */
async function look(task: DetachedTask, call: Call): Promise<boolean> {
  if (!task.reread() || task.record.ending) return false
  try {
    await task.refresh(call)
    if (task.record.status === 'working') task.hold()
    return !task.record.ending
  } catch (error) {
    if (!call.connection.failure || call.options.signal.aborted) throw error
    // A hosted server may still have the task, for a new connection.
    if (task.record.origin.address !== undefined) task.releaseServer()
    else {
      const {facts, message} = toCliError(error)
      task.latest = {status: LOST}
      await task.end(serverGone(task).with({details: [message, facts.details].filter(Boolean).join('\n')}))
    }
    return false
  }
}

/** An older task is polled less often, but never so seldom that its result could expire unseen. */
function pauseOf({latest = {}, record}: DetachedTask): number {
  const ageMs = Date.now() - Date.parse(record.startedAt)
  const forAgeMs = Math.min(PAUSE_MS.longest, Math.max(PAUSE_MS.first, ageMs / 10))
  const timeToLiveMs = asNumber(latest.ttlMs ?? latest.ttl) || Infinity
  return Math.max(PAUSE_MS.least, Math.min(forAgeMs, timeToLiveMs / 4), pollIntervalOf(latest) ?? 0)
}
