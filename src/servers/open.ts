// Makes the connection to a resolved server: hands the core its transports, and those their way to the network.
import {tokenFile} from '../auth/location.js'
import type {Environment} from '../environment.js'
import {isFile} from '../files/stats.js'
import type {SharedFetch} from '../http/fetch.js'
import {parseJson, parseVerbatim} from '../json/parse.js'
import {isContainer} from '../json/values.js'
import {Connection} from '../mcp/connection.js'
import type {BridgedClient} from '../mcp/handshake.js'
import type {Endpoint, EraMemory} from '../mcp/opening.js'
import type {FetchResponse, Transport} from '../plugin-api.js'
import {hasHttpScheme} from '../text/url.js'
import {createTransport, transportContext} from '../transports/context.js'
import {REPLAY, type TransportExtension} from '../transports/registry.js'
import {eraMemory} from './eras.js'
import type {Server} from './server.js'

export interface Target {
  /** Ignores what is remembered of the server's transport and era. */
  asksAfresh?: boolean
  bridged?: BridgedClient
  /** The caller's environment, which names proxies, client credentials and the place of tokens. */
  env: Environment
  /** Sends no stored token. */
  isAnonymous?: boolean
  /** The process is mcpcli's own, so it may catch what a plugin's transport throws with no caller. */
  ownsProcess?: boolean
  server: Server
  /** Best first. */
  transports: TransportExtension[]
}

/** Nothing is started until the connection is first used. */
export function open(target: Target): Connection {
  return new Connection((connection) => endpointOf(target, connection))
}

function endpointOf(target: Target, connection: Connection): Endpoint {
  const {bridged, server, transports} = target
  connection.secrets.add(server.commandOutputs ?? [])
  let fetching: Promise<SharedFetch> | undefined
  const shared = (): Promise<SharedFetch> => (fetching ??= loadFetch(target, connection))
  const context = transportContext({
    backlog: () => connection.backlog,
    async fetch(input, init) {
      const response = await (await shared()).fetch(input, init)
      return bridged ? paced(response, connection) : response
    },
    forgive: (kind, detail) => connection.emit({detail, kind, type: 'forgiven'}),
    log: (line) => connection.emit({line: String(line), type: 'log'}),
    parse(text) {
      const value = connection.keepsAllDigits ? parseVerbatim(text) : parseJson(text)
      if (isContainer(value)) connection.texts?.set(value, text)
      return value
    },
    preconnect(url, count) {
      // The first request meets the same fault, and reports it.
      shared()
        .then(({remote}) => remote.preconnect(new URL(url), count))
        .catch(() => {})
    },
    signal: connection.signal,
    trace: (line) => connection.emit({line, type: 'trace'}),
  })

  const isHosted = hasHttpScheme(server.entry.url ?? '')
  return {
    bridged,
    eras: isHosted && !target.isAnonymous && !bridged ? erasOf(target, shared) : undefined,
    hasLoginChanged: async () => (await fetching)?.hasLoginChanged() ?? false,
    isRemote: server.entry.url !== undefined,
    // A recording gives the handshake that it has, whichever revision is asked for.
    protocol: transports[0] === REPLAY ? undefined : server.protocol,
    roots: server.roots ?? [],
    transports: transports.map((extension) => ({
      async create(): Promise<Transport> {
        const create = (): Promise<Transport> => createTransport(extension, server.entry, context)
        if (!extension.plugin || !target.ownsProcess) return create()
        return (await import('../transports/uncaught.js')).catchingUncaught(create)
      },
      name: extension.declaration.name,
      plugin: extension.plugin,
    })),
  }
}

/** Its body is read no faster than a bridge's client takes the messages. */
function paced(response: FetchResponse, connection: Connection): FetchResponse {
  const chunks = response.chunks.bind(response)
  response.chunks = (): AsyncIterable<Uint8Array> => new PacedChunks(chunks()[Symbol.asyncIterator](), connection)
  return response
}

/** Unlike a generator, it adds no promise to a read while the client keeps up. */
class PacedChunks implements AsyncIterableIterator<Uint8Array> {
  constructor(
    private readonly chunks: AsyncIterator<Uint8Array>,
    private readonly connection: Connection,
  ) {}

  next(): Promise<IteratorResult<Uint8Array>> {
    return this.connection.backlog?.then(() => this.chunks.next()) ?? this.chunks.next()
  }

  async return(): Promise<IteratorResult<Uint8Array>> {
    await this.chunks.return?.()
    return {done: true, value: undefined}
  }

  [Symbol.asyncIterator](): this {
    return this
  }
}

function erasOf({asksAfresh, env, server}: Target, shared: () => Promise<SharedFetch>): EraMemory {
  const {headers = {}, transport, url} = server.identity ?? server.entry
  const identify = async (): Promise<unknown> => [
    url,
    transport,
    Object.entries(headers).sort(),
    await (await shared()).loginIdentity(),
  ]
  return eraMemory(env, identify, !asksAfresh)
}

async function loadFetch({env, isAnonymous = false, server}: Target, connection: Connection): Promise<SharedFetch> {
  const [{SharedFetch}, {Remote}] = await Promise.all([import('../http/fetch.js'), import('../http/remote.js')])
  const remote = new Remote(server.entry, {
    env,
    hide: (...secrets) => connection.secrets.add(secrets),
    hold: (work) => connection.hold(work),
    onExchange: (line) => connection.emit({line, type: 'trace'}),
    signal: connection.signal,
  })
  const tokens = remote.url && tokenFile(env, remote.url)
  return new SharedFetch(remote, {
    hasTokens: () => tokens !== undefined && isFile(tokens),
    loadAuthorizer: async () => new (await import('../auth/authorizer.js')).Authorizer(remote, isAnonymous),
    refreshHeaders: server.refreshHeaders?.bind(server),
  })
}
