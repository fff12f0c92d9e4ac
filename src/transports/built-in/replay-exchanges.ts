// Sorts the lines of a recording into exchanges: each request, with all that the server sent for it.
import {answeredId, isRepeatable, isResponse, methodOf, PROTOCOL_VERSION_KEY} from '../../json/rpc.js'
import {asArray, asObject, asString, isObject, type JsonObject} from '../../json/values.js'
import type {Line, Source} from './replay-lines.js'

/** A notification, or a question with the answer that it got. */
export interface Step {
  answer?: Source
  isQuestion: boolean
  source: Source
}

export interface Exchange {
  /** The notifications that followed the response. */
  after?: Source[]
  /** The id of the task that its response announced. */
  createdTask?: string
  /** Whether it has questions or a task, whose form differs between the eras. */
  isEraBound?: boolean
  isModern: boolean
  isRefused?: boolean
  method: string
  /** Among the exchanges of the recording. */
  position: number
  /** Undefined for a result that the connection already had. */
  request?: Source
  /** Of a result that asks for input. */
  requestState?: unknown
  /** Undefined if none came. */
  response?: Source
  /** What came before the response. */
  steps: Step[]
  subject: string
}

export interface Recording {
  /** In the order of their requests. */
  exchanges: Exchange[]
  /** The first response that greeted a client, in each era. */
  handshakes: {legacy?: Source; modern?: Source}
  servers: Set<string>
}

const HOUSEKEEPING = /^(?:initialize|logging\/setLevel|ping|server\/discover|subscriptions\/listen)$/
// These mean something only on the connection that they were recorded on.
const NOT_REPLAYED = /^(?:ping|notifications\/(?:cancelled|subscriptions\/acknowledged))$/

/** The tool, prompt, resource or task that a request is about. */
export function subjectOf({name, taskId, uri}: JsonObject): string {
  const subject = name ?? uri ?? taskId
  return typeof subject === 'string' ? subject : ''
}

export function sortLines(lines: Iterable<Line>): Recording {
  const recording: Recording = {exchanges: [], handshakes: {}, servers: new Set()}
  const runs = new Map<string, Run>()
  for (const line of lines) {
    recording.servers.add(line.server)
    if (!runs.has(line.run)) runs.set(line.run, new Run(recording))
    runs.get(line.run)!.add(line)
  }
  return recording
}

class Run {
  readonly #byToken = new Map<unknown, Exchange>()
  #isModern = false
  #lastAnswered?: Exchange
  readonly #open = new Map<unknown, Exchange>()
  readonly #questions = new Map<unknown, Step>()

  constructor(private readonly recording: Recording) {}

  add(line: Line): void {
    const {about, direction, message, source} = line
    const method = methodOf(message)
    if (direction === 'earlier') this.#answer(this.#begin(String(line.method), {}), line)
    else if (direction === 'received' && method !== undefined) this.#addStep(method, line)
    else if (direction === 'received') {
      const id = answeredId({id: message.id ?? about})
      const exchange = this.#open.get(id)
      if (exchange && isResponse(message) && this.#open.delete(id)) this.#answer(exchange, line)
    } else if (method === undefined) {
      const question = this.#questions.get(message.id)
      if (question && this.#questions.delete(message.id)) question.answer = source
    } else if (method === 'notifications/cancelled') this.#open.delete(asObject(message.params).requestId)
    else if (message.id !== undefined || direction === 'refused') this.#addRequest(method, line)
  }

  #addRequest(method: string, {direction, message, source}: Line): void {
    const params = asObject(message.params)
    const {progressToken, [PROTOCOL_VERSION_KEY]: revision} = asObject(params._meta)
    if (direction === 'sent') this.#isModern = revision !== undefined
    const exchange = this.#begin(method, params)
    exchange.request = source
    if (direction === 'refused') return void (exchange.isRefused = true)
    this.#open.set(answeredId(message), exchange)
    if (progressToken != null) this.#byToken.set(answeredId({id: progressToken}), exchange)
  }

  #addStep(method: string, {about, message, source}: Line): void {
    if (NOT_REPLAYED.test(method)) return
    const step: Step = {isQuestion: message.id != null, source}
    const named = this.#open.get(about)
    const exchange =
      method === 'notifications/progress'
        ? this.#byToken.get(answeredId({id: asObject(message.params).progressToken}))
        : named && !HOUSEKEEPING.test(named.method)
          ? named
          : this.#likeliestCause(step)
    if (!exchange) return
    if (exchange.response) return void (step.isQuestion || (exchange.after ??= []).push(source))
    exchange.steps.push(step)
    if (!step.isQuestion) return
    exchange.isEraBound = true
    this.#questions.set(message.id, step)
  }

  #answer(exchange: Exchange, {message, source}: Line): void {
    const {handshakes} = this.recording
    const {requestState, resultType = 'complete', supportedVersions, task, taskId} = asObject(message.result)
    exchange.response = source
    exchange.requestState = requestState
    if (!exchange.method.startsWith('tasks/'))
      exchange.createdTask = asString(resultType === 'task' ? taskId : asObject(task).taskId)
    exchange.isEraBound ||= resultType !== 'complete' || task != null
    if (exchange.method === 'initialize' && isObject(message.result)) handshakes.legacy ??= source
    else if (exchange.method === 'server/discover' && asArray(supportedVersions).length > 0) {
      handshakes.modern ??= source
      this.#isModern = true
    } else if (!HOUSEKEEPING.test(exchange.method)) this.#lastAnswered = exchange
  }

  #begin(method: string, params: JsonObject): Exchange {
    const {exchanges} = this.recording
    const [isEraBound, position] = [method.startsWith('tasks/'), exchanges.length]
    const exchange = {isEraBound, isModern: this.#isModern, method, position, steps: [], subject: subjectOf(params)}
    if (!HOUSEKEEPING.test(method)) exchanges.push(exchange)
    return exchange
  }

  /** On one shared stream nothing says which request a message is about. Calls that run together tend to ask in turn. */
  #likeliestCause({isQuestion}: Step): Exchange | undefined {
    const working = [...this.#open.values()].filter(
      ({method}) => method === 'tasks/result' || !(isRepeatable(method) || HOUSEKEEPING.test(method)),
    )
    if (!isQuestion) return working[0] ?? this.#lastAnswered
    const asked = ({steps}: Exchange): number => steps.filter((step) => step.isQuestion).length
    return working.sort((a, b) => asked(a) - asked(b))[0]
  }
}
