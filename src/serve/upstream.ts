// The server behind a bridge: started by the first request, and again by the first after it has gone.
import {CliError, hasCode, toCliError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import type {BridgedClient} from '../mcp/handshake.js'
import {NO_TIMEOUT, Relay} from '../mcp/relay.js'
import type {ConnectionEvent} from '../mcp/requester.js'
import {capabilitiesOf, isModern, NEWEST_LEGACY} from '../mcp/revisions.js'
import type {Context} from '../terminal/context.js'
import {abortable} from '../waiting.js'
import type {Backlog} from './backlog.js'
import type {Client} from './client.js'
import {LegacyToLegacy} from './eras/legacy-to-legacy.js'
import {ModernToModern} from './eras/modern-to-modern.js'
import type {Ends, Route} from './eras/route.js'

/** How the command reaches its server. */
export interface Backend {
  /** Of the server's one client, for whom the server then waits. */
  backlog?: Backlog
  context: Context
  /** Whether the server is kept alive, and so may have other clients. */
  isKept: boolean
  open(bridged?: BridgedClient): Promise<Interaction>
  release(interaction: Interaction): Promise<void>
}

/** A server whose handshake is done. */
export interface Link {
  interaction: Interaction
  isModern: boolean
  relay: Relay
  route: Route
}

export class Upstream {
  readonly #closed = new AbortController()
  #link?: Link
  #opening?: Promise<Link>
  /** Some legacy servers exit or hang on anything but `initialize`. */
  #refusesProbe = false
  readonly #releases = new Set<Promise<void>>()

  constructor(
    private readonly backend: Backend,
    private readonly client: Client,
  ) {}

  /** Undefined unless the server is up. */
  get current(): Link | undefined {
    const link = this.#link
    if (!link) return undefined
    const {current, failure} = link.relay.connection
    // A hosted server may have been replaced by one of the other era.
    return failure || (current && current.isModern !== link.isModern) ? undefined : link
  }

  /** Undefined unless the server is starting. */
  get opening(): Promise<Link> | undefined {
    return this.#opening
  }

  async close(): Promise<void> {
    this.#closed.abort(new CliError('CONNECTION_LOST', 'The bridge has stopped.', 'Connect again.', {unsent: true}))
    await this.#opening?.catch(() => {})
    this.#drop()
    await Promise.all(this.#releases)
  }

  connect(): Promise<Link> {
    return (this.#opening ??= this.#open().finally(() => (this.#opening = undefined)))
  }

  /** A server that others share is told nothing of this client, but for the era that needs no translation. */
  #bridged(): BridgedClient | undefined {
    if (this.backend.isKept) return undefined
    const {declared, isMany} = this.client
    const revision = this.#refusesProbe ? NEWEST_LEGACY : declared.revision
    return isMany ? {capabilities: capabilitiesOf(NEWEST_LEGACY), revision} : {...declared, revision}
  }

  #drop(): void {
    const link = this.#link
    this.#link = undefined
    link?.route.close?.()
    if (link) this.#release(link)
  }

  async #open(): Promise<Link> {
    const {backend, client} = this
    const {signal} = this.#closed
    signal.throwIfAborted()
    this.#drop()
    const bridged = this.#bridged()
    const interaction = await backend.open(bridged)
    const relay = relayFor(interaction, backend)
    try {
      const channel = await abortable(interaction.call({signal}).connect(), signal)
      const route = await routeBetween({channel, client, isShared: backend.isKept || client.isMany, relay})
      relay.listen(route)
      interaction.listeners.add((event) => {
        // A server that the bridge itself ends is no longer its link.
        if (event.type === 'lost' && relay.connection.failure && this.#link?.relay === relay)
          backend.context.warn(`${event.cause.message} The next request starts it again.`)
      })
      return (this.#link = {interaction, isModern: channel.isModern, relay, route})
    } catch (thrown) {
      this.#release({interaction, relay})
      const error = toCliError(thrown).with({unsent: true})
      const wasProbed = isModern(bridged?.revision ?? '') && !interaction.server.protocol
      if (!wasProbed || interaction.connection.endpoint.isRemote || !hasCode(error, 'SERVER_EXITED', 'TIMEOUT'))
        throw error
      this.#refusesProbe = true
      return this.#open().catch((second: unknown) => {
        this.#refusesProbe = false
        throw second
      })
    }
  }

  #release({interaction, relay}: Pick<Link, 'interaction' | 'relay'>): void {
    relay.close()
    const releasing = this.backend.release(interaction).finally(() => this.#releases.delete(releasing))
    this.#releases.add(releasing)
  }
}

function relayFor(interaction: Interaction, {backlog, context, isKept}: Backend): Relay {
  const {connection, listeners, options, requester, settings} = interaction
  listeners.add((event) => {
    // An editor keeps a server's stderr as its log. Under -v it is shown already.
    if (event.type === 'log' && settings.verbosity === 0) context.stderr.log(event.line)
  })
  // A command's own notice of this tells how to answer with flags, which a bridge does not have.
  const onEvent = (event: ConnectionEvent): void =>
    event.type === 'declined'
      ? context.warn(
          'A question of the server was declined, since it could have been about any of several clients’ calls.',
        )
      : requester.onEvent!(event)
  const caller = isKept ? {} : requester.caller
  return new Relay(connection, {
    meta: Object.keys(settings.meta ?? {}).length > 0 ? settings.meta : undefined,
    requester: {
      ...requester,
      backlog: () => backlog?.caughtUp,
      caller,
      logLevel: undefined,
      onElicit: undefined,
      onEvent,
    },
    signal: options.signal,
    // The client has a clock of its own, so there is none here unless the user set one.
    timeout: settings.timeout.isHard ? settings.timeout : NO_TIMEOUT,
  })
}

async function routeBetween(ends: Ends): Promise<Route> {
  const isClientModern = isModern(ends.client.declared.revision!)
  if (isClientModern === ends.channel.isModern) return new (isClientModern ? ModernToModern : LegacyToLegacy)(ends)
  return isClientModern
    ? new (await import('./eras/modern-to-legacy.js')).ModernToLegacy(ends)
    : new (await import('./eras/legacy-to-modern.js')).LegacyToModern(ends)
}
