// One open server: its transport and protocol client. Several sessions may share it.
import {setMaxListeners} from 'node:events'
import {basename} from 'node:path'
import {pathToFileURL} from 'node:url'

import type {Server} from '../servers/server.js'
import {CliError, hasCode} from '../errors.js'
import type {TransportContext} from '../plugin-api.js'
import {stringifyJson} from '../json/exact.js'
import {parseJson} from '../json/parse.js'
import type {JsonObject} from '../json/values.js'
import type {SharedFetch} from '../http/fetch.js'
import type {Environment} from '../environment.js'
import type {TransportExtension} from '../transports/registry.js'
import {deferred, settlesWithin, sleep} from '../waiting.js'
import {Audience} from './audience.js'
import {ConnectionSecrets} from './connection-secrets.js'
import {createLink} from './create-link.js'
import type {LenientClient} from './lenient-client.js'
import type {Link, Traffic} from './link.js'
import {ServerLog} from './server-log.js'
import type {ToolList} from './tools.js'

export interface Target {
  /** The caller's environment, which names proxies, client credentials and the place of tokens. */
  env: Environment
  /** Sends no stored token. */
  isAnonymous?: boolean
  server: Server
  /** Best first. */
  transports: TransportExtension[]
}

export interface Channel {
  client: LenientClient
  isModern: boolean
  link: Link
  transportName: string
}

// A server that does not speak Streamable HTTP answers its first POST with one of these.
const OTHER_TRANSPORT_STATUSES = [400, 404, 405]
const ROOTS_REQUEST_MS = 300
const ROOTS_APPLIED_MS = 75
const CLOSE_MS = 5000

export class Connection {
  readonly audience = new Audience()
  /** Why it can no longer be used. */
  failure?: CliError
  /** Whether a handshake has ever succeeded. */
  hasOpened = false
  /** The position in `noise` at the server's last message. */
  lastMessageAt = 0
  readonly log = new ServerLog('The server wrote:')
  readonly noise = new ServerLog('On stdout, in place of MCP messages, which are one line of JSON each:')
  readonly secrets = new ConnectionSecrets()
  /** The tool list as it was last fetched. Dropped when the server announces a change. */
  tools?: ToolList
  toolChanges = 0
  #channel?: Promise<Channel>
  readonly #closed = new AbortController()
  #closing?: Promise<void>
  #fetch?: Promise<SharedFetch>
  /** Work that closing waits for. */
  readonly #held = new Set<Promise<unknown>>()
  /** That of the channel. The others have been dropped, or have failed their handshake. */
  #link?: Link
  readonly #links = new Set<Link>()
  readonly #rootsAsked = deferred()

  constructor(readonly target: Target) {
    setMaxListeners(0, this.#closed.signal)
  }

  /** Connects on first use. */
  channel(): Promise<Channel> {
    return (this.#channel ??= this.#open().catch((error: CliError) => {
      if (hasCode(error, 'AUTH_REQUIRED', 'AUTH_FAILED')) this.#channel = undefined
      else this.failure ??= error
      throw error
    }))
  }

  close(): Promise<void> {
    return (this.#closing ??= (async (): Promise<void> => {
      this.failure ??= new CliError('CONNECTION_LOST', 'The connection was closed.', 'Run the command again.')
      await settlesWithin(Promise.allSettled([...this.#links].map((link) => link.end())), CLOSE_MS)
      if (this.#held.size > 0) await settlesWithin(Promise.allSettled(this.#held), CLOSE_MS)
      this.#closed.abort()
    })())
  }

  /** Drops a channel whose session has expired, unless another request has done so already. */
  expire(channel: Promise<Channel>): boolean {
    if (this.#channel !== channel) return false
    this.#channel = this.#link = this.tools = undefined
    return true
  }

  /** Starts afresh if another process has logged in or out: the server's session and tool list are the old login's. */
  async noticeLogin(): Promise<void> {
    const [channel, link] = [this.#channel, this.#link]
    if (!channel || !link || !(await (await this.#fetch)?.hasLoginChanged())) return
    if (this.expire(channel) && this.audience.members.size === 0) this.#drop(link)
  }

  listRoots(): JsonObject | undefined {
    const {roots = []} = this.target.server
    this.#rootsAsked.resolve()
    return roots.length > 0
      ? {roots: roots.map((path) => ({name: basename(path), uri: pathToFileURL(path).href}))}
      : undefined
  }

  #drop(link: Link): void {
    this.#links.delete(link)
    this.#hold(link.end())
  }

  #hold(work: Promise<unknown>): void {
    this.#held.add(work)
    void Promise.allSettled([work]).then(() => this.#held.delete(work))
  }

  async #open(): Promise<Channel> {
    let first: CliError | undefined
    for (const transport of this.target.transports) {
      const earlier = new Set(this.#links)
      try {
        return await this.#openThrough(transport)
      } catch (error) {
        if (hasCode(error, 'AUTH_REQUIRED', 'AUTH_FAILED')) {
          // Left open, an event stream would reconnect by itself after the login.
          for (const link of this.#links) if (!earlier.has(link)) this.#drop(link)
          throw error
        }
        const failure = error as CliError
        const also = `Through ${transport.declaration.name}: ${failure.message}`
        first = first?.with({details: [first.facts.details, also].filter(Boolean).join('\n')}) ?? failure
        if (!OTHER_TRANSPORT_STATUSES.includes(failure.facts.httpStatus ?? 0)) break
      }
    }
    throw first!
  }

  async #openThrough(extension: TransportExtension): Promise<Channel> {
    const {protocol, roots = []} = this.target.server
    const link = await this.#start(extension)
    // Loaded only now, while a local server is starting.
    const {handshake} = await import('./handshake.js')
    const client = await handshake(link, {
      hasRoots: roots.length > 0,
      onBadProbe: (detail) => this.audience.tell({detail, kind: 'probe', type: 'forgiven'}),
      onNotification: (method, params) => this.#notify(method, params),
      onRequest: async (method, params, id, signal) => {
        if (method === 'roots/list') return this.listRoots()
        return method === 'elicitation/create'
          ? this.audience.ask(params, link.questionOwners.get(id), signal)
          : undefined
      },
      onWarning: (text) => this.audience.tell({text, type: 'warning'}),
      revision: protocol,
    })

    const isModern = client.getProtocolEra() === 'modern'
    // Some legacy servers ask for roots just after the handshake and apply them a moment later.
    if (roots.length > 0 && !isModern && (await settlesWithin(this.#rootsAsked.promise, ROOTS_REQUEST_MS)))
      await sleep(ROOTS_APPLIED_MS)
    if (link.failure) throw link.failure
    this.hasOpened = true
    this.#link = link
    link.onFailure = (cause): void => {
      if (link !== this.#link) return
      this.failure ??= cause
      this.audience.tell({cause, type: 'closed'})
    }
    return {client, isModern, link, transportName: extension.declaration.name}
  }

  async #loadFetch(): Promise<SharedFetch> {
    const {env, isAnonymous, server} = this.target
    const [{SharedFetch}, {Remote}] = await Promise.all([import('../http/fetch.js'), import('../http/remote.js')])
    const remote = new Remote(server.entry, {
      env,
      hide: (...secrets) => this.secrets.add(secrets),
      hold: (work) => this.#hold(work),
      signal: this.#closed.signal,
    })
    return new SharedFetch(remote, isAnonymous)
  }

  #notify(method: string, params: JsonObject): void {
    if (method === 'notifications/tools/list_changed') {
      this.tools = undefined
      this.toolChanges++
    }
    this.audience.tell({method, params, type: 'notification'})
  }

  async #start(extension: TransportExtension): Promise<Link> {
    const tell = (traffic: Traffic): void => {
      if (traffic.direction === 'received') this.lastMessageAt = this.noise.position
      this.audience.tell(traffic)
    }
    const link = await createLink(extension, this.target.server.entry, this.#transportContext(), tell)
    if (this.failure) throw this.failure
    this.#links.add(link)
    await link.begin()
    return link
  }

  #transportContext(): TransportContext {
    const {signal} = this.#closed
    return {
      fetch: async (input, init) => (await (this.#fetch ??= this.#loadFetch())).fetch(input, init),
      forgive: (kind, detail) => {
        if (kind === 'noise') this.noise.add(detail)
        this.audience.tell({detail, kind, type: 'forgiven'})
      },
      log: (line) => {
        this.log.add(line)
        this.audience.tell({line, type: 'log'})
      },
      parse: parseJson,
      signal,
      stringify: (message) => stringifyJson(message),
    }
  }
}
