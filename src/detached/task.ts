// One detached task: asks its server about it, stores what it learns, and holds a kept server for as long as needed.
import {CliError, hasCode, toCliError} from '../errors.js'
import {INVALID_PARAMS} from '../json/rpc.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import type {KeptServer} from '../keep-alive/keeping.js'
import type {Call} from '../mcp/call.js'
import {sendRequest} from '../mcp/request.js'
import {followTask, isOver, statusOf} from '../mcp/tasks.js'
import {commandLine} from '../text/command-line.js'
import {truncate} from '../text/escape.js'
import type {Secrets} from '../text/secrets.js'
import type {Ending, TaskRecord, TaskStore} from './store.js'

export interface Follower {
  /** Masks what is stored of the server's messages. */
  secrets: Pick<Secrets, 'mask'>
  warn(text: string): void
}

/** How long a server is held after the last sign that its task is being worked on, or that somebody cares. */
const HOLD_SECONDS = 86_400
// A status that has not changed is stored again only after this time, to spare the disk.
const SEEN_MS = 60_000
const LONGEST_NOTE = 1000

/** The status of a task that its server no longer has. */
export const LOST = 'lost'
const NOT_REPEATED = 'The tool was not called again. Check whether it took effect before you repeat the call.'

export class DetachedTask {
  /** Set while it is followed on the kept server that it was started on. */
  kept?: KeptServer
  /** The task as its server last gave it to this object. */
  latest?: JsonObject
  #result?: JsonObject

  constructor(
    readonly handle: string,
    public record: TaskRecord,
    private readonly store: TaskStore,
    private readonly follower: Follower,
  ) {}

  /** Stores the status of `latest` with the result or the error, and only then lets the server go. */
  async end(outcome: CliError | JsonObject, serverLog?: string): Promise<void> {
    const result = outcome instanceof CliError ? undefined : outcome
    const ending = outcome instanceof CliError ? {error: this.#stored(outcome)} : {serverLog}
    this.#result = result
    await this.#save({...this.#seen(), ending}, result)
  }

  /** Polls from `latest` until the task has ended, and stores how. */
  async follow(call: Call): Promise<void> {
    let result: JsonObject
    try {
      const first = {...this.latest, taskId: this.record.taskId}
      result = await followTask(call, first, (task) => (this.latest = task))
    } catch (error) {
      return this.#explain(call, toCliError(error))
    }
    const {kept} = this.record
    const log = result.isError === true && kept && this.kept ? await call.serverLogSince(kept.logPosition) : undefined
    // A legacy server may give the result before a poll has seen the end.
    if (!isOver(this.latest!)) this.latest = {status: 'completed'}
    await this.end(result, log)
  }

  hold(): void {
    if (!this.record.ending) this.kept?.hold(this.handle, HOLD_SECONDS)
  }

  releaseServer(): void {
    this.kept?.hold(this.handle, 0)
  }

  /** Asks for the status. A task that is over has its result fetched, since the server will not keep that for long. */
  async refresh(call: Call, {wasCancelled = false} = {}): Promise<void> {
    try {
      this.latest = await sendRequest(call, 'tasks/get', {taskId: this.record.taskId})
    } catch (thrown) {
      const error = toCliError(thrown)
      if (error.facts.rpcCode !== INVALID_PARAMS) throw error
      // A server may forget a task as soon as it is cancelled.
      if (!wasCancelled) return this.#lose(error)
      this.latest = {status: 'cancelled'}
    }
    await (isOver(this.latest) ? this.follow(call) : this.#note())
  }

  /** Takes over what other commands have stored. False when the handle has been deleted. */
  reread(): boolean {
    const record = this.store.read(this.handle)
    if (record && !this.record.ending) this.record = record
    if (!record || record.ending) this.releaseServer()
    return record !== undefined
  }

  /** The result of a task that has ended. Throws the error that it ended with. */
  result(): JsonObject {
    const {error} = this.record.ending!
    if (error) throw new CliError(error.code, error.message, error.hint, error)
    return this.#result ?? this.store.readResult(this.handle)
  }

  throwIfLost(): void {
    if (this.record.status === LOST && this.record.ending) this.result()
  }

  /** For a hint that can be pasted. */
  waitCommand(...flags: string[]): string {
    return commandLine(['tasks', 'wait', this.handle, ...flags])
  }

  /** Resolves if the error is how the task ended, and throws it if only the asking failed. */
  async #explain(call: Call, error: CliError): Promise<void> {
    const latest = this.latest ?? {}
    const isFromServer = hasCode(error, 'RPC_ERROR', 'TOOL_ERROR')
    if (isFromServer && isOver(latest) && statusOf(latest) !== 'completed') return this.end(error)
    // Another command may have fetched a result that the server gives only once.
    if (isFromServer && this.reread() && this.record.ending) return
    await (isFromServer && !isOver(latest) ? this.refresh(call) : this.#note())
    if (!this.record.ending) throw error
  }

  async #lose({message: details}: CliError): Promise<void> {
    const message = `${this.record.origin.name} no longer knows this task. It may have expired, or belong to another login or session.`
    const lost = new CliError('UNKNOWN_TASK', message, NOT_REPEATED, {details})
    this.latest = {status: LOST}
    if (this.kept) return this.end(lost)
    // On a new connection, the right login may still find it.
    await this.#note()
    throw lost
  }

  async #note(): Promise<void> {
    const {seenAt, status, statusMessage} = this.record
    const seen = this.#seen()
    const isNews = seen.status !== status || seen.statusMessage !== statusMessage
    if (isNews || Date.now() - Date.parse(seenAt) > SEEN_MS) await this.#save(seen)
    else this.record = {...this.record, ...seen}
  }

  /** A full disk must not keep a result from being printed. The server then stays, and still has it. */
  async #save(change: Partial<TaskRecord>, result?: JsonObject): Promise<void> {
    this.record = {...this.record, ...change}
    try {
      this.record = (await this.store.update(this.handle, change, result)) ?? this.record
      if (this.record.ending) this.releaseServer()
    } catch (error) {
      this.follower.warn(toCliError(error).message)
    }
  }

  #seen(): Pick<TaskRecord, 'seenAt' | 'status' | 'statusMessage'> {
    return seenNow(asObject(this.latest), this.follower)
  }

  #stored({code, facts: {details, rpcCode}, hint, message}: CliError): Ending['error'] {
    const {secrets} = this.follower
    return {code, details: details && secrets.mask(details), hint, message: secrets.mask(message), rpcCode}
  }
}

/** What a record keeps of a task's status. */
export function seenNow(
  task: JsonObject,
  {secrets}: Pick<Follower, 'secrets'>,
): Pick<TaskRecord, 'seenAt' | 'status' | 'statusMessage'> {
  const note = asString(task.statusMessage)
  return {
    status: statusOf(task),
    statusMessage: note && truncate(secrets.mask(note), LONGEST_NOTE),
    seenAt: new Date().toISOString(),
  }
}

/** For a task whose kept server has ended, and cannot be reached anew. */
export function serverGone(task: DetachedTask): CliError {
  const {address, name} = task.record.origin
  if (address === undefined)
    return new CliError('CONNECTION_LOST', `The task was lost, because its server has ended (${name}).`, NOT_REPEATED)
  const message = `The kept connection to ${name} has ended, and its credentials were not stored.`
  const hint = `Give them as you did for the call: ${task.waitCommand()} --server URL -H "Name: value"`
  return new CliError('CONNECTION_LOST', message, hint)
}
