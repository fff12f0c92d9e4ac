// A recording as a server. It starts nothing, and answers each request as the recorded server did.
import {resolve} from 'node:path'

import {join} from 'shlex'

import {parseUserJson} from '../../json/parse.js'
import {
  INVALID_PARAMS,
  isHandshake,
  LOG_LEVEL_KEY,
  METHOD_NOT_FOUND,
  methodOf,
  SUBSCRIPTION_ID,
  UNSUPPORTED_REVISION,
} from '../../json/rpc.js'
import {asObject, type JsonObject} from '../../json/values.js'
import type {Message, ServerEntry, Transport, TransportContext} from '../../plugin-api.js'
import {oneLine, truncate} from '../../text/escape.js'
import {abortable} from '../../waiting.js'
import {answerIn, canonical, essenceOf} from './replay-compare.js'
import {type Exchange, type Recording, sortLines, type Step} from './replay-exchanges.js'
import {ExchangeIndex, Turns} from './replay-index.js'
import {linesOf, messageIn, readRecording, type Source} from './replay-lines.js'
import {missedAnswer, missedRequest} from './replay-miss.js'
import {ReplayedTasks, withTaskId} from './replay-tasks.js'

// Not METHOD_NOT_FOUND, which a client takes to mean that the server has no prompts, say.
const MISS = INVALID_PARAMS
const CHANGE = /^notifications\/(?:(\w+)\/list_changed|resources\/updated)$/

export default function replay(server: ServerEntry, context: TransportContext): Transport {
  const path = resolve(server.cwd ?? '', server.command ?? '')
  const recording = sortLines(linesOf(readRecording(path, context), path, context))
  const {handshakes, servers} = recording
  if (servers.size > 1) {
    const names = truncate(oneLine([...servers].join(', ')), 300)
    const filter = `select((fromjson? | .server) == ${JSON.stringify([...servers][0])})`
    throw context.error('START_FAILED', `${path} is a recording of several servers: ${names}.`, {
      hint: `Keep the lines of one: ${oneLine(join(['jq', '-Rr', filter, path]))} > one.jsonl`,
    })
  }
  if (!handshakes.legacy && !handshakes.modern)
    throw context.error('START_FAILED', `${path} holds no handshake with a server, so there is nothing to replay.`, {
      hint: 'Record a command that reaches its server, as in: mcpcli list -s demo --record seen.jsonl',
    })
  return new Replay(recording, context)
}

/** A request that is being answered. */
interface Playing {
  id: unknown
  meta: JsonObject
  signal: AbortSignal
  taskId?: unknown
}

class Replay implements Transport {
  onclose?: () => void
  onmessage?: (message: Message, extra?: Message) => void
  readonly #answers = new Map<unknown, (response: JsonObject) => void>()
  #index?: ExchangeIndex
  #isModern = false
  #lastQuestion = 0
  readonly #playing = new Map<unknown, AbortController>()
  /** The filter of each open `subscriptions/listen`. */
  readonly #subscriptions = new Map<unknown, JsonObject>()
  #tasks?: ReplayedTasks
  /** A change is announced once: a client that reads again for each would otherwise never stop. */
  readonly #announced = new WeakSet<Source>()

  constructor(
    private readonly recording: Recording,
    private readonly context: TransportContext,
  ) {}

  close(): Promise<void> {
    for (const playing of this.#playing.values()) playing.abort()
    this.onclose?.()
    return Promise.resolve()
  }

  async send(message: JsonObject): Promise<void> {
    const {id} = message
    const [method, params] = [methodOf(message), asObject(message.params)]
    if (method === undefined) return this.#answers.get(id)?.(message)
    if (method === 'notifications/cancelled') {
      this.#subscriptions.delete(params.requestId)
      this.#playing.get(params.requestId)?.abort()
    }
    if (id === undefined) return

    const stop = new AbortController()
    this.#playing.set(id, stop)
    try {
      await this.#serve(method, params, {id, meta: asObject(params._meta), signal: stop.signal, taskId: params.taskId})
    } catch (error) {
      if (!stop.signal.aborted) throw error
    } finally {
      this.#playing.delete(id)
    }
  }

  start(): Promise<void> {
    return Promise.resolve()
  }

  async #ask({source}: Step, playing: Playing): Promise<JsonObject> {
    const id = `question-${++this.#lastQuestion}`
    const answered = new Promise<JsonObject>((resolve) => this.#answers.set(id, resolve))
    try {
      await this.#deliver({...this.#read(source), id}, playing)
      return answerIn(await abortable(answered, playing.signal))
    } finally {
      this.#answers.delete(id)
      if (playing.signal.aborted)
        this.onmessage?.({jsonrpc: '2.0', method: 'notifications/cancelled', params: {requestId: id}})
    }
  }

  /** Each message comes on a turn of its own, so that the client has dealt with the one before. */
  async #deliver(message: JsonObject, {id, signal, taskId}: Playing, isRelated = true): Promise<void> {
    await new Promise(setImmediate)
    signal.throwIfAborted()
    this.onmessage?.({jsonrpc: '2.0', ...withTaskId(message, taskId)}, isRelated ? {relatedRequestId: id} : undefined)
  }

  /** It speaks the eras that were recorded, and turns the other down as a server would. */
  #greeting(isModern: boolean): JsonObject {
    const {legacy, modern} = this.recording.handshakes
    const source = isModern ? modern : legacy
    if (source) {
      if (!this.#index) this.#isModern = isModern
      return this.#read(source)
    }
    if (isModern) return {error: {code: METHOD_NOT_FOUND, message: 'Method not found'}}
    return {
      error: {code: UNSUPPORTED_REVISION, data: {supported: ['2026-07-28']}, message: 'Unsupported protocol version'},
    }
  }

  async #notify(source: Source, playing: Playing): Promise<void> {
    const message = this.#read(source)
    const params = asObject(message.params)
    const {progressToken, [LOG_LEVEL_KEY]: logLevel} = playing.meta
    const change = CHANGE.exec(String(message.method))
    if (message.method === 'notifications/progress') {
      if (progressToken != null) await this.#deliver({...message, params: {...params, progressToken}}, playing)
    } else if (!change) {
      const isUnasked = message.method === 'notifications/message' && this.#isModern && logLevel == null
      if (!isUnasked) await this.#deliver(message, playing)
    } else if (!this.#announced.has(source)) {
      this.#announced.add(source)
      if (!this.#isModern) return this.#deliver(message, playing, false)
      for (const [id, filter] of this.#subscriptions) {
        const _meta = {...asObject(params._meta), [SUBSCRIPTION_ID]: id}
        if (filter[change[1] ? `${change[1]}ListChanged` : 'resourceSubscriptions'])
          await this.#deliver({...message, params: {...params, _meta}}, playing, false)
      }
    }
  }

  /** Plays what came before the response. Resolves to the exchange that the answers led to, or to why there is none. */
  async #play(first: Turns, playing: Playing): Promise<Exchange | string> {
    for (let turns = first, round = 0; ; round++) {
      const exchange = turns.take()
      const questions = questionsOf(exchange)
      const [previous, question] = [questions[round - 1], questions[round]]
      const {steps} = exchange
      for (const step of steps.slice(previous ? steps.indexOf(previous) + 1 : 0, question && steps.indexOf(question)))
        if (!step.isQuestion) await this.#notify(step.source, playing)
      if (!question) return exchange

      const answer = await this.#ask(question, playing)
      const next = branchOf(turns, round, question, answer)
      if (typeof next === 'string') return next
      turns = next
    }
  }

  #read(source: Source): JsonObject {
    return messageIn(source, (text) => this.context.parse(text))
  }

  #respond({result, ...rest}: JsonObject, playing: Playing): Promise<void> {
    // The response may have been recorded in the other era.
    const lacksType = this.#isModern && result != null && asObject(result).resultType === undefined
    const whole = lacksType ? {cacheScope: 'private', resultType: 'complete', ttlMs: 0, ...result} : result
    return this.#deliver({...rest, id: playing.id, ...(whole !== undefined && {result: whole})}, playing)
  }

  async #serve(method: string, given: JsonObject, playing: Playing): Promise<void> {
    if (isHandshake(method)) return this.#respond(this.#greeting(method !== 'initialize'), playing)
    if (method === 'ping' || method === 'logging/setLevel') return this.#respond({result: {}}, playing)
    if (method === 'subscriptions/listen') {
      const notifications = asObject(given.notifications)
      this.#subscriptions.set(playing.id, notifications)
      const params = {_meta: {[SUBSCRIPTION_ID]: playing.id}, notifications}
      return this.#deliver({method: 'notifications/subscriptions/acknowledged', params}, playing)
    }

    const {exchanges} = this.recording
    const params = essenceOf(given)
    const index = (this.#index ??= new ExchangeIndex(exchanges, this.#isModern))
    const tasks = (this.#tasks ??= new ReplayedTasks(index))
    const turns = tasks.find(method, params)
    const outcome = turns ? await this.#play(turns, playing) : missedRequest(exchanges, method, params)
    if (typeof outcome === 'string') return this.#respond({error: {code: MISS, message: outcome}}, playing)
    index.noteState(outcome, params, turns!.key)
    tasks.notePlayed(outcome, params, turns!)
    await this.#respond(this.#read(outcome.response!), playing)
    for (const source of outcome.after ?? []) await this.#notify(source, playing)
  }
}

/** One that got no answer is left out: nothing in the recording depends on it. */
function questionsOf({steps}: Exchange): Step[] {
  return steps.filter(({answer}) => answer !== undefined)
}

/** The exchanges that got this answer to this question, or else the message of the miss. */
function branchOf({branches, exchanges}: Turns, round: number, question: Step, answer: JsonObject): Turns | string {
  const [asked, answered] = [questionKey(question), canonical(answer)]
  const key = `${asked}\n${answered}`
  if (branches.has(key)) return branches.get(key)!
  const alike = exchanges.flatMap((exchange) => {
    const other = questionsOf(exchange)[round]
    return other && questionKey(other) === asked
      ? {answer: answerIn(messageIn(other.answer!, parseUserJson)), exchange}
      : []
  })
  const fitting = alike.filter((one) => canonical(one.answer) === answered).map(({exchange}) => exchange)
  if (fitting.length === 0)
    return missedAnswer(
      alike.map((one) => one.answer),
      answer,
    )
  branches.set(key, new Turns(key, fitting))
  return branches.get(key)!
}

function questionKey({source}: Step): string {
  const {method, params} = messageIn(source, parseUserJson)
  return canonical([method, {...essenceOf(params), elicitationId: undefined}])
}
