// A legacy server's tasks, for a modern client. A tool runs as a task where the server requires that.
import {RELATED_TASK} from '../../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../../json/values.js'
import {NO_TIMEOUT, type Relay} from '../../mcp/relay.js'
import type {Payload, Question, Reply, Sender} from '../../mcp/relay-messages.js'
import {metaOf, withoutMeta} from '../envelope.js'
import {OpenQuestions} from './open-questions.js'
import {CANCEL_MS, modernTask} from './tasks.js'

export class LegacyTasks {
  readonly #closed = new AbortController()
  /** By task, for those whose `tasks/result` is open. */
  readonly #questions = new Map<unknown, OpenQuestions>()

  constructor(private readonly relay: Relay) {}

  /** A client that takes no tasks gets the result in the end. */
  async callTool(call: Payload, sender: Sender, takesTasks: boolean): Promise<Reply> {
    const {relay} = this
    const tool = await relay.findTool(call.params?.name, sender)
    if (asObject(tool?.execution).taskSupport !== 'required') return relay.request(call, sender)
    const reply = await relay.request({method: call.method, params: {...call.params, task: {}}}, sender)
    const {task, ...rest} = reply.result ?? {}
    if (!isObject(task)) return reply

    const {taskId} = task
    if (takesTasks) {
      this.#watch(taskId, sender.caller)
      return {result: {...rest, ...modernTask(task), resultType: 'task'}}
    }
    sender.signal.addEventListener('abort', () => {
      relay
        .request({method: 'tasks/cancel', params: {taskId}}, {signal: AbortSignal.timeout(CANCEL_MS)})
        .catch(() => {})
    })
    return this.#outcome(taskId, sender)
  }

  close(): void {
    this.#closed.abort()
  }

  /** Returns false unless the question names a task that the client knows. */
  onQuestion(question: Question): boolean {
    const questions = this.#questions.get(asObject(metaOf(question)[RELATED_TASK]).taskId)
    questions?.add(question)
    return questions !== undefined
  }

  /** Undefined for a request that is about no task. */
  request(request: Payload, sender: Sender): Promise<Reply> | undefined {
    if (request.method === 'tasks/get') return this.#get(request, sender)
    if (request.method === 'tasks/update') return this.#update(request.params ?? {}, sender)
    if (request.method === 'tasks/cancel') return this.#cancel(request, sender)
    return undefined
  }

  async #cancel(request: Payload, sender: Sender): Promise<Reply> {
    const reply = await this.relay.request(request, sender)
    // A legacy server refuses to cancel a task that has ended, which is no fault in the modern form.
    return reply.error && (await this.#lookUp(request.params?.taskId, sender)).error ? reply : {result: {}}
  }

  async #get(request: Payload, sender: Sender): Promise<Reply> {
    const reply = await this.relay.request(request, sender)
    if (reply.error) return reply
    const [task, taskId] = [modernTask(reply.result), request.params?.taskId]
    if (task.status === 'cancelled') return {result: task}
    if (task.status === 'completed' || task.status === 'failed') {
      // A result that is a tool's error counts as completed in the modern form.
      const outcome = await this.#outcome(taskId, sender)
      return {result: {...task, ...outcome, status: outcome.error ? 'failed' : 'completed'}}
    }
    const {inputRequests, size} = this.#watch(taskId, sender.caller)
    return {result: {...task, ...(size > 0 ? {inputRequests, status: 'input_required'} : {status: 'working'})}}
  }

  #lookUp(taskId: unknown, sender: Sender): Promise<Reply> {
    return this.relay.request({method: 'tasks/get', params: {taskId}}, sender)
  }

  async #outcome(taskId: unknown, sender: Sender): Promise<Reply> {
    const reply = await this.relay.request({method: 'tasks/result', params: {taskId}}, sender)
    return reply.result ? {result: withoutMeta(reply.result, [RELATED_TASK])} : reply
  }

  async #update({inputResponses, taskId}: JsonObject, sender: Sender): Promise<Reply> {
    const questions = this.#questions.get(taskId)
    questions?.answer(inputResponses)
    const known = questions ? undefined : await this.#lookUp(taskId, sender)
    return known?.error ? known : {result: {}}
  }

  /** A legacy server asks a task's questions while `tasks/result` is open. */
  #watch(taskId: unknown, caller?: object): OpenQuestions {
    if (this.#questions.has(taskId)) return this.#questions.get(taskId)!
    const questions = new OpenQuestions()
    this.#questions.set(taskId, questions)
    const onQuestion = (question: Question): boolean => (questions.add(question), true)
    this.relay
      .request(
        {method: 'tasks/result', params: {taskId}},
        {caller, onQuestion, signal: this.#closed.signal},
        NO_TIMEOUT,
      )
      .catch(() => {})
      .finally(() => {
        this.#questions.delete(taskId)
        questions.abandon()
      })
    return questions
  }
}
