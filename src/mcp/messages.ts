// The message layer. Every message to and from one transport passes here, whether the SDK's client or a bridge sent it.
// It knows each open request and its owner, enforces the guards, and reports the traffic.
import type {CliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {methodOf} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import {now} from '../now.js'
import type {Transport} from '../plugin-api.js'
import {truncate} from '../text/escape.js'
import {deferred, settlesWithin} from '../waiting.js'
import {refusalOf, withoutHiddenTools} from './guard.js'
import {normalize} from './normalize.js'
import {type Askers, type OpenRequest, OpenRequests} from './open-requests.js'
import type {ConnectionEvent, Owner, Received} from './requester.js'
import {type Stage, transportFailure, type TransportName} from './transport-errors.js'

export interface SendOptions {
  /** For this request alone, where it travels over HTTP. */
  headers?: Record<string, string>
  onRequestStreamEnd?: () => void
  /** Takes the response, which then goes to nobody else. With it, `send` also rejects if the transport closes first. */
  onResponse?: (received: Received) => void
  owner?: Owner
  /** Gives the request up, by closing its own stream if it has one. */
  requestSignal?: AbortSignal
}

export interface LayerEvents {
  emit(event: ConnectionEvent): void
  /** The transport has closed. */
  onClose(cause: CliError): void
  /** `askers` comes with a request of the server. */
  onMessage(received: Received, askers?: Askers): void
}

const FLUSH_MS = 1000
// The SDK's client counts its ids from 0. These stay clear of them, and within the 32 bits that some servers have.
const FIRST_OWN_ID = 1_000_000_000
const UNREAD_HANDSHAKE_MS = 500

export class MessageLayer {
  /** Why the transport closed, once it has. */
  failure?: CliError
  /** Whether a result has come that only a server of 2026-07-28 or later would send. */
  hasModernResult = false
  /** When the last message came, by `now()`. */
  lastReceivedAt = -Infinity
  readonly open = new OpenRequests()
  /** The latest error that named no request. It answers nothing, but may explain a timeout. */
  strayError?: string
  readonly #closed = deferred()
  /** Why it is being closed from our side. */
  #closingFor?: CliError
  /** The ids of our responses, which a server that echoes its input is about to send back. */
  #echoedAnswers?: Set<unknown>
  #hasSentOnlyRequests = true
  #lastError?: Error
  #lastId = FIRST_OWN_ID
  readonly #notifying = new Set<Promise<unknown>>()

  constructor(
    private readonly transport: Transport,
    readonly transportName: TransportName,
    private readonly events: LayerEvents,
  ) {
    this.#closed.promise.catch(() => {})
    transport.onerror = (error): void => void (this.#lastError = error)
    transport.onmessage = (message: unknown, extra: unknown): void => {
      for (const one of Array.isArray(message) && message.length > 0 ? message : [message])
        this.#receive(one, asObject(extra).relatedRequestId)
    }
    transport.onstream = (cause): void =>
      events.emit({cause: cause && this.#explain(cause, 'reported'), type: 'stream'})
    transport.onclose = (): void => this.#end()
  }

  get hasPerRequestStream(): boolean {
    return this.transport.hasPerRequestStream === true
  }

  /** Open requests fail with `cause`, and no new one goes out. It never rejects. */
  async close(cause: CliError): Promise<void> {
    if (this.#closingFor) return
    this.#closingFor = cause
    // A cancellation that is under way must reach the server first.
    if (this.#notifying.size > 0) await settlesWithin(Promise.allSettled(this.#notifying), FLUSH_MS)
    try {
      await this.transport.close()
    } catch {
      // The transport is given up either way.
    }
    this.#end()
  }

  /** Throws for a message that the owner's guards forbid, and reports it as refused. */
  guard(message: JsonObject, owner: Owner): void {
    const method = methodOf(message)
    const refusal = method !== undefined && refusalOf(method, message.params, owner)
    if (!refusal) return
    this.events.emit({direction: 'refused', message, method, owner, type: 'traffic'})
    throw refusal
  }

  /** For the id or the progress token of a request that does not come from the SDK's client. */
  newId(): number {
    return ++this.#lastId
  }

  /** Rejects with a CliError. It may resolve before the response to a request has come, or after. */
  async send(message: JsonObject, given: SendOptions = {}): Promise<void> {
    const {headers, onRequestStreamEnd, onResponse, owner, requestSignal} = given
    const options = {headers, onRequestStreamEnd, requestSignal}
    if (owner) this.guard(message, owner)
    const method = methodOf(message)
    const isRequest = method !== undefined && message.id !== undefined
    const failure = this.failure ?? (isRequest ? this.#closingFor : undefined)
    if (failure) throw failure.with({unsent: true})
    this.events.emit({direction: 'sent', message, method, owner, type: 'traffic'})
    if (!isRequest) return this.#notify(message, options)

    const request = this.open.add(message, owner)
    options.requestSignal?.addEventListener('abort', () => this.open.cancel(request.id), {once: true})
    try {
      if (!onResponse) return await this.transport.send(message, options)
      await new Promise<void>((resolve, reject) => {
        request.taker = {reject, resolve: (response): void => resolve(onResponse(response))}
        Promise.resolve(this.transport.send(message, options)).catch(reject)
      })
    } catch (error) {
      this.open.delete(request)
      throw this.#explain(error, 'sending')
    }
  }

  setProtocolVersion(version: string): void {
    this.transport.setProtocolVersion?.(version)
  }

  async start(): Promise<void> {
    try {
      await Promise.race([this.transport.start(), this.#closed.promise])
    } catch (error) {
      throw this.#explain(error, 'starting')
    }
  }

  #end(): void {
    if (this.failure) return
    const cause =
      this.#closingFor ?? this.#explain(this.#lastError ?? new Error('the server closed the connection'), 'reported')
    // Whatever the cause says of one request, the others that are open did go out.
    this.failure = cause.facts.unsent ? cause.with({unsent: false}) : cause
    this.#closed.reject(this.failure)
    for (const {taker} of this.open.all()) taker?.reject(this.failure)
    this.events.onClose(this.failure)
  }

  #explain(error: unknown, stage: Stage): CliError {
    return transportFailure(error, stage, this.transportName, (event) => this.events.emit(event))
  }

  /** A server that logs its input to stdout must not be answered, and must not seem to answer. */
  #isEcho({id}: JsonObject, method?: string): boolean {
    if (method === undefined) return this.#echoedAnswers?.delete(id) ?? false
    // Either side may ping.
    if (method === 'ping' || this.open.get(id)?.method !== method) return false
    this.#echoedAnswers ??= new Set()
    return true
  }

  /** A server that cannot read `initialize` refuses it with no id. Before any other message, that is all it can mean. */
  #noteStrayError(raw: JsonObject, message: JsonObject): void {
    this.strayError = truncate(stringifyJson(raw.error), 300)
    const [request] = this.open.all()
    if (!this.#hasSentOnlyRequests || request?.method !== 'initialize') return
    const refuse = (): void => {
      if (this.open.get(request.id) === request) this.#respond(request, {...message, id: request.id}, raw)
    }
    setTimeout(refuse, UNREAD_HANDSHAKE_MS).unref()
  }

  /** Sends a notification or a response. */
  async #notify(message: JsonObject, options: SendOptions): Promise<void> {
    this.#hasSentOnlyRequests = false
    if (message.method === 'notifications/cancelled') this.open.cancel(asObject(message.params).requestId)
    else if (message.method === undefined) this.#echoedAnswers?.add(message.id)
    const sending = (async (): Promise<void> => this.transport.send(message, options))()
    this.#notifying.add(sending)
    try {
      await sending
    } catch (error) {
      throw this.#explain(error, 'sending')
    } finally {
      this.#notifying.delete(sending)
    }
  }

  /** `carrierId` is that of the request on whose own stream the message came. */
  #receive(value: unknown, carrierId: unknown): void {
    const raw = asObject(value)
    const method = methodOf(raw)
    // An error with no id answers the request whose own stream carries it, and no other.
    const answered = method === undefined ? this.open.get(raw.id ?? (raw.error == null ? null : carrierId)) : undefined
    const message = this.#isEcho(raw, method) ? undefined : normalize(value, answered)
    if (!message) return this.events.emit({detail: stringifyJson(value), kind: 'noise', type: 'forgiven'})

    this.lastReceivedAt = now()
    const params = asObject(message.params)
    const owner = (method === undefined ? answered : this.open.relatedTo(params, carrierId))?.owner
    this.events.emit({direction: 'received', message: raw, method: method ?? answered?.method, owner, type: 'traffic'})
    if (answered) this.#respond(answered, message, raw)
    else if (method !== undefined)
      this.events.onMessage(
        {message, method, owner, raw},
        message.id === undefined ? undefined : this.open.askersOf(params, carrierId),
      )
    else if (message.id === undefined) this.#noteStrayError(raw, message)
  }

  #respond(request: OpenRequest, message: JsonObject, raw: JsonObject): void {
    const {method, owner} = request
    this.open.delete(request)
    this.hasModernResult ||= isObject(message.result) && message.result.resultType != null
    const received =
      owner && method === 'tools/list'
        ? {message: withoutHiddenTools(message, owner), method, owner, raw: withoutHiddenTools(raw, owner)}
        : {message, method, owner, raw}
    if (request.taker) request.taker.resolve(received)
    else this.events.onMessage(received)
  }
}
