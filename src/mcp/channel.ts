// A transport whose handshake is done. A connection has one at a time, and opens another when its server forgets it.
import {CliError, hasCode} from '../errors.js'
import {isRepeatable, PROTOCOL_VERSION_KEY} from '../json/rpc.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import {FRESH_SOCKET_MS} from '../limits.js'
import {abortable, deferred, type Deferred, settlesWithin} from '../waiting.js'
import type {LenientClient} from './client.js'
import {rpcFailure} from './failures.js'
import type {MessageLayer} from './messages.js'
import type {Owner} from './requester.js'

const WAKE_MS = 5000

export class Channel {
  /** Whether anything but the handshake and lists has been sent, which may have left state on the server. */
  hasState = false
  /** A request got no reply at all, so the way to the server may be dead. */
  isSuspect = false
  readonly isModern: boolean
  readonly revision: string
  readonly #requests = new Set<Deferred<JsonObject>>()
  #waking?: Promise<void>

  constructor(
    readonly layer: MessageLayer,
    readonly client: LenientClient,
    private readonly isRemote: boolean,
    /** Its era was remembered, and no reply has confirmed it yet. */
    public isAssumed: boolean,
  ) {
    this.isModern = client.getProtocolEra() === 'modern'
    this.revision = client.getNegotiatedProtocolVersion()!
  }

  get capabilities(): JsonObject {
    return asObject(this.client.handshake.capabilities)
  }

  get instructions(): string | undefined {
    return asString(this.client.handshake.instructions)
  }

  get serverInfo(): JsonObject {
    return asObject(this.client.getServerVersion())
  }

  get transportName(): string {
    return this.layer.transportName.name
  }

  /** Tells the server that a request which went straight to the message layer is given up. */
  cancel(id: unknown, stream: AbortController, owner?: Owner, params: JsonObject = {}): void {
    if (!this.layer.open.get(id)) return
    const message = {
      jsonrpc: '2.0',
      method: 'notifications/cancelled',
      params: this.#enveloped({...params, requestId: id}),
    }
    // Under 2026-07-28, closing a request's own stream is its cancellation.
    if (this.isModern && this.layer.hasPerRequestStream) stream.abort()
    else this.layer.send(message, {owner}).catch(() => stream.abort())
  }

  /** Fails the requests that `request` has open. */
  fail(cause: CliError): void {
    for (const request of this.#requests) request.reject(cause)
  }

  /** Whether `wake` must come before this request. */
  needsWaking(method: string): boolean {
    if (this.#waking) return true
    const {hasPerRequestStream, lastReceivedAt, open} = this.layer
    // With a stream of its own, such a request is as good a test as any.
    if (!this.isRemote || (hasPerRequestStream && isRepeatable(method))) return false
    return this.isAssumed || (open.size === 0 && (this.isSuspect || Date.now() - lastReceivedAt >= FRESH_SOCKET_MS))
  }

  /** Sends a request straight on the message layer. Unlike the SDK's client, it sends any method in any era. */
  async request(
    method: string,
    params: JsonObject,
    {headers, owner, signal}: {headers?: Record<string, string>; owner: Owner; signal: AbortSignal},
  ): Promise<JsonObject> {
    const [id, stream, response] = [this.layer.newId(), new AbortController(), deferred<JsonObject>()]
    this.#requests.add(response)
    this.layer
      .send(
        {id, jsonrpc: '2.0', method, params: this.#enveloped(params)},
        {headers, onResponse: ({message}) => response.resolve(message), owner, requestSignal: stream.signal},
      )
      .catch(response.reject)
    try {
      const {error, result} = await abortable(response.promise, signal)
      if (error) throw rpcFailure(error, method)!
      return asObject(result)
    } finally {
      this.#requests.delete(response)
      this.cancel(id, stream, owner)
    }
  }

  /**
   * Sends a harmless request, so that the next one is not the first to find that the way to the server has died.
   * Rejects when this channel must be replaced.
   */
  wake(owner: Owner, withinMs: number): Promise<void> {
    return (this.#waking ??= this.#wake(owner, Math.min(WAKE_MS, withinMs)).finally(() => (this.#waking = undefined)))
  }

  #enveloped(params: JsonObject): JsonObject {
    if (!this.isModern) return params
    return {
      ...params,
      _meta: {[PROTOCOL_VERSION_KEY]: this.revision, ...this.client.envelope, ...asObject(params._meta)},
    }
  }

  /** Whether anything came back in time. */
  async #probe(method: string, {requester}: Owner, withinMs: number): Promise<boolean> {
    const stop = new AbortController()
    const request = this.request(method, {}, {owner: {requester}, signal: stop.signal})
    const isInTime = await settlesWithin(request, withinMs)
    stop.abort()
    await request.catch((error: unknown) => {
      if (isInTime && (this.isAssumed || hasCode(error, 'AUTH_REQUIRED', 'SESSION_EXPIRED'))) throw error
    })
    return isInTime
  }

  async #wake(owner: Owner, withinMs: number): Promise<void> {
    const {layer} = this
    const startedAt = Date.now()
    const method = this.isModern ? 'server/discover' : 'ping'
    this.isSuspect = false
    // A dead socket is closed by the probe's end, and the next request opens another.
    if (layer.hasPerRequestStream) return void (await this.#probe(method, owner, withinMs))
    // Not every server answers a ping.
    for (const harmless of [method, 'tools/list'])
      if ((await this.#probe(harmless, owner, withinMs / 2)) || layer.lastReceivedAt >= startedAt) return
    throw new CliError('SESSION_EXPIRED', 'The server’s stream has gone silent.', 'Check your network.', {unsent: true})
  }
}
