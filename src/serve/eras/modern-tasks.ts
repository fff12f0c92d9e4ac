// A modern server's tasks, for a legacy client. The server decides what is a task, and the client what it expects.
import {randomUUID} from 'node:crypto'

import {roundedValue} from '../../json/exact.js'
import {INTERNAL_ERROR, INVALID_PARAMS, RELATED_TASK} from '../../json/rpc.js'
import {asNumber, asObject, asString, isObject, type JsonObject} from '../../json/values.js'
import {pollPause} from '../../limits.js'
import type {Payload, Reply, Sender} from '../../mcp/relay-messages.js'
import {sleep} from '../../waiting.js'
import type {ClientRequest} from '../client.js'
import {withMeta} from '../envelope.js'
import {errorReply} from '../replies.js'
import {CANCEL_MS, legacyTask} from './tasks.js'

export interface ModernServer {
  /** Puts questions to the client, with `meta` added to each. Resolves to `{inputResponses}`, or to its refusal. */
  answer(inputRequests: JsonObject, request: ClientRequest, meta?: JsonObject): Promise<Reply>
  send(request: Payload, sender: Sender): Promise<Reply>
}

const FINISHED_TTL_MS = 300_000

export class ModernTasks {
  /** Calls that the client wanted as tasks, and that the server answered at once. */
  readonly #finished = new Map<unknown, {outcome: Reply; task: JsonObject}>()

  constructor(private readonly server: ModernServer) {}

  /** Makes of the server's reply to a tool call what the client expects: a task, or the result. */
  async conclude(request: ClientRequest, reply: Reply, expectsTask: boolean): Promise<Reply> {
    if (!reply.result) return reply
    if (reply.result.resultType !== 'task') return expectsTask ? this.#finish(reply.result) : reply
    const {_meta, ...task} = reply.result
    if (expectsTask) return {result: {_meta, task: legacyTask(task)}}

    const {taskId} = task
    const cancel = (): void => {
      const sender = {signal: AbortSignal.timeout(CANCEL_MS)}
      this.server.send({method: 'tasks/cancel', params: {taskId}}, sender).catch(() => {})
    }
    // Nobody else knows of the task, so it ends with the call.
    request.signal.addEventListener('abort', cancel)
    return this.#follow(taskId, request, cancel)
  }

  /** Undefined for a request that is about no task. */
  request(request: ClientRequest): Promise<Reply> | undefined {
    const {method, params} = request
    const taskId = params?.taskId
    const finished = this.#finished.get(taskId)
    if (method === 'tasks/get') return finished ? Promise.resolve({result: finished.task}) : this.#get(request, request)
    if (method === 'tasks/result') return this.#result(taskId, request, finished?.outcome)
    if (method !== 'tasks/cancel') return undefined
    return finished ? Promise.resolve(errorReply(INVALID_PARAMS, 'The task has ended already.')) : this.#cancel(request)
  }

  async #cancel(request: ClientRequest): Promise<Reply> {
    const reply = await this.server.send(request, request)
    if (reply.error) return reply
    // The modern reply is empty, and the task may take a moment to show that it was cancelled.
    const {error, result} = await this.#get({method: 'tasks/get', params: request.params}, request)
    if (error) return {error}
    const hasEnded = result.status === 'completed' || result.status === 'failed'
    return hasEnded
      ? errorReply(INVALID_PARAMS, 'The task has ended already.')
      : {result: {...result, status: 'cancelled'}}
  }

  #finish({resultType: _type, ...result}: JsonObject): Reply {
    const [taskId, now] = [randomUUID(), new Date().toISOString()]
    const status = result.isError === true ? 'failed' : 'completed'
    const task = {createdAt: now, lastUpdatedAt: now, pollInterval: 0, status, taskId, ttl: FINISHED_TTL_MS}
    this.#finished.set(taskId, {outcome: {result}, task})
    setTimeout(() => this.#finished.delete(taskId), FINISHED_TTL_MS).unref()
    return {result: {task}}
  }

  /** Polls to the task's end, and puts its questions to the client. Without `giveUp`, the client knows of the task. */
  async #follow(taskId: unknown, request: ClientRequest, giveUp?: () => void): Promise<Reply> {
    const {server} = this
    const asked = new Set<string>()
    for (;;) {
      const {error, result: task} = await server.send({method: 'tasks/get', params: {taskId}}, request)
      if (error) return {error}
      if (task.status === 'completed') return {result: asObject(task.result)}
      if (task.status === 'failed' && isObject(task.error)) return {error: task.error}
      if (task.status === 'failed' || task.status === 'cancelled') {
        const note = asString(task.statusMessage)
        return errorReply(
          INTERNAL_ERROR,
          `The task ${task.status === 'failed' ? 'failed' : 'was cancelled'}${note ? `: ${note}` : '.'}`,
        )
      }

      const questions = Object.entries(asObject(task.inputRequests)).filter(([key]) => !asked.has(key))
      if (questions.length > 0) {
        for (const [key] of questions) asked.add(key)
        const meta = giveUp ? undefined : {[RELATED_TASK]: {taskId}}
        const answers = await server.answer(Object.fromEntries(questions), request, meta)
        const reply = answers.error
          ? answers
          : await server.send({method: 'tasks/update', params: {taskId, ...answers.result}}, request)
        if (reply.error) return (giveUp?.(), reply)
      }
      await sleep(pollPause(asNumber(roundedValue(task.pollIntervalMs))), request.signal)
    }
  }

  async #get(get: Payload, sender: Sender): Promise<Reply> {
    const reply = await this.server.send(get, sender)
    return reply.result ? {result: legacyTask(reply.result)} : reply
  }

  async #result(taskId: unknown, request: ClientRequest, outcome?: Reply): Promise<Reply> {
    const reply = outcome ?? (await this.#follow(taskId, request))
    return reply.result ? {result: withMeta(reply.result, {[RELATED_TASK]: {taskId}})} : reply
  }
}
