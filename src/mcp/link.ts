// Stands between any transport and the SDK's client: mends messages, and knows whose they are and why it closed.
import {CliError, findCliError, messageOf} from '../errors.js'
import type {Message, Transport} from '../plugin-api.js'
import {stringifyJson} from '../json/exact.js'
import {answeredId, methodOf} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import {settlesWithin} from '../waiting.js'
import {isModern} from './revisions.js'
import {mendMessage} from './mend.js'

export interface Traffic {
  direction: 'received' | 'sent'
  /** As it was on the wire. */
  message: unknown
  /** Of the request, also for its response. */
  method?: string
  /** The session that the message belongs to, where that is known. */
  owner?: number
  type: 'traffic'
}

export interface LinkEvents {
  onNoise(text: string): void
  onTraffic(traffic: Traffic): void
}

const FLUSH_MS = 1000

export class Link {
  /** Why the transport closed, once it has. */
  failure?: CliError
  onclose?: () => void
  onFailure?: (cause: CliError) => void
  onmessage?: (message: Message) => void
  /** The session on whose request's stream each of the server's open requests came. */
  readonly questionOwners = new Map<unknown, number>()
  /** Messages that came while no client was listening. */
  readonly #early: JsonObject[] = []
  /** The ids of our responses, which a server that echoes its input is about to send back. */
  #echoedAnswers?: Set<unknown>
  #isModern = false
  #lastError?: Error
  readonly #notifying = new Set<Promise<unknown>>()
  readonly #requests = new Map<unknown, {method: string; owner?: number}>()

  constructor(
    private readonly transport: Transport,
    private readonly events: LinkEvents,
    /** How errors name the transport. */
    private readonly source: string,
  ) {
    transport.onerror = (error): void => void (this.#lastError = error)
    transport.onmessage = (message: unknown, extra: unknown): void => {
      for (const one of Array.isArray(message) && message.length > 0 ? message : [message])
        this.#receive(one, asObject(extra).relatedRequestId)
    }
    transport.onclose = (): void => {
      if (this.failure) return
      this.failure = this.#explain(this.#lastError ?? new Error('the server closed the connection'), 'CONNECTION_LOST')
      this.onFailure?.(this.failure)
      this.onclose?.()
    }
  }

  get hasPerRequestStream(): boolean {
    return this.transport.hasPerRequestStream === true
  }

  /** Starts the transport, ahead of the SDK's `start`. */
  async begin(): Promise<void> {
    try {
      await this.transport.start()
    } catch (error) {
      throw this.#explain(error, 'CONNECTION_FAILED')
    }
  }

  /** The SDK closes after a refused handshake, and the server must outlive that. `end` really closes. */
  close(): Promise<void> {
    return Promise.resolve()
  }

  async end(): Promise<void> {
    // A cancellation that is under way must reach the server first.
    if (this.#notifying.size > 0) await settlesWithin(Promise.allSettled(this.#notifying), FLUSH_MS)
    await this.transport.close()
  }

  #explain(cause: unknown, code: 'CONNECTION_FAILED' | 'CONNECTION_LOST'): CliError {
    const message = `The connection through ${this.source} failed: ${messageOf(cause) || 'no reason was given'}.`
    return (
      findCliError(cause) ??
      new CliError(code, message, 'Check that the server is running, and look at its log.', {cause})
    )
  }

  /** Sessions pass their number as `relatedRequestId`, which means nothing to a client's transport. */
  async send(
    message: JsonObject,
    {relatedRequestId: owner, ...options}: {relatedRequestId?: number | string} = {},
  ): Promise<void> {
    if (this.failure) throw this.failure.with({unsent: true})
    const {id, method} = message as {id?: unknown; method?: string}
    const isRequest = method !== undefined && id !== undefined
    if (isRequest) this.#requests.set(id, {method, owner: owner as number | undefined})
    else if (method === 'notifications/cancelled') this.#requests.delete(asObject(message.params).requestId)
    else if (method === undefined) {
      this.questionOwners.delete(id)
      this.#echoedAnswers?.add(id)
    }
    this.events.onTraffic({type: 'traffic', direction: 'sent', message, method, owner: owner as number | undefined})

    const sending = (async (): Promise<void> => this.transport.send(message, options))()
    if (!isRequest) this.#notifying.add(sending)
    try {
      await sending
    } catch (error) {
      if (isRequest) this.#requests.delete(id)
      throw this.#explain(error, 'CONNECTION_LOST')
    } finally {
      this.#notifying.delete(sending)
    }
  }

  setProtocolVersion(version: string): void {
    this.#isModern = isModern(version)
    this.transport.setProtocolVersion?.(version)
  }

  /** The transport was started before the SDK was loaded. */
  start(): Promise<void> {
    for (const message of this.#early.splice(0)) this.onmessage?.(message)
    return this.failure ? Promise.reject(this.failure) : Promise.resolve()
  }

  /** A server that logs its input to stdout must not be answered, and must not seem to answer. */
  #isEcho(raw: unknown): boolean {
    const {id} = asObject(raw)
    const method = methodOf(raw)
    if (method === undefined) return this.#echoedAnswers?.delete(id) ?? false
    // Either side may ping.
    if (method === 'ping' || this.#requests.get(id)?.method !== method) return false
    this.#echoedAnswers ??= new Set()
    return true
  }

  #receive(raw: unknown, carrierId: unknown): void {
    const isResponse = methodOf(raw) === undefined
    const id = isResponse ? answeredId(raw) : asObject(raw).id
    const request = this.#requests.get(isResponse ? id : carrierId)
    const message = this.#isEcho(raw) ? undefined : mendMessage(raw, isResponse ? request?.method : undefined)
    if (!message) return this.events.onNoise(stringifyJson(raw))

    if (isResponse) this.#requests.delete(id)
    else if (id !== undefined && request?.owner !== undefined) this.questionOwners.set(id, request.owner)
    const method = isResponse ? request?.method : (message.method as string)
    this.events.onTraffic({type: 'traffic', direction: 'received', message: raw, method, owner: request?.owner})

    // With only one request open, an error that names none can only be its answer.
    if (message.error && message.id === undefined && this.#requests.size === 1) {
      message.id = [...this.#requests.keys()][0]
      this.#requests.clear()
    }
    if (this.#isModern && isObject(message.result) && message.result.resultType == null)
      message.result = {...message.result, resultType: 'complete'}
    if (this.onmessage) this.onmessage(message)
    else this.#early.push(message)
  }
}
