// One server for as long as it is in use: its channel, its tool list, its log, and the requesters that share it.
import {setMaxListeners} from 'node:events'

import {CliError, hasCode, toCliError} from '../errors.js'
import {deferred, settlesWithin, sleep} from '../waiting.js'
import {Channel} from './channel.js'
import type {LenientClient} from './client.js'
import {ConnectionSecrets} from './connection-secrets.js'
import {dispatch} from './dispatch.js'
import {MessageLayer} from './messages.js'
import type {Askers} from './open-requests.js'
import {type Endpoint, type Manner, openFirstThatWorks, type TransportChoice} from './opening.js'
import type {ConnectionEvent, Received, Requester, Traffic} from './requester.js'
import {ServerOutput} from './server-log.js'
import {TaskQuestions} from './task-questions.js'
import {ToolCache} from './tool-cache.js'
import {transportFailure} from './transport-errors.js'

const ROOTS_REQUEST_MS = 300
const ROOTS_APPLIED_MS = 75
const CLOSE_MS = 5000
// A server that has left SSE may answer the GET with a stream that never names an endpoint.
const REMEMBERED_START_MS = 1000

export class Connection {
  /** The open channel, if the handshake is done. */
  current?: Channel
  readonly endpoint: Endpoint
  /** Why it can no longer be used. */
  failure?: CliError
  /** Whether a handshake has ever succeeded. */
  hasOpened = false
  /** Each hears the traffic that has no owner, also while no requester has joined, as between the lines of a shell. */
  readonly observers = new Set<(traffic: Traffic) => void>()
  /** What the server wrote beside its messages. */
  readonly output = new ServerOutput()
  readonly requesters = new Set<Requester>()
  readonly secrets = new ConnectionSecrets()
  /** The questions of detached tasks, which wait there until somebody waits for the task. */
  readonly taskQuestions = new TaskQuestions()
  /** The text that each received message was parsed from. Whoever needs messages as they were written sets it. */
  texts?: WeakMap<object, string>
  readonly tools = new ToolCache()
  /** The SDK's client on each transport that is up. */
  readonly #clients = new Map<MessageLayer, LenientClient | undefined>()
  readonly #closed = new AbortController()
  #closing?: Promise<void>
  /** Work that closing waits for. */
  readonly #held = new Set<Promise<unknown>>()
  #opening?: Promise<Channel>
  readonly #rootsAsked = deferred()

  /** The endpoint's transports report to the connection, so it is made with the connection in hand. */
  constructor(endpointFor: (connection: Connection) => Endpoint) {
    setMaxListeners(0, this.#closed.signal)
    this.endpoint = endpointFor(this)
  }

  /** Set while a requester's reader is behind. */
  get backlog(): Promise<void> | undefined {
    let backlog: Promise<void> | undefined
    for (const requester of this.requesters) backlog ??= requester.backlog?.()
    return backlog
  }

  /** A bridge passes on every digit of a decimal too, which takes a second look at each message. */
  get keepsAllDigits(): boolean {
    for (const requester of this.requesters) if (requester.relay) return true
    return false
  }

  /** Aborts when the connection has been closed. */
  get signal(): AbortSignal {
    return this.#closed.signal
  }

  /** The latest error of the server that named no request. */
  get strayError(): string | undefined {
    return [...this.#clients.keys()].at(-1)?.strayError
  }

  /** Connects on first use. */
  channel(): Promise<Channel> {
    if (this.failure) return Promise.reject(this.failure)
    return (this.#opening ??= openFirstThatWorks(this.endpoint, (choice, how) => this.#open(choice, how)).catch(
      (error: CliError) => {
        // A server that has worked before may be in the middle of a restart.
        const mayPass = this.hasOpened || error.facts.isTransient || hasCode(error, 'AUTH_REQUIRED', 'AUTH_FAILED')
        if (mayPass) this.#opening = undefined
        else this.failure ??= error
        throw error
      },
    ))
  }

  close(): Promise<void> {
    return (this.#closing ??= (async (): Promise<void> => {
      this.failure ??= new CliError('CONNECTION_LOST', 'The connection was closed.', 'Connect again.')
      for (const layer of this.#clients.keys()) this.#drop(layer, this.failure)
      // Ending a transport may start more work, such as the refresh of a token for its last request.
      for (let round = 0; round < 2 && this.#held.size > 0; round++)
        await settlesWithin(Promise.allSettled(this.#held), CLOSE_MS)
      this.#closed.abort()
    })())
  }

  emit(event: ConnectionEvent): void {
    this.output.note(event)
    if (event.type === 'traffic' && event.owner) return event.owner.requester.onEvent?.(event)
    if (event.type === 'traffic') for (const observer of this.observers) observer(event)
    for (const requester of this.requesters) requester.onEvent?.(event)
  }

  /** Makes the next request open a new channel. Returns false if another request has seen to that already. */
  expire(channel: Channel, cause: CliError): boolean {
    if (this.current !== channel) return false
    this.current = this.#opening = undefined
    this.tools.forget()
    if (cause.facts.tryNext) this.endpoint.eras?.forget()
    const {layer} = channel
    // An assumed channel carries only requests that may be repeated. On any other, open calls get their answers first.
    if (channel.isAssumed || layer.open.size === 0) this.#drop(layer, cause)
    else layer.open.onEmpty = (): void => void setImmediate(() => this.#drop(layer, cause))
    if (!channel.isAssumed) this.emit({cause, type: 'lost'})
    return true
  }

  /** Makes closing wait for work that is not safe to cut. */
  hold(work: Promise<unknown>): void {
    this.#held.add(work)
    void Promise.allSettled([work]).then(() => this.#held.delete(work))
  }

  /** Returns the function that leaves. A requester hears of the connection only in between. */
  join(requester: Requester): () => void {
    this.requesters.add(requester)
    return () => void this.requesters.delete(requester)
  }

  /** Starts afresh if another process has logged in or out: the server's state and tool list are the old login's. */
  async noticeLogin(): Promise<void> {
    const channel = this.current
    if (!channel || !(await this.endpoint.hasLoginChanged?.())) return
    this.expire(channel, new CliError('SESSION_EXPIRED', 'The login has changed.', 'Connect again.'))
  }

  #drop(layer: MessageLayer, cause: CliError): void {
    const client = this.#clients.get(layer)
    if (this.#clients.delete(layer)) this.hold(layer.close(cause).finally(() => client?.detach()))
  }

  #onClose(layer: MessageLayer, cause: CliError): void {
    const [channel, client] = [this.current, this.#clients.get(layer)]
    if (channel?.layer === layer) {
      // With no state to lose, the next request simply opens another channel.
      if (!this.#closing && (channel.isAssumed || (cause.facts.isTransient && !channel.hasState)))
        this.expire(channel, cause)
      else {
        this.failure ??= cause
        this.emit({cause, type: 'lost'})
      }
    }
    client?.detach()
  }

  #onMessage(layer: MessageLayer, received: Received, askers?: Askers): void {
    if (received.method === 'roots/list') this.#rootsAsked.resolve()
    if (received.method === 'notifications/tools/list_changed') this.tools.forget()
    dispatch(received, askers, {client: this.#clients.get(layer), connection: this, open: layer.open})
  }

  async #open(choice: TransportChoice, how: Manner): Promise<Channel> {
    const {bridged, eras, isRemote, protocol, roots} = this.endpoint
    const emit = (event: ConnectionEvent): void => this.emit(event)
    const transport = await choice.create().catch((error: unknown) => {
      throw transportFailure(error, 'creating', choice, emit)
    })
    if (this.failure) throw this.failure
    const layer: MessageLayer = new MessageLayer(transport, choice, {
      emit,
      onClose: (cause) => this.#onClose(layer, cause),
      onMessage: (received, askers) => this.#onMessage(layer, received, askers),
    })
    this.#clients.set(layer, undefined)

    try {
      const starting = layer.start()
      if (how.prior && !(await settlesWithin(starting, REMEMBERED_START_MS)))
        throw new CliError('PROTOCOL', `${choice.name} did not start.`, 'Try another transport.')
      await starting
      // The SDK is loaded only now, while a local server is starting or the sockets are opening.
      const {handshake} = await import('./handshake.js')
      const onAttempt = (client: LenientClient): void =>
        void (this.#clients.has(layer) && this.#clients.set(layer, client))
      const client = await handshake(layer, {...how, bridged, emit, hasRoots: roots.length > 0, onAttempt, protocol})
      const channel = new Channel(layer, client, isRemote, how.prior?.discover !== undefined)
      // Some legacy servers ask for roots just after the handshake and apply them a moment later.
      if (roots.length > 0 && !channel.isModern && (await settlesWithin(this.#rootsAsked.promise, ROOTS_REQUEST_MS)))
        await sleep(ROOTS_APPLIED_MS)
      const failure = this.failure ?? layer.failure
      if (failure) throw failure

      const era = {discover: channel.isModern ? client.handshake : undefined, transport: choice.name}
      // On the next turn, once the first request is on its way.
      if (eras && !how.prior && !protocol) this.hold(new Promise(setImmediate).then(() => eras.remember(era)))
      this.hasOpened = true
      return (this.current = channel)
    } catch (error) {
      this.#drop(layer, toCliError(error))
      throw error
    }
  }
}
