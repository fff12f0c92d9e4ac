// Agrees on a protocol revision over a started transport, without starting the server twice.
import {CliError, findCliError, messageOf} from '../errors.js'
import {UNSUPPORTED_REVISION} from '../json/rpc.js'
import {asObject, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {VERSION} from '../package.js'
import {type ClientOptions, LenientClient} from './client.js'
import {
  callsForOtherTransport,
  endsHandshake,
  isRefusal,
  nextAfter,
  probeFault,
  SILENT_PROBE_MS,
} from './handshake-refusals.js'
import type {MessageLayer} from './messages.js'
import type {ConnectionEvent} from './requester.js'
import {capabilitiesOf, isModern, MODERN, narrowCapabilities, NEWEST_LEGACY, REVISIONS} from './revisions.js'

/** What a bridge tells the server of its own client. */
export interface BridgedClient {
  capabilities: JsonObject
  info?: JsonObject
  /** The other params of its `initialize`, such as `_meta`. */
  more?: JsonObject
  /** Tried first, so that nothing needs translating where the server speaks it too. */
  revision?: string
}

/** What an earlier handshake with the server came to. */
export interface Era {
  /** For a modern server: its answer to `server/discover`. */
  discover?: JsonObject
  transport: string
}

export interface HandshakeOptions {
  bridged?: BridgedClient
  emit(event: ConnectionEvent): void
  hasRoots: boolean
  /** Go through the older revisions also after a 404 or 405, which more often calls for another transport. */
  isLastResort?: boolean
  /** Is handed each client before its first message goes out. */
  onAttempt(client: LenientClient): void
  /** Try only this era. */
  prior?: Era
  /** The only revision to accept. */
  protocol?: string
}

// How long `server/discover` may take after a refused `initialize`. A legacy server may never answer it.
const DOUBTFUL_PROBE_MS = 2000

export function handshake(layer: MessageLayer, options: HandshakeOptions): Promise<LenientClient> {
  return new Handshake(layer, options).run()
}

class Handshake {
  constructor(
    private readonly layer: MessageLayer,
    private readonly options: HandshakeOptions,
  ) {}

  async run(): Promise<LenientClient> {
    const {bridged, prior, protocol} = this.options
    if (protocol) return isModern(protocol) ? this.#discover(FOREVER_MS) : this.#initialize(protocol)
    if (prior) return prior.discover ? this.#assume(prior.discover) : this.#initializeAny()
    // On one shared stream, some legacy servers exit or hang on anything but `initialize`.
    const probesFirst = bridged?.revision ? isModern(bridged.revision) : this.layer.hasPerRequestStream
    return probesFirst ? this.#probeFirst() : this.#initializeFirst(bridged?.revision)
  }

  #assume(discover: JsonObject): Promise<LenientClient> {
    return this.#attempt(MODERN, {}, discover)
  }

  async #attempt(revision: string, options: ClientOptions, discover?: JsonObject): Promise<LenientClient> {
    const {bridged, hasRoots, protocol} = this.options
    const isFallback = revision < (bridged?.revision ?? NEWEST_LEGACY)
    const given = bridged && (isFallback ? narrowCapabilities(bridged.capabilities, revision) : bridged.capabilities)
    const capabilities = {...(hasRoots && {roots: {}}), ...(given ?? capabilitiesOf(revision))}
    const logger = {warn: (text: unknown): void => this.options.emit({text: String(text), type: 'warning'})}
    const info = bridged?.info ?? {name: 'mcpcli', version: VERSION}
    const client = new LenientClient(this.layer, info, {...options, capabilities, logger}, bridged?.more)
    this.options.onAttempt(client)
    try {
      if (discover) client.handshake = discover
      await client.shakeHands(discover && {prior: {discover: discover as never, kind: 'modern'}})
      return client
    } catch (cause) {
      client.detach()
      const {code, data} = asObject(cause)
      const hint = protocol ? 'Drop --protocol to let the two agree.' : 'Run again with -vv to see the messages.'
      if (typeof code !== 'number')
        throw (
          findCliError(cause) ??
          this.layer.failure ??
          new CliError('PROTOCOL', `The handshake failed: ${messageOf(cause)}`, hint, {cause})
        )
      throw new CliError('PROTOCOL', `The server refused the handshake: ${messageOf(cause)}`, hint, {
        details: data === undefined ? undefined : JSON.stringify(data),
        rpcCode: code,
        rpcData: data,
      })
    }
  }

  #discover(timeoutMs: number): Promise<LenientClient> {
    return this.#attempt(MODERN, {versionNegotiation: {mode: {pin: MODERN}, probe: {timeoutMs}}})
  }

  #initialize(revision: string): Promise<LenientClient> {
    const others = this.options.protocol ? [] : [...REVISIONS.filter((other) => !isModern(other)), '2024-10-07']
    return this.#attempt(revision, {supportedProtocolVersions: [...new Set([revision, ...others])]})
  }

  /** A server may refuse a revision, or a capability that came with it, in any words. The first refusal is reported. */
  async #initializeAny(first = NEWEST_LEGACY): Promise<LenientClient> {
    let refusal: CliError | undefined
    for (let revision: string | undefined = first; revision;) {
      try {
        return await this.#initialize(revision)
      } catch (thrown) {
        const error = thrown as CliError
        if (!isRefusal(error)) throw refusal && this.layer.failure ? refusal : error
        refusal = refusal?.with({tryNext: refusal.facts.tryNext || error.facts.tryNext}) ?? error
        revision = callsForOtherTransport(error) && !this.options.isLastResort ? undefined : nextAfter(revision, error)
      }
    }
    throw refusal!
  }

  async #initializeFirst(revision?: string): Promise<LenientClient> {
    try {
      return await this.#initializeAny(revision)
    } catch (thrown) {
      const refusal = thrown as CliError
      if (!isRefusal(refusal) || this.layer.failure) throw refusal
      const isClear = refusal.facts.rpcCode === UNSUPPORTED_REVISION
      return this.#discover(isClear ? FOREVER_MS : DOUBTFUL_PROBE_MS).catch(() => Promise.reject(refusal))
    }
  }

  async #probeFirst(): Promise<LenientClient> {
    let fault: string | undefined
    try {
      if (!this.options.isLastResort) return await this.#discover(SILENT_PROBE_MS)
    } catch (thrown) {
      const error = thrown as CliError
      if (endsHandshake(error) || this.layer.failure) throw error
      fault = probeFault(error)
    }

    try {
      const client = await this.#initializeAny()
      if (fault) this.options.emit({detail: fault, kind: 'probe', type: 'forgiven'})
      return client
    } catch (thrown) {
      const refusal = thrown as CliError
      const mayBeModern = refusal.facts.rpcCode !== undefined || refusal.facts.httpStatus === 400
      if (!mayBeModern || !(fault || refusal.facts.rpcCode === UNSUPPORTED_REVISION)) throw refusal
      // A modern server after all, which was slow or failing when it was probed.
      return this.#discover(FOREVER_MS).catch((error: CliError) =>
        Promise.reject(error.facts.isTransient ? error : refusal),
      )
    }
  }
}
