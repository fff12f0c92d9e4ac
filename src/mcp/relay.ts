// Passes a bridged client's messages to a server and back, on the message layer, with no member or digit changed.
// Only ids and progress tokens are replaced, since other clients may share the connection.
import {type CliError, toCliError} from '../errors.js'
import {HEADER_MISMATCH, INTERNAL_ERROR, SUBSCRIPTION_ID} from '../json/rpc.js'
import {asObject, type JsonObject} from '../json/values.js'
import {now} from '../now.js'
import {deferred} from '../waiting.js'
import {Call, type CallOptions} from './call.js'
import type {Channel} from './channel.js'
import type {Connection} from './connection.js'
import {type Deadline, interruption, type Timeout} from './deadline.js'
import {withDoubt} from './failures.js'
import {needsList, refusalOf} from './guard.js'
import {paramHeaders} from './header-marks.js'
import {Relayed} from './relay-call.js'
import {
  type Payload,
  payloadOf,
  type Question,
  type RelayListener,
  type Reply,
  replyIn,
  type Sender,
} from './relay-messages.js'
import {InOrder} from './relay-order.js'
import type {ConnectionEvent, Owner, Received, Requester} from './requester.js'
import {DOUBTED_LIST_MS, type ToolList} from './tool-cache.js'
import {currentList} from './tools.js'

type Headers = Record<string, string>

export const NO_TIMEOUT: Timeout = {isHard: true, seconds: 0}

const CHANGES = /^notifications\/(?:\w+\/list_changed|resources\/updated)$/
const MOST_TASK_TOKENS = 1000

export class Relay {
  /** What came during the handshake, when there was no listener yet. */
  readonly #early: Array<(listener: RelayListener) => void> = []
  readonly #leave: () => void
  #listener?: RelayListener
  readonly #open = new Set<Relayed>()
  readonly #order = new InOrder()
  /** The server's open requests, by their ids. */
  readonly #questions = new Map<unknown, Question>()
  readonly #requester: Requester
  /** The client's progress tokens by ours, for tasks, whose progress goes on after the response. */
  readonly #taskTokens = new Map<unknown, unknown>()

  constructor(
    readonly connection: Connection,
    /** Its requester has joined the connection already, and so hears the events that are everybody's. */
    private readonly options: CallOptions,
  ) {
    this.#requester = {
      ...options.requester,
      relay: (received): void => this.#onQuestion(received),
      takesAll: (): boolean => this.#listener?.takesAll === true,
    }
    this.#leave = connection.join({...this.#requester, onEvent: (event) => this.#onEvent(event)})
  }

  /** Whether anyone but this relay and the requester that it was made from uses the connection. */
  get hasCompany(): boolean {
    return this.connection.requesters.size > 2
  }

  /** Leaves no question of a kept server unanswered. */
  close(): void {
    for (const question of this.#questions.values())
      question.answer({error: {code: INTERNAL_ERROR, message: 'The client has gone.'}})
    this.#leave()
  }

  /**
   * The server's definition of a tool, from a list that is reused until it changes. One that does not pass `holds` is
   * looked up once more, unless the list is new.
   */
  async findTool(
    name: unknown,
    sender: Pick<Sender, 'signal'>,
    holds: (tool?: JsonObject, tools?: JsonObject[]) => boolean = Boolean,
  ): Promise<JsonObject | undefined> {
    for (let isLast = false; ; isLast = true) {
      const {definitions, fetchedAt} = this.connection.tools.list ?? (await this.#fetchTools(sender.signal))
      const tool = definitions.find((definition) => definition.name === name)
      if (holds(tool, definitions) || isLast || now() - fetchedAt < DOUBTED_LIST_MS) return tool
      this.connection.tools.forget()
    }
  }

  listen(listener: RelayListener): void {
    this.#listener = listener
    for (const tell of this.#early.splice(0)) tell(listener)
  }

  /** A notification has no reply, so one that is refused or lost is only an event of the connection. */
  notify(notification: Payload): void {
    const owner = {requester: this.#requester}
    this.connection.current?.layer.send({jsonrpc: '2.0', ...notification}, {owner}).catch(() => {})
  }

  /** Resolves to the server's own reply, error or not. Rejects with a CliError when there is none. */
  request(request: Payload, sender: Sender, timeout = this.options.timeout): Promise<Reply> {
    const requester = sender.caller ? {...this.#requester, caller: sender.caller} : this.#requester
    const call = new Relayed(this.connection, {...this.options, requester, timeout}, request, sender)
    // The guards must not judge by an older list than the client has.
    if (request.method === 'tools/list') this.connection.tools.forget()

    const {promise, reject, resolve} = deferred<Reply>()
    const giveUp = (): void => {
      const reason: unknown = sender.signal.reason
      const cause = interruption(sender.signal)
      call.isGivenUp = true
      call.cancel(cause, reason instanceof Error ? {} : asObject(reason))
      reject(call.exchange ? withDoubt(cause) : cause)
    }
    const unwatch = sender.watch?.(giveUp) ?? watch(sender.signal, giveUp)
    const sending =
      request.method === 'tools/call' && this.#needsList(request) ? this.#sendListed(call) : this.#send(call)
    void sending.then(resolve, reject).then(unwatch)
    return promise
  }

  async #exchange(call: Relayed, channel: Channel, deadline: Deadline, headers?: Headers): Promise<Reply> {
    if (call.isGivenUp) throw interruption(call.sender.signal).with({unsent: true})
    const {layer} = channel
    const {progressToken, request} = call
    const [id, stream, {promise, reject, resolve}] = [layer.newId(), new AbortController(), deferred<Reply>()]
    const {method, params: given} = request
    const {meta} = this.options
    const ours = progressToken == null ? undefined : {progressToken: id}
    const params = meta || ours ? {...given, _meta: {...asObject(given?._meta), ...meta, ...ours}} : given
    const onResponse = (received: Received): void => {
      const reply = replyIn(received)
      if (progressToken != null && reply.result?.task) this.#keepToken(id, progressToken)
      this.#order.response(() => resolve(reply))
    }

    channel.hasState = true
    call.exchange = {channel, id, promise, reject, resolve, stream}
    this.#open.add(call)
    const unwatch =
      deadline.timeout.seconds > 0 && watch(deadline.signal, () => call.cancel(interruption(deadline.signal)))
    const requestSignal = channel.isModernHttp ? stream.signal : undefined
    layer.send({jsonrpc: '2.0', id, method, params}, {headers, onResponse, owner: call, requestSignal}).catch(reject)
    try {
      return await promise
    } finally {
      this.#open.delete(call)
      if (unwatch) unwatch()
    }
  }

  /** Lists go through the SDK's client, which gets no response that belongs to a requester with a relay. */
  #fetchTools(signal: AbortSignal): Promise<ToolList> {
    return currentList(new Call(this.connection, {...this.options, signal}), true).catch((error: unknown) => {
      throw toCliError(error).with({unsent: true})
    })
  }

  #keepToken(ours: number, clients: unknown): void {
    this.#taskTokens.set(ours, clients)
    if (this.#taskTokens.size > MOST_TASK_TOKENS) this.#taskTokens.delete(this.#taskTokens.keys().next().value)
  }

  #needsList({params}: Payload): boolean {
    const channel = this.connection.current
    return !channel || channel.isModernHttp || needsList(this.#requester, params?.name)
  }

  #onCancelled(params: JsonObject): void {
    const question = this.#questions.get(params.requestId)
    if (this.#questions.delete(params.requestId)) return this.#order.other(() => question!.onWithdrawn?.(params))
    // This is how a modern server may end a subscription.
    const open = this.connection.current?.layer.open
    const request = open?.get(params.requestId)
    if (request?.method !== 'subscriptions/listen' || !this.#isOurs(request.owner)) return
    open!.delete(request)
    const {resolve} = request.owner.exchange!
    this.#order.response(() => resolve({result: {_meta: {[SUBSCRIPTION_ID]: request.id}, resultType: 'complete'}}))
  }

  #isOurs(owner?: Owner): owner is Relayed {
    return this.#open.has(owner as Relayed)
  }

  #onEvent(event: ConnectionEvent): void {
    if (event.type === 'notification') this.#onNotification(payloadOf(event.method, event.raw), event.owner)
    else if (event.type === 'lost') this.#order.other(() => this.#onLost(event.cause))
  }

  #onLost(cause: CliError): void {
    for (const question of this.#questions.values()) question.onWithdrawn?.({reason: cause.message})
    this.#questions.clear()
    this.#taskTokens.clear()
    this.#listener?.onLost?.(cause)
  }

  #onNotification(notification: Payload, owner?: Owner): void {
    const {method, params = {}} = notification
    if (method === 'notifications/cancelled') return this.#onCancelled(params)
    if (method === 'notifications/progress') {
      const isOurs = this.#isOurs(owner)
      const progressToken = this.#taskTokens.get(params.progressToken) ?? (isOurs ? owner.progressToken : undefined)
      if (progressToken == null) return
      notification = {method, params: {...params, progressToken}}
    } else if (owner && !this.#isOurs(owner)) {
      // A legacy server may tell everybody's news on the stream of one request.
      if (!CHANGES.test(method) || this.connection.current?.isModern) return
    }
    const senders = owner || method === 'notifications/message' ? this.#sendersOf(params, owner) : []
    this.#order.other(() => {
      if (!senders.some((sender) => sender.onNotification?.(notification)))
        this.#tell((listener) => listener.onNotification(notification))
    })
  }

  #onQuestion({message: {id}, method, owner, raw}: Received): void {
    const layer = this.connection.current?.layer
    if (id === undefined || method === undefined) return
    const question: Question = {
      ...payloadOf(method, raw),
      answer: (reply) => {
        if (this.#questions.get(id) !== question) return
        this.#questions.delete(id)
        // A question may come with the handshake's last message, before its channel is open.
        const to = layer ?? this.connection.current?.layer
        to?.send({jsonrpc: '2.0', id, ...reply}, {owner: {requester: this.#requester}}).catch(() => {})
      },
    }
    this.#questions.set(id, question)
    const senders = this.#sendersOf(question.params ?? {}, owner)
    this.#order.other(() => {
      if (!senders.some((sender) => sender.onQuestion?.(question)))
        this.#tell((listener) => listener.onQuestion(question))
    })
  }

  /** Gives the guards their list, and resolves to the headers that mirror the call's arguments. */
  async #prepare(call: Relayed): Promise<Headers | undefined> {
    const {params = {}} = call.request
    const channel = this.connection.current ?? (await call.connect())
    if (!channel.isModernHttp && !needsList(this.#requester, params.name)) return undefined
    const isAllowed = (tool?: JsonObject, tools?: JsonObject[]): boolean => {
      call.tools = tools
      return tool !== undefined && !refusalOf('tools/call', params, call)
    }
    const tool = await this.findTool(params.name, call.sender, isAllowed)
    return channel.isModernHttp ? paramHeaders(tool?.inputSchema, params.arguments) : undefined
  }

  async #send(call: Relayed, headers?: Headers): Promise<Reply> {
    try {
      const send = (channel: Channel, deadline: Deadline): Promise<Reply> =>
        this.#exchange(call, channel, deadline, headers)
      return await call.withChannel(call.request.method, send)
    } catch (error) {
      throw withDoubt(toCliError(error))
    }
  }

  /** For a tool call whose guards or headers depend on the server's list. */
  async #sendListed(call: Relayed): Promise<Reply> {
    const headers = await this.#prepare(call)
    const reply = await this.#send(call, headers)
    if (!headers || reply.error?.code !== HEADER_MISMATCH) return reply
    // The headers are checked before the tool runs, and the list that they came from may be out of date.
    this.connection.tools.forget()
    return this.#send(call, await this.#prepare(call))
  }

  /** The senders that a message is about or, newest first, may be about. None if it may as well be another caller's. */
  #sendersOf(params: JsonObject, owner?: Owner): Sender[] {
    const askers = owner
      ? {isAnyones: false, owners: [owner]}
      : this.connection.current?.layer.open.askersOf(params, undefined)
    if (!askers || askers.isAnyones) return []
    return askers.owners.flatMap((one) => (this.#isOurs(one) ? one.sender : [])).reverse()
  }

  #tell(tell: (listener: RelayListener) => void): void {
    if (this.#listener) tell(this.#listener)
    else this.#early.push(tell)
  }
}

function watch(signal: AbortSignal, onAbort: () => void): () => void {
  if (signal.aborted) onAbort()
  signal.addEventListener('abort', onAbort)
  return () => signal.removeEventListener('abort', onAbort)
}
