// `call --detach`: turns the task that a call started into a handle.
import {toCliError, usageError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {stringifyJson} from '../json/exact.js'
import {asObject} from '../json/values.js'
import type {KeptServer} from '../keep-alive/keeping.js'
import type {ToolOutcome} from '../mcp/call-tool.js'
import {taskIn} from '../mcp/request.js'
import type {ConnectionEvent} from '../mcp/requester.js'
import {isReadOnly} from '../mcp/tool-filter.js'
import {type OriginFlags, originOf} from './origin.js'
import {summaryOf} from './show.js'
import {type TaskRecord, TaskStore} from './store.js'
import {DetachedTask, seenNow} from './task.js'
import {watch} from './watch.js'

export class Detaching {
  #isModern = false
  readonly #kept: KeptServer
  #logPosition = 0
  readonly #store: TaskStore

  /** Make it before the first request: it refuses a call whose task could not be followed. */
  constructor(
    private readonly interaction: Interaction,
    kept: KeptServer | undefined,
    private readonly flags: OriginFlags & {json?: boolean; output?: string; save?: string},
  ) {
    if (!kept)
      throw usageError(
        'The server ends with this shell, so no task can outlive it.',
        'Start the shell with --session NAME, or run mcpcli call --detach outside it.',
      )
    this.#kept = kept
    this.#store = new TaskStore(interaction.context.env)
    this.#store.prepare()
    interaction.listeners.add(this.#onEvent)
  }

  /** For an outcome that has a task. */
  async printHandle(outcome: ToolOutcome): Promise<void> {
    const {connection, context} = this.interaction
    const {secrets, stderr, stdout} = context
    const record = this.#recordOf(outcome)
    const handle = await this.#store.add(record).catch((error: unknown) => {
      throw toCliError(error).with({mayHaveRun: true})
    })
    // It outlives this command, and so has nobody to warn.
    const task = new DetachedTask(handle, record, this.#store, {secrets, warn(): void {}})
    if (record.kept) {
      Object.assign(task, {kept: this.#kept, latest: outcome.task}).hold()
      void watch(task, connection, secrets)
    }
    await stdout.line(this.flags.json ? stringifyJson(summaryOf(handle, record)) : handle)
    const {output, save} = this.flags
    const places = Object.entries({output, save}).flatMap(([name, path]) => (path ? [`--${name}`, path] : []))
    stderr.line(stderr.paint.dim(`The task has started. For its result: ${task.waitCommand(...places)}`))
    await this.#store.clearOld()
  }

  /** A task's first question may come right behind the reply that creates it, before the call has returned. */
  readonly #onEvent = (event: ConnectionEvent): void => {
    if (event.type !== 'traffic' || event.method !== 'tools/call') return
    const {connection} = this.interaction
    if (event.direction === 'sent') {
      this.#isModern = connection.current?.isModern === true
      this.#logPosition = connection.output.position
    }
    const task = taskIn(asObject(asObject(event.message).result), true)
    if (task) connection.taskQuestions.of(task.taskId)
  }

  #recordOf({task = {}, tool}: ToolOutcome): TaskRecord {
    const {context, server} = this.interaction
    const origin = originOf(context, server, this.flags)
    const seen = seenNow(task, context)
    // A legacy task belongs to its HTTP session, and credentials that were typed live only in the connection.
    const needsConnection = !this.#isModern || !origin.isReachable
    return {
      taskId: task.taskId,
      tool: {name: tool.name, isReadOnly: isReadOnly(tool.definition), outputSchema: tool.outputSchema},
      origin,
      kept: needsConnection ? {id: this.#kept.id, logPosition: this.#logPosition} : undefined,
      startedAt: seen.seenAt,
      ...seen,
    }
  }
}
