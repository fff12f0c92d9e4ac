// A modern client and a legacy server. The bridge holds the session that the client knows nothing of.
import type {CliError} from '../../errors.js'
import {INVALID_PARAMS, LOG_LEVEL_KEY, TASKS_EXTENSION, URL_ELICITATION_REQUIRED} from '../../json/rpc.js'
import {asArray, asObject, type JsonObject} from '../../json/values.js'
import type {Payload, Question, Reply, Sender} from '../../mcp/relay-messages.js'
import {abortable, deferred} from '../../waiting.js'
import type {ClientRequest} from '../client.js'
import {
  CAPABILITIES_KEY,
  LOG_LEVELS,
  metaOf,
  MODERN_REVISIONS,
  SERVER_INFO_KEY,
  withMeta,
  withoutEnvelope,
} from '../envelope.js'
import {errorReply, noSuchMethod} from '../replies.js'
import {HeldCalls, tell, type Work} from './held-calls.js'
import {LegacySubscriptions} from './legacy-subscriptions.js'
import {LegacyTasks} from './legacy-tasks.js'
import {canAnswer, decline, type Ends, type Route} from './route.js'
import {hasTasksExtension} from './tasks.js'

const MAY_ASK = ['prompts/get', 'resources/read', 'tools/call']
const CACHEABLE = /^(?:(?:prompts|resources|resources\/templates|tools)\/list|resources\/read|server\/discover)$/
// These would change the session for all who share it.
const REMOVED = /^(?:logging\/setLevel|ping|resources\/(?:un)?subscribe|tasks\/(?:list|result))$/
// What a modern server must pass on only to the request or the subscription that asked for it.
const ASKED_FOR = /^notifications\/(?:elicitation\/complete|message|progress|tasks\/status)$/

export class ModernToLegacy implements Route {
  readonly #calls = new HeldCalls()
  /** The lowest level that the server has been asked for, as its place among the levels. */
  #logLevel = Infinity
  readonly #subscriptions: LegacySubscriptions
  readonly #tasks?: LegacyTasks

  constructor(private readonly ends: Ends) {
    this.#subscriptions = new LegacySubscriptions(ends)
    const {tools} = asObject(asObject(ends.channel.capabilities.tasks).requests)
    if (asObject(tools).call != null) this.#tasks = new LegacyTasks(ends.relay)
  }

  close(): void {
    this.#calls.close()
    this.#tasks?.close()
  }

  notify(notification: Payload): void {
    this.ends.relay.notify(withoutEnvelope(notification))
  }

  onLost(cause: CliError): void {
    this.#logLevel = Infinity
    this.#subscriptions.onLost(cause)
  }

  onNotification(notification: Payload): void {
    const {client, isShared} = this.ends
    if (!this.#subscriptions.publish(notification) && !isShared && !ASKED_FOR.test(notification.method))
      client.notify(notification)
  }

  onQuestion(question: Question): void {
    const {client, isShared} = this.ends
    if (this.#tasks?.onQuestion(question)) return
    if (!isShared && canAnswer(client.declared.capabilities, question)) this.#calls.keep(question)
    else decline(question)
  }

  async request(request: ClientRequest): Promise<Reply> {
    const {method} = request
    const reply = await this.#reply(request)
    if (reply.error) return reply
    const {serverInfo} = this.ends.channel
    // A legacy server promises nothing about how long its answer holds, or for whom.
    const hints = CACHEABLE.test(method) &&
      reply.result.resultType !== 'input_required' && {cacheScope: 'private', ttlMs: 0}
    const identity = serverInfo.name === undefined ? {} : {[SERVER_INFO_KEY]: serverInfo}
    return {result: withMeta({resultType: 'complete', ...hints, ...reply.result}, identity)}
  }

  async #askForLogs(level: unknown, {signal}: ClientRequest): Promise<void> {
    const {channel, relay} = this.ends
    if (!channel.capabilities.logging || LOG_LEVELS.indexOf(level) >= this.#logLevel) return
    await relay.request({method: 'logging/setLevel', params: {level}}, {signal})
    this.#logLevel = LOG_LEVELS.indexOf(level)
  }

  /** A legacy server may refuse a call until some pages have been visited, which a modern one asks as a question. */
  async #call(request: ClientRequest, sender: Parameters<Work>[0]): Promise<Reply> {
    const {method, params: {inputResponses: _answers, requestState: _state, task: _task, ...params} = {}} =
      withoutEnvelope(request)
    const tasks = method === 'tools/call' ? this.#tasks : undefined
    const takesTasks = hasTasksExtension(metaOf(request)[CAPABILITIES_KEY])
    for (;;) {
      const reply = await (tasks?.callTool({method, params}, sender, takesTasks) ??
        this.ends.relay.request({method, params}, sender))
      const pages =
        reply.error?.code === URL_ELICITATION_REQUIRED ? asArray(asObject(reply.error.data).elicitations) : []
      for (const page of pages) {
        const {promise, resolve: answer} = deferred<Reply>()
        const isAsked = sender.onQuestion({
          answer,
          method: 'elicitation/create',
          params: {...asObject(page), mode: 'url'},
        })
        if (!isAsked || (await abortable(promise, sender.signal)).result?.action !== 'accept') return reply
      }
      if (pages.length === 0) return reply
    }
  }

  #discover(): JsonObject {
    const {protocolVersion: _revision, serverInfo: _info, ...rest} = this.ends.channel.client.handshake
    const {tasks: _legacyTasks, ...capabilities} = this.ends.channel.capabilities
    if (this.#tasks) capabilities.extensions = {...asObject(capabilities.extensions), [TASKS_EXTENSION]: {}}
    return {...rest, capabilities, supportedVersions: MODERN_REVISIONS}
  }

  async #reply(request: ClientRequest): Promise<Reply> {
    const {caller, method, signal} = request
    if (method === 'server/discover') return {result: this.#discover()}
    if (method === 'subscriptions/listen') return this.#subscriptions.listen(request)
    if (REMOVED.test(method)) return noSuchMethod(method)

    const level = metaOf(request)[LOG_LEVEL_KEY]
    if (level != null && !LOG_LEVELS.includes(level))
      return errorReply(INVALID_PARAMS, `The log level is one of ${LOG_LEVELS.join(', ')}.`)
    if (level != null) await this.#askForLogs(level, request)
    if (MAY_ASK.includes(method)) return this.#calls.run(request, (sender) => this.#call(request, sender))
    const sender: Sender = {caller, onNotification: (notification) => tell(request, notification), signal}
    const payload = withoutEnvelope(request)
    return this.#tasks?.request(payload, sender) ?? this.ends.relay.request(payload, sender)
  }
}
