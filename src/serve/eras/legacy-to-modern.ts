// A legacy client and a modern server. The bridge keeps the client's state, and puts it into each request.
import {randomUUID} from 'node:crypto'

import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  LOG_LEVEL_KEY,
  PROTOCOL_VERSION_KEY,
  SUBSCRIPTION_ID,
  TASKS_EXTENSION,
} from '../../json/rpc.js'
import {asArray, asObject, asString, isObject, type JsonObject} from '../../json/values.js'
import {MAX_QUESTION_ROUNDS, STATE_ONLY_PAUSE_MS, tooManyRounds} from '../../limits.js'
import type {Payload, Question, Reply} from '../../mcp/relay-messages.js'
import {listRoots} from '../../mcp/server-requests.js'
import {abortable, deferred, sleep} from '../../waiting.js'
import type {ClientRequest} from '../client.js'
import {CAPABILITIES_KEY, CLIENT_INFO_KEY, LOG_LEVELS, withMeta, withoutMeta} from '../envelope.js'
import {errorReply} from '../replies.js'
import {ModernSubscriptions} from './modern-subscriptions.js'
import {ModernTasks} from './modern-tasks.js'
import {decline, type Ends, type Route} from './route.js'
import {hasTasksExtension} from './tasks.js'

export class LegacyToModern implements Route {
  readonly #envelope: JsonObject
  readonly #hasTasks: boolean
  readonly #subscriptions: ModernSubscriptions
  readonly #tasks: ModernTasks

  constructor(private readonly ends: Ends) {
    const {channel, client, relay} = ends
    const {capabilities: declared, info} = client.declared
    this.#hasTasks = hasTasksExtension(channel.capabilities)
    const {tasks: _legacyTasks, ...capabilities} = declared
    // The bridge waits for a task itself where the client asked for none.
    if (this.#hasTasks) capabilities.extensions = {...asObject(capabilities.extensions), [TASKS_EXTENSION]: {}}
    if (relay.connection.endpoint.roots.length > 0) capabilities.roots ??= {}
    this.#envelope = {
      [CAPABILITIES_KEY]: capabilities,
      [CLIENT_INFO_KEY]: info,
      [PROTOCOL_VERSION_KEY]: channel.revision,
    }
    this.#tasks = new ModernTasks({
      answer: (requests, request, meta) => this.#answer(requests, request, meta),
      send: (payload, sender) => relay.request(this.#enveloped(payload), sender),
    })
    this.#subscriptions = new ModernSubscriptions(ends, this.#envelope, (news) => this.#forward(news))
  }

  close(): void {
    this.#subscriptions.close()
  }

  notify(notification: Payload): void {
    // A modern server asks for the roots each time that it needs them.
    if (notification.method !== 'notifications/roots/list_changed')
      this.ends.relay.notify(this.#enveloped(notification))
  }

  onNotification(notification: Payload): void {
    if (!this.ends.isShared) this.#forward(notification)
  }

  onQuestion(question: Question): void {
    decline(question)
  }

  async request(request: ClientRequest): Promise<Reply> {
    const {method, params = {}} = request
    const uri = asString(params.uri)
    if (method === 'initialize') return {result: this.#handshake()}
    if (method === 'ping') return {result: {}}
    if (method === 'logging/setLevel') return this.#setLevel(params.level)
    if (method === 'resources/subscribe' && uri !== undefined) return this.#subscriptions.subscribe(uri, request.signal)
    if (method === 'resources/unsubscribe' && uri !== undefined) return this.#subscriptions.unsubscribe(uri)

    const {task: asksForTask, ...rest} = params
    const reply = await (this.#tasks.request(request) ??
      this.#converse(request, method === 'tools/call' ? rest : params))
    const final =
      method === 'tools/call' ? await this.#tasks.conclude(request, reply, this.#hasTasks && !!asksForTask) : reply
    if (!final.result) return final
    const {resultType: _type, ...result} = final.result
    if (method === 'tools/list' && this.#hasTasks) result.tools = asArray(result.tools).map(mayRunAsTask)
    return {result}
  }

  /** Resolves to `{inputResponses}`, or to the error with which the client refused a question. */
  async #answer(inputRequests: JsonObject, {outlet, signal}: ClientRequest, meta?: JsonObject): Promise<Reply> {
    const {client, relay} = this.ends
    const responses: Array<[string, JsonObject]> = []
    for (const [key, asked] of Object.entries(inputRequests)) {
      const question = legacyQuestion(asObject(asked), meta)
      const roots = question.method === 'roots/list' && listRoots(relay.connection.endpoint.roots)
      const answered = deferred<Reply>()
      const withdraw = roots ? undefined : client.ask({...question, answer: answered.resolve}, outlet)
      const {error, result} = roots ? {result: roots} : await abortable(answered.promise, signal).finally(withdraw)
      if (error) return {error: {...error, message: `The client refused ${question.method}: ${String(error.message)}`}}
      responses.push([key, result])
    }
    return {result: responses.length > 0 ? {inputResponses: Object.fromEntries(responses)} : {}}
  }

  /** Sends the request, and again with the client's answers for as long as the server asks for input. */
  async #converse(request: ClientRequest, params: JsonObject): Promise<Reply> {
    const {method, signal} = request
    let answers: JsonObject = {}
    for (let round = 0; round < MAX_QUESTION_ROUNDS; round++) {
      const reply = await this.ends.relay.request(this.#enveloped({method, params: {...params, ...answers}}), request)
      if (reply.result?.resultType !== 'input_required') return reply
      const {inputRequests, requestState} = reply.result
      const answered = await this.#answer(asObject(inputRequests), request)
      if (answered.error) return answered
      if (!answered.result.inputResponses) await sleep(STATE_ONLY_PAUSE_MS, signal)
      answers = {...answered.result, ...(requestState != null && {requestState})}
    }
    return errorReply(INTERNAL_ERROR, tooManyRounds().message)
  }

  #enveloped({method, params}: Payload): Payload {
    const {logLevel} = this.ends.client
    return {method, params: withMeta(params, {...this.#envelope, ...(logLevel != null && {[LOG_LEVEL_KEY]: logLevel})})}
  }

  #forward({method, params}: Payload): void {
    this.ends.client.notify({method, params: params && withoutMeta(params, [SUBSCRIPTION_ID])})
  }

  #handshake(): JsonObject {
    const {capabilities, client, serverInfo} = this.ends.channel
    const {cacheScope: _scope, resultType: _type, supportedVersions: _all, ttlMs: _ttl, ...rest} = client.handshake
    const tasks = this.#hasTasks && {tasks: {cancel: {}, requests: {tools: {call: {}}}}}
    return {...rest, capabilities: {...capabilities, ...tasks}, serverInfo}
  }

  #setLevel(level: unknown): Reply {
    if (!LOG_LEVELS.includes(level)) return errorReply(INVALID_PARAMS, `The level is one of ${LOG_LEVELS.join(', ')}.`)
    this.ends.client.logLevel = level
    return {result: {}}
  }
}

function legacyQuestion({method, params}: JsonObject, meta?: JsonObject): Payload {
  const given = isObject(params) ? params : undefined
  // 2025-11-25 requires an id for a page.
  const whole = given?.mode === 'url' ? {elicitationId: randomUUID(), ...given} : given
  return {method: String(method), params: meta ? withMeta(whole, meta) : whole}
}

/** A modern server decides for each call, and a legacy client asks only where a tool allows it. */
function mayRunAsTask(tool: unknown): unknown {
  return isObject(tool) ? {...tool, execution: {...asObject(tool.execution), taskSupport: 'optional'}} : tool
}
