// The bridge's own client: its requests, and the way back to it.
import type {CliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import type {JsonObject} from '../json/values.js'
import type {BridgedClient} from '../mcp/handshake.js'
import type {Payload, Question, Reply, Sender} from '../mcp/relay-messages.js'

/** Where the messages about one request go. */
export interface Outlet {
  /** Sends the response. There is none for a request that was cancelled. */
  end(response?: JsonObject | JsonObject[]): void
  /** Sends a message before the response. Returns false if this outlet cannot carry it. */
  send(message: JsonObject): boolean
}

export class ClientRequest implements Payload, Sender {
  onQuestion?: (question: Question) => boolean
  /** Why it was given up: the params of the client's cancellation, or the error with which the bridge ended it. */
  reason?: CliError | JsonObject
  readonly #cancelled = new AbortController()
  #onAbort?: () => void

  constructor(
    readonly id: unknown,
    readonly method: string,
    readonly params: JsonObject | undefined,
    readonly outlet: Outlet,
    readonly caller?: object,
  ) {}

  get signal(): AbortSignal {
    return this.#cancelled.signal
  }

  cancel(reason: CliError | JsonObject = {}): void {
    if (this.reason) return
    this.#cancelled.abort((this.reason = reason))
    this.#onAbort?.()
  }

  hasId(id: unknown): boolean {
    return stringifyJson(id) === stringifyJson(this.id)
  }

  onNotification(notification: Payload): boolean {
    return this.outlet.send({jsonrpc: '2.0', ...notification})
  }

  /** It waits for one request to the server at a time. */
  watch(onAbort: () => void): () => void {
    if (this.reason) onAbort()
    this.#onAbort = onAbort
    return () => void (this.#onAbort === onAbort && (this.#onAbort = undefined))
  }
}

export class Client {
  /** What a legacy client has asked for, which outlives any one server process. */
  logLevel?: unknown
  readonly subscriptions = new Set<string>()
  /** A legacy server may speak as soon as its handshake is done, which is before the client's is. */
  #early?: {awaits: Set<'our greeting' | 'its next message'>; messages: JsonObject[]}
  #lastId = 0
  readonly #questions = new Map<unknown, Question>()

  constructor(
    readonly declared: BridgedClient,
    /** For a message that belongs to no request. Undefined for modern clients on HTTP, who get none. */
    private readonly deliver?: (message: JsonObject) => void,
  ) {}

  /** Whether it stands for any number of clients, who cannot be told apart. */
  get isMany(): boolean {
    return this.deliver === undefined
  }

  /** Puts a question to a legacy client. Returns the function that takes it back. */
  ask(question: Question, outlet?: Outlet): (params?: JsonObject) => void {
    const id = ++this.#lastId
    this.#questions.set(id, question)
    this.#send({jsonrpc: '2.0', id, method: question.method, params: question.params}, outlet)
    return (params) => {
      if (this.#questions.delete(id))
        this.notify({method: 'notifications/cancelled', params: {...params, requestId: id}}, outlet)
    }
  }

  /** Sends nothing until the client has had its greeting and has gone on, as with `notifications/initialized`. */
  holdBack(): void {
    this.#early = {awaits: new Set(['our greeting', 'its next message']), messages: []}
  }

  noteGreeted(): void {
    this.#note('our greeting')
  }

  noteHeard(): void {
    this.#note('its next message')
  }

  notify(notification: Payload, outlet?: Outlet): void {
    this.#send({jsonrpc: '2.0', ...notification}, outlet)
  }

  onAnswer(id: unknown, reply: Reply): void {
    const question = this.#questions.get(id)
    this.#questions.delete(id)
    question?.answer(reply)
  }

  #note(step: 'our greeting' | 'its next message'): void {
    const early = this.#early
    if (!early?.awaits.delete(step) || early.awaits.size > 0) return
    this.#early = undefined
    for (const message of early.messages) this.#send(message)
  }

  #send(message: JsonObject, outlet?: Outlet): void {
    if (this.#early) this.#early.messages.push(message)
    else if (!outlet?.send(message)) this.deliver?.(message)
  }
}
