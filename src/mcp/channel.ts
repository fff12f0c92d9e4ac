// A transport whose handshake is done. A connection has one at a time, and opens another when its server forgets it.
import {CliError, hasCode} from '../errors.js'
import {isRepeatable, PROTOCOL_VERSION_KEY} from '../json/rpc.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import {FRESH_SOCKET_MS} from '../limits.js'
import {now} from '../now.js'
import {abortable, deferred, settlesWithin} from '../waiting.js'
import type {LenientClient} from './client.js'
import {rpcFailure} from './failures.js'
import type {MessageLayer} from './messages.js'
import {mayHaveChanged, serverChanged} from './remedies.js'
import type {Owner} from './requester.js'

const WAKE_MS = {least: 1000, most: 5000}
// A server whose era was only remembered is probed after this much silence, and then has this long to answer.
const ASSUMED_SILENCE_MS = 2000
const ASSUMED_PROBE_MS = 3000

export class Channel {
  /** Whether anything but the handshake and lists has been sent, which may have left state on the server. */
  hasState = false
  /** A request got no reply at all, so the way to the server may be dead. */
  isSuspect = false
  readonly isModern: boolean
  readonly revision: string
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
    if (isAssumed) setTimeout(() => void this.#closeIfSilent(), ASSUMED_SILENCE_MS).unref()
  }

  get capabilities(): JsonObject {
    return asObject(this.client.handshake.capabilities)
  }

  get instructions(): string | undefined {
    return asString(this.client.handshake.instructions)
  }

  /** If so, headers mirror a request's marked arguments, and closing its stream cancels it. */
  get isModernHttp(): boolean {
    return this.isModern && this.layer.hasPerRequestStream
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
    if (this.isModernHttp) stream.abort()
    else this.layer.send(message, {owner}).catch(() => stream.abort())
  }

  /** Call it after a result. A legacy server may well answer a modern request, and only the result's form gives it away. */
  confirmEra(): void {
    if (this.isAssumed && !this.layer.hasModernResult) throw serverChanged()
    this.isAssumed = false
  }

  /** Whether `wake` must come before this request. */
  needsWaking(method: string): boolean {
    if (this.#waking) return true
    const {hasPerRequestStream, lastReceivedAt, open} = this.layer
    // A harmless request that has a stream of its own finds a dead socket as well as a probe does.
    if (!this.isRemote || (hasPerRequestStream && isRepeatable(method))) return false
    return this.isAssumed || (open.size === 0 && (this.isSuspect || now() - lastReceivedAt >= FRESH_SOCKET_MS))
  }

  /** Sends a request straight on the message layer. Unlike the SDK's client, it sends any method in any era. */
  async request(
    method: string,
    params: JsonObject,
    {headers, owner, signal}: {headers?: Record<string, string>; owner?: Owner; signal: AbortSignal},
  ): Promise<JsonObject> {
    const [id, stream, response] = [this.layer.newId(), new AbortController(), deferred<JsonObject>()]
    this.layer
      .send(
        {id, jsonrpc: '2.0', method, params: this.#enveloped(params)},
        {headers, onResponse: ({message}) => response.resolve(message), owner, requestSignal: stream.signal},
      )
      .catch(response.reject)
    try {
      const {error, result} = await abortable(response.promise, signal)
      if (error) throw rpcFailure(error, method, owner?.requester.serverWords)!
      return asObject(result)
    } finally {
      this.cancel(id, stream, owner)
    }
  }

  /**
   * Sends a harmless request, so that the next one is not the first to find that the way to the server has died.
   * Rejects when this channel must be replaced.
   */
  wake(owner: Owner, withinMs: number): Promise<void> {
    const ms = Math.max(WAKE_MS.least, Math.min(WAKE_MS.most, withinMs))
    return (this.#waking ??= this.#wake({requester: owner.requester}, ms).finally(() => (this.#waking = undefined)))
  }

  /** A legacy server may never answer a modern request. The requests that this fails are sent again, after a handshake. */
  async #closeIfSilent(): Promise<void> {
    if (!this.isAssumed || this.#waking) return
    try {
      await this.#probe('server/discover', ASSUMED_PROBE_MS)
      this.confirmEra()
    } catch (error) {
      if (this.isAssumed && mayHaveChanged(error as CliError)) await this.layer.close(serverChanged())
    }
  }

  #enveloped(params: JsonObject): JsonObject {
    if (!this.isModern) return params
    return {
      ...params,
      _meta: {[PROTOCOL_VERSION_KEY]: this.revision, ...this.client.envelope, ...asObject(params._meta)},
    }
  }

  /** Whether the server showed any sign of life in time. It need not know the method. */
  async #probe(method: string, withinMs: number, owner?: Owner): Promise<boolean> {
    const startedAt = now()
    const stop = new AbortController()
    const request = this.request(method, {}, {owner, signal: stop.signal})
    if (!(await settlesWithin(request, withinMs))) {
      stop.abort()
      return this.layer.lastReceivedAt >= startedAt
    }
    try {
      const result = await request
      // What was remembered of its capabilities may be a day old.
      if (this.isAssumed) this.client.handshake = result
    } catch (error) {
      if (this.isAssumed || hasCode(error, 'AUTH_REQUIRED', 'SESSION_EXPIRED') || (error as CliError).facts.tryNext)
        throw error
    }
    return true
  }

  async #wake(owner: Owner, withinMs: number): Promise<void> {
    const method = this.isModern ? 'server/discover' : 'ping'
    this.isSuspect = false
    // Giving the probe up closes a dead socket, and the next request opens another.
    if (this.layer.hasPerRequestStream) await this.#probe(method, withinMs, owner)
    // Not every server answers a ping.
    else if (
      !(await this.#probe(method, withinMs / 2, owner)) &&
      !(await this.#probe('tools/list', withinMs / 2, owner))
    )
      throw new CliError('SESSION_EXPIRED', 'The server’s stream has gone silent.', 'Check your network.')
    this.confirmEra()
  }
}
