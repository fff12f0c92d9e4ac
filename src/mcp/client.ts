// The SDK's client on the message layer, handing over each result as it came: its schemas would fail a whole reply for
// one odd field.
import {
  Client,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientOptions,
  type ConnectOptions,
  isJSONRPCResultResponse,
  ProtocolError,
  type Transport,
} from '@modelcontextprotocol/client'

import {isHandshake, METHOD_NOT_FOUND} from '../json/rpc.js'
import {isObject, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import type {Message} from '../plugin-api.js'
import {sendInitialized} from './initialized.js'
import type {MessageLayer, SendOptions} from './messages.js'
import type {Owner} from './requester.js'

export type {ClientOptions}

/** Resolves to undefined for a method that mcpcli does not offer. */
export type Answerer = (signal: AbortSignal) => Promise<JsonObject | undefined>

export interface ClientRequestOptions {
  headers?: Record<string, string>
  onprogress?: (progress: Message) => void
  owner?: Owner
  signal?: AbortSignal
}

const ANY_RESULT = {'~standard': {validate: (value: unknown) => ({value}), vendor: 'mcpcli', version: 1}} as const
const RESULT_TYPES = ['complete', 'input_required', 'task']

// Results are checked against their outputSchema elsewhere, where a mismatch does not lose them.
const NO_VALIDATOR = {getValidator: () => (data: never) => ({data, errorMessage: undefined, valid: true})} as never

export class LenientClient extends Client {
  /** What a modern request says of its client, in `_meta`. */
  readonly envelope: JsonObject
  /** The result of `initialize` or `server/discover`. */
  handshake: JsonObject = {}
  /** What answers each open request of the server, by its id. */
  readonly #answerers = new Map<unknown, Answerer>()
  readonly #detached = new AbortController()
  #lastTicket = 0
  readonly #openMethods = new Set<string>()
  /** The SDK passes `relatedRequestId` on to its transport untouched, so a ticket there finds a request's owner. */
  readonly #owners = new Map<unknown, Owner>()
  readonly #transport: Transport

  constructor(
    private readonly layer: MessageLayer,
    info: JsonObject,
    options: ClientOptions,
    /** More params for `initialize`. */
    private readonly more?: JsonObject,
  ) {
    super(info as never, {jsonSchemaValidator: NO_VALIDATOR, ...options})
    this.envelope = {[CLIENT_CAPABILITIES_META_KEY]: options.capabilities, [CLIENT_INFO_META_KEY]: info}
    this.#transport = {
      // The SDK closes after a refused handshake, and the server must outlive that.
      close: (): Promise<void> => Promise.resolve(),
      hasPerRequestStream: layer.hasPerRequestStream,
      send: (message, sending): Promise<void> => this.#send(message, sending),
      setProtocolVersion: (version): void => layer.setProtocolVersion(version),
      start: (): Promise<void> => Promise.resolve(),
    }
    this.fallbackRequestHandler = async ({id, method}, {mcpReq}): Promise<JsonObject> => {
      const answer = this.#answerers.get(id)
      this.#answerers.delete(id)
      const result = await answer?.(mcpReq.signal)
      if (!result) throw new ProtocolError(METHOD_NOT_FOUND, `mcpcli does not offer ${method}`)
      return result
    }
  }

  /** Fails its open requests, and gives up a probe that is still unanswered. */
  detach(): void {
    this.#detached.abort()
    this.#transport.onclose?.()
  }

  /** `answer` comes with a request of the server. */
  receive(message: JsonObject, method?: string, answer?: Answerer): void {
    const {result} = message
    if (answer && method !== 'ping') this.#answerers.set(message.id, answer)
    if (isObject(result) && isHandshake(method)) this.handshake = result
    const lacksType = isObject(result) && result.resultType == null && this.getProtocolEra() === 'modern'
    this.#transport.onmessage?.(
      (lacksType ? {...message, result: {...result, resultType: 'complete'}} : message) as never,
    )
  }

  /** Each call keeps its own clock, so the SDK's is off. */
  override request(request: {method: string; params?: JsonObject}, given?: Message): Promise<Message> {
    if (!this.#openMethods.has(request.method)) {
      this.#openMethods.add(request.method)
      for (const type of RESULT_TYPES) this.acceptResultType(request.method, type)
    }
    const {headers, onprogress, owner, signal} = (given ?? {}) as ClientRequestOptions
    const params = request.method === 'initialize' ? {...this.more, ...request.params} : request.params
    const ticket = ++this.#lastTicket
    if (owner) this.#owners.set(ticket, owner)
    // The SDK copies the request and sets these two, which V8 does much faster when the copy has them already.
    const whole = {jsonrpc: '2.0', id: ticket, method: request.method, params}
    return super
      .request(whole, ANY_RESULT, {headers, onprogress, relatedRequestId: ticket, signal, timeout: FOREVER_MS})
      .finally(() => this.#owners.delete(ticket))
  }

  shakeHands(options?: Pick<ConnectOptions, 'prior'>): Promise<void> {
    // The SDK builds its schema of a reply on first use. That is done now, while the server works on the first request.
    setImmediate(isJSONRPCResultResponse, {id: 0, jsonrpc: '2.0', result: {}})
    return this.connect(this.#transport, {...options, timeout: FOREVER_MS})
  }

  #send(message: JsonObject, given: SendOptions & {relatedRequestId?: unknown} = {}): Promise<void> {
    const {headers, onRequestStreamEnd, relatedRequestId, requestSignal} = given
    const {layer} = this
    if (message.method === 'notifications/initialized') return sendInitialized(() => layer.send(message))
    return layer.send(message, {
      headers,
      onRequestStreamEnd,
      // With a response, `relatedRequestId` would be the id of the server's request.
      owner: message.method === undefined ? undefined : this.#owners.get(relatedRequestId),
      requestSignal: message.method === 'server/discover' ? this.#detached.signal : requestSignal,
    })
  }
}
