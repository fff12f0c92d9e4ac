// A connected server as a program uses it.
import {messageOf, usageError} from '../errors.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type * as Api from '../library-api.js'
import {type Outcome, request} from '../mcp/any-request.js'
import {Call, type CallOptions} from '../mcp/call.js'
import {callTool} from '../mcp/call-tool.js'
import type {Connection} from '../mcp/connection.js'
import {timeoutsOf} from '../mcp/deadline.js'
import type {ConnectionEvent, ElicitHandler, Requester} from '../mcp/requester.js'
import {listTools} from '../mcp/tools.js'
import type {Server} from '../servers/server.js'
import type {User} from '../servers/user.js'
import {publicError} from './errors.js'
import {contained, elicitHandler, ownSignal} from './handlers.js'
import {asJson} from './values.js'

const VALIDATIONS = ['required', 'full', 'off']
// The SDK's client asks for progress on these. Any other method goes past it, since it knows only one era's.
const THROUGH_CLIENT = ['prompts/get', 'resources/read', 'tools/call']

export class LibraryServer implements Api.ConnectedServer {
  /** So that calls which share a function of the program also share their handler in the core. */
  readonly #handlers = new WeakMap<object, ElicitHandler>()
  readonly #onLog?: (entry: unknown) => void
  readonly #requester: Requester
  readonly #connection: Connection
  readonly #defaults: Api.ConnectOptions
  readonly #server: Server
  readonly #user: User

  // Its members are private to the language, so that printing the object shows no credential.
  constructor(connection: Connection, server: Server, user: User, defaults: Api.ConnectOptions) {
    ;[this.#connection, this.#server, this.#user, this.#defaults] = [connection, server, user, defaults]
    this.#onLog = contained(defaults.onLog?.bind(defaults), (error) => this.#warnOf('onLog', error))
    this.#requester = {
      caller: this,
      filter: server.filter,
      logLevel: defaults.onLog && 'debug',
      maskLog: (text): string => user.secrets.mask(text),
      onEvent: (event): void => this.#onEvent(event),
      serverName: server.name,
      serverWords: server.isKnown ? ['-s', server.name] : [],
    }
    connection.join(this.#requester)
    connection.secrets.share(user.secrets)
  }

  callTool(name: string, values: Api.Json = {}, options: Api.CallOptions = {}): Promise<Api.ToolResult> {
    return this.#run(options, async (calling) => {
      const {validate} = options
      if (validate !== undefined && !VALIDATIONS.includes(validate))
        throw usageError(`validate cannot be ${String(validate)}.`, `Give one of ${VALIDATIONS.join(', ')}.`)
      const outcome = await callTool(this.#connection, name, objectOf(values), {
        omitsServerLog: true,
        onWarning: (text) => this.#user.warn(text),
        // A guard that reads the list must see what the server says now.
        reusesList: !this.#server.filter?.isReadOnly,
        validate,
        ...calling,
      })
      const fault = this.#defaults.onWarning && (await outcome.outputFault())
      if (fault) this.#user.warn(fault)
      return outcome
    })
  }

  close(): Promise<void> {
    return this.#connection.close()
  }

  getPrompt(
    name: string,
    values: Record<string, string> = {},
    options?: Api.RequestOptions,
  ): Promise<Api.PromptResult> {
    return this.#request('prompts/get', {name, arguments: values}, options)
  }

  async listTools(options: Api.RequestOptions = {}): Promise<Api.Tool[]> {
    const {tools} = await this.#run<{tools: Api.Tool[]}>(options, async (calling) => {
      const listed = await listTools(new Call(this.#connection, calling))
      // A copy, since the connection goes on checking calls against its own.
      return {result: {tools: listed.map(({definition}) => asJson(definition))}}
    })
    return tools
  }

  readResource(uri: string, options?: Api.RequestOptions): Promise<Api.ResourceResult> {
    return this.#request('resources/read', {uri}, options)
  }

  request(method: string, params: Api.Json = {}, options?: Api.RequestOptions): Promise<Api.Json> {
    return this.#request(method, params, options, !THROUGH_CLIENT.includes(method))
  }

  /** Waits for the handshake, and leaves no server behind if it fails. */
  async start(signal: AbortSignal): Promise<void> {
    try {
      await new Call(this.#connection, this.#optionsFor({signal})).connect()
    } catch (error) {
      await this.close()
      throw error
    }
  }

  #handlerFor(onElicit: NonNullable<Api.RequestOptions['onElicit']>): ElicitHandler {
    if (!this.#handlers.has(onElicit))
      this.#handlers.set(
        onElicit,
        elicitHandler(onElicit, (error) => this.#warnOf('onElicit', error)),
      )
    return this.#handlers.get(onElicit)!
  }

  #onEvent(event: ConnectionEvent): void {
    if (event.type === 'warning') this.#user.warn(event.text)
    else if (event.type === 'forgiven' && event.kind === 'header-mark') this.#user.warn(event.detail)
    else if (event.type === 'log') this.#onLog?.(this.#user.secrets.mask(event.line))
    else if (event.type === 'notification' && event.method === 'notifications/message') this.#onLog?.(event.params.data)
  }

  #optionsFor(options: Api.RequestOptions): CallOptions {
    const {signal, timeout = this.#defaults.timeout} = options
    if (timeout !== undefined && !(typeof timeout === 'number' && timeout >= 0))
      throw usageError('The timeout is not a number of seconds.', 'Give one, or 0 to wait for ever.')
    /* eslint-disable @typescript-eslint/unbound-method -- these are plain callbacks */
    const {onElicit, onProgress} = options
    /* eslint-enable @typescript-eslint/unbound-method */
    const timeouts = timeoutsOf(timeout, this.#server)
    return {
      onElicit: onElicit && this.#handlerFor(onElicit),
      onProgress: contained(onProgress, (error) => this.#warnOf('onProgress', error)),
      requester: this.#requester,
      signal: ownSignal(signal),
      startTimeout: timeouts.startTimeout,
      timeout: timeouts.timeout,
    }
  }

  #request<T>(method: string, params: Api.Json, options: Api.RequestOptions = {}, isDirect = false): Promise<T> {
    return this.#run(options, (calling) => request(this.#connection, method, objectOf(params), {isDirect, ...calling}))
  }

  async #run<T>(options: Api.RequestOptions, work: (options: CallOptions) => Promise<Outcome>): Promise<T> {
    let outcome: Outcome
    try {
      await this.#connection.noticeLogin()
      outcome = await work(this.#optionsFor(options))
    } catch (error) {
      throw publicError(error, this.#user.secrets)
    }
    const {declined, result} = outcome
    if (declined) throw publicError(declined.withHint('Pass onElicit to answer it.'), this.#user.secrets, result)
    return result as T
  }

  #warnOf(handler: string, error: unknown): void {
    this.#user.warn(`${handler} failed: ${messageOf(error)}`)
  }
}

function objectOf(value: unknown): JsonObject {
  if (!isObject(value)) throw usageError('The arguments are not an object.', 'Pass one, as in {name: "Ada"}.')
  return asObject(asJson(value))
}
