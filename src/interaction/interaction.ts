// One command's use of a connection, as its caller sees it: questions, progress, logins, -v and the cache of lists.
import type {CliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {type Outcome, request} from '../mcp/any-request.js'
import {Call, type CallOptions, type Progress} from '../mcp/call.js'
import {callTool, type ToArguments, type ToolCallOptions, type ToolOutcome} from '../mcp/call-tool.js'
import type {Connection} from '../mcp/connection.js'
import type {Timeout} from '../mcp/deadline.js'
import type {ConnectionEvent, ElicitHandler, Requester} from '../mcp/requester.js'
import type {Target} from '../servers/open.js'
import type {Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {ProgressDisplay} from '../terminal/progress.js'
import {type Answers, Elicitation} from './elicitation.js'
import type {LoginOffer, LoginPolicy} from './login-offer.js'
import {showEvent} from './verbose.js'

export interface InteractionSettings {
  answers: Answers
  /** Without it, a server's call for a login simply fails the request. */
  login?: LoginPolicy
  meta?: JsonObject
  /** The flags that choose the server, for hints. */
  serverWords?: string[]
  startTimeout?: Timeout
  timeout: Timeout
  /** 1 shows the server's log, 2 the messages too. */
  verbosity: number
}

export class Interaction {
  /** Each hears the events of the connection that are this command's, or everybody's. */
  readonly listeners = new Set<(event: ConnectionEvent) => void>()
  readonly requester: Requester
  readonly #elicitation: Elicitation
  readonly #leave: Array<() => void>
  #offer?: LoginOffer
  readonly #progress: ProgressDisplay
  readonly #remembering = new Set<Promise<void>>()

  constructor(
    readonly connection: Connection,
    readonly context: Context,
    /** As this caller resolved it. A kept connection was opened for the first caller's. */
    readonly target: Target,
    readonly settings: InteractionSettings,
  ) {
    const {login, serverWords, verbosity} = settings
    const {filter, name} = target.server
    this.#progress = new ProgressDisplay(context.stderr)
    this.#elicitation = new Elicitation(context, name, settings.answers)
    this.requester = {
      caller: context,
      filter,
      logIn: login && ((refusal, sentAt): Promise<void> => this.#logIn(login, refusal, sentAt)),
      // Under -v the log has been shown already.
      ...(verbosity > 0 ? {logLevel: 'debug'} : {maskLog: (text: string): string => context.secrets.mask(text)}),
      onElicit: this.#onElicit,
      onEvent: (event): void => this.#onEvent(event),
      serverName: name,
      serverWords,
    }
    this.#leave = [connection.join(this.requester), connection.secrets.share(context.secrets)]
  }

  get options(): CallOptions {
    const {context, requester, settings} = this
    const {meta, startTimeout, timeout} = settings
    return {
      meta,
      onElicit: this.#onElicit,
      onProgress: this.#onProgress,
      requester,
      signal: context.signal,
      startTimeout,
      timeout,
    }
  }

  get server(): Server {
    return this.target.server
  }

  /** For the functions of the core that take a call, such as `listTools`. */
  call(options?: Partial<CallOptions>): Call {
    return new Call(this.connection, {...this.options, ...options})
  }

  async callTool(name: string, toArguments: ToArguments, options?: Partial<ToolCallOptions>): Promise<ToolOutcome> {
    try {
      return await callTool(this.connection, name, toArguments, {...this.options, ...options})
    } finally {
      this.#progress.stop()
    }
  }

  /** Stops listening to the connection. */
  async end(): Promise<void> {
    this.#progress.stop()
    for (const leave of this.#leave) leave()
    await Promise.all(this.#remembering)
  }

  async request(method: string, params: JsonObject, options?: {isDirect?: boolean}): Promise<Outcome> {
    try {
      return await request(this.connection, method, params, {...this.options, ...options})
    } finally {
      this.#progress.stop()
    }
  }

  async #logIn(policy: LoginPolicy, refusal: CliError, sentAt: number): Promise<void> {
    const {LoginOffer} = await import('./login-offer.js')
    this.#progress.stop()
    this.#offer ??= new LoginOffer(this.context, this.target, policy, this.settings.answers.mayAsk)
    const login = this.#offer.answer(refusal, refusal.facts.challenge!, sentAt)
    // A login may refresh the last one, which an interrupt must not cut short.
    this.connection.hold(login)
    return login
  }

  readonly #onElicit: ElicitHandler = (params, signal) => {
    this.#progress.stop()
    return this.#elicitation.answer(params, signal)
  }

  #onEvent(event: ConnectionEvent): void {
    showEvent(event, this.settings.verbosity, this.context.stderr)
    if (event.type === 'declined') this.#elicitation.showShared(event.params)
    else if (event.type === 'list') this.#remember(event)
    for (const listener of this.listeners) listener(event)
  }

  readonly #onProgress = (progress: Progress): void => {
    if (!this.#elicitation.isAsking) this.#progress.update(progress)
  }

  /** On the next turn, so that the call which the list is for goes out first. */
  #remember({items, name}: ConnectionEvent & {type: 'list'}): void {
    const remembering = new Promise(setImmediate)
      .then(async () => (await import('../lists/cache.js')).rememberList(this.context, this.server, name, items))
      .finally(() => this.#remembering.delete(remembering))
    this.#remembering.add(remembering)
  }
}
