// One client and its server, whichever transport the client came by.
import {CliError, toCliError} from '../errors.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {BridgedClient} from '../mcp/handshake.js'
import type {Payload, Reply} from '../mcp/relay-messages.js'
import {isModern, NEWEST_LEGACY, REVISIONS} from '../mcp/revisions.js'
import {VERSION} from '../package.js'
import {report} from '../terminal/report.js'
import {abortable} from '../waiting.js'
import {Client, ClientRequest, type Outlet} from './client.js'
import {envelopeFault, revisionFault} from './envelope.js'
import {type Incoming, response} from './messages.js'
import {failureReply, noSuchMethod} from './replies.js'
import {type Backend, type Link, Upstream} from './upstream.js'

/** Gives the refusal of a call that does not fit the server's definition of its tool. */
export type ToolCheck = (tool?: JsonObject) => Reply | undefined

/** What `initialize` says of its client. */
export function declaredBy({params = {}}: Payload): BridgedClient {
  const {capabilities, clientInfo, protocolVersion, ...more} = params
  const revision = REVISIONS.find((known) => known === protocolVersion && !isModern(known)) ?? NEWEST_LEGACY
  return {capabilities: asObject(capabilities), info: isObject(clientInfo) ? clientInfo : undefined, more, revision}
}

export class Bridge {
  readonly isModern: boolean
  /** Why the server last failed to start, unless it has started since. */
  startFailure?: {at: number; error: CliError}
  readonly #client: Client
  #isClosed = false
  /** Each request that awaits its response, with the work that ends in sending it. */
  readonly #open = new Map<ClientRequest, Promise<void>>()
  readonly #upstream: Upstream

  /** Without `deliver`, it serves any number of modern clients. */
  constructor(
    private readonly backend: Backend,
    declared: BridgedClient,
    deliver?: (message: JsonObject) => void,
  ) {
    this.isModern = isModern(declared.revision!)
    this.#client = new Client(declared, deliver)
    this.#upstream = new Upstream(backend, this.#client)
  }

  /** Answers a request of the server in the client's place. */
  answer(id: unknown, reply: Reply): void {
    this.#client.onAnswer(id, reply)
  }

  /** Fails what is open, and ends the server unless it is kept. */
  async close(): Promise<void> {
    this.#isClosed = true
    const cause = new CliError('CONNECTION_LOST', 'The bridge stopped before the server had answered.', '')
    for (const request of this.#open.keys()) request.cancel(cause)
    await Promise.all(this.#open.values())
    await this.#upstream.close()
  }

  /** Resolves when no response is still to come. A subscription would never end. */
  async drained(): Promise<void> {
    for (const [{method}, work] of this.#open) if (method !== 'subscriptions/listen') await work
  }

  /** `outlet` is ended for a message that is answered. Returns the request, if it is one. */
  receive(message: Incoming, outlet: Outlet, checkTool?: ToolCheck): ClientRequest | undefined {
    if (message.type === 'invalid') return void outlet.end(response(message.id, message.reply))
    this.#client.noteHeard()
    if (message.type === 'response') return void this.#client.onAnswer(message.id, message.reply)
    if (message.type === 'notification')
      return void this.#onNotification({method: message.method, params: message.params})

    const {id, method, params} = message
    if (method === 'initialize' && !this.isModern) this.#client.holdBack()
    const request = new ClientRequest(id, method, params, outlet, this.#client.isMany ? {} : undefined)
    this.#open.set(request, this.#serve(request, checkTool))
    return request
  }

  async #connect(signal: AbortSignal): Promise<Link> {
    const isFirst = !this.#upstream.opening
    const connecting = this.#upstream.connect()
    if (isFirst)
      connecting.then(
        () => (this.startFailure = undefined),
        (error: CliError) => {
          this.startFailure = {at: Date.now(), error}
          if (!this.#isClosed) void report(error, this.backend.context)
        },
      )
    return abortable(connecting, signal).catch((error: unknown) => {
      throw error instanceof CliError ? error.with({unsent: true}) : error
    })
  }

  /** Whatever the server agreed to, the client goes on in its own revision. */
  #greeting({error, result}: Reply): Reply {
    if (error) return {error}
    const serverInfo = {name: 'mcpcli', version: VERSION, ...asObject(result.serverInfo)}
    const protocolVersion = this.#client.declared.revision
    return {result: {...result, capabilities: asObject(result.capabilities), protocolVersion, serverInfo}}
  }

  #onNotification(notification: Payload): void {
    const {method, params = {}} = notification
    // The bridge has sent this one already, with its own handshake.
    if (method === 'notifications/initialized') return
    if (method === 'notifications/cancelled') {
      // Among many clients an id names no one request.
      if (this.#client.isMany) return
      for (const request of this.#open.keys()) if (request.hasId(params.requestId)) request.cancel(params)
      return
    }
    const {current, opening} = this.#upstream
    if (current) current.route.notify(notification)
    else
      opening?.then(
        ({route}) => route.notify(notification),
        () => {},
      )
  }

  async #reply(request: ClientRequest, checkTool?: ToolCheck): Promise<Reply> {
    const {method} = request
    const fault = this.isModern && (envelopeFault(request) ?? revisionFault(request))
    if (fault) return fault
    if (this.isModern && method === 'initialize') return noSuchMethod(method)
    const {relay, route} = this.#upstream.current ?? (await this.#connect(request.signal))
    if (method === 'initialize') return this.#greeting(await route.request(request))
    const refusal = checkTool?.(await relay.findTool(request.params?.name, request, (tool) => !checkTool(tool)))
    return refusal ?? route.request(request)
  }

  async #serve(request: ClientRequest, checkTool?: ToolCheck): Promise<void> {
    const {id, method, outlet} = request
    let reply: Reply
    try {
      reply = await this.#reply(request, checkTool)
    } catch (error) {
      reply = failureReply(toCliError(error), method, this.backend.context.secrets)
    }
    this.#open.delete(request)
    const isCancelled = request.reason !== undefined && !(request.reason instanceof CliError)
    outlet.end(isCancelled ? undefined : response(id, reply))
    if (method === 'initialize') this.#client.noteGreeted()
  }
}
