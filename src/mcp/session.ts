// One caller's use of a connection: its clock, its questions, what it is shown, and what its failures say.
import type {LoginOffer, LoginPolicy} from '../interaction/login-offer.js'
import type {Server} from '../servers/server.js'
import {CliError, findCliError} from '../errors.js'
import {asObject, type JsonObject} from '../json/values.js'
import {MAX_QUESTION_ROUNDS} from '../limits.js'
import type {Context} from '../terminal/context.js'
import {type Progress, ProgressDisplay} from '../terminal/progress.js'
import {abortable, sleep} from '../waiting.js'
import type {ConnectionEvent, Member} from './audience.js'
import type {Channel, Connection} from './connection.js'
import {Deadline, type Timeout} from './deadline.js'
import {requestFailure} from './failures.js'
import {answerInputRequests} from './input-requests.js'
import {type Answers, PAGES_REQUIRED, Questions} from '../interaction/elicitation.js'
import {showEvent} from '../interaction/verbose.js'

export interface SessionOptions {
  answers: Answers
  /** Without it, a server's call for a login simply fails the request. */
  login?: LoginPolicy
  /** As this caller resolved it. A kept connection has the first caller's, whose tool filter may be older. */
  server: Server
  timeout: Timeout
  /** 1 shows the server's log, 2 the messages too. */
  verbosity: number
}

export interface RequestOptions {
  /** Shares the clock of a larger piece of work. */
  deadline?: Deadline
  /** For `tools/call`: the schema marks the arguments that are also sent as headers. */
  inputSchema?: JsonObject
  onProgress?(progress: Progress): void
}

// stderr is another pipe than stdout, so what the server wrote before a reply may arrive after it.
const LATE_LOG_MS = 15
const STATE_ONLY_PAUSE_MS = 250
let lastId = 0

export class Session implements Member {
  readonly id = ++lastId
  readonly listeners = new Set<(event: ConnectionEvent) => void>()
  readonly progress: ProgressDisplay
  readonly questions: Questions
  /** The channels that are open already, so that a request on one needs no second clock. */
  readonly #channels = new WeakMap<Promise<Channel>, Channel>()
  readonly #deadlines = new Set<Deadline>()
  #offer?: LoginOffer
  #openCalls = 0
  #pauses = 0
  readonly #stopHiding: () => void

  constructor(
    readonly connection: Connection,
    readonly context: Context,
    readonly options: SessionOptions,
  ) {
    this.progress = new ProgressDisplay(context.stderr)
    this.questions = new Questions(context, this.server.name, options.answers)
    connection.audience.members.add(this)
    this.#stopHiding = connection.secrets.share(context.stderr.secrets)
  }

  get isWaiting(): boolean {
    return this.#openCalls > 0
  }

  get server(): Server {
    return this.options.server
  }

  ask(params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    return this.offTheClock(() => this.questions.answer(params, signal))
  }

  /** Waits for the handshake. */
  async connect(): Promise<Channel> {
    return this.withChannel((channel) => Promise.resolve(channel))
  }

  end(): void {
    this.progress.stop()
    this.#stopHiding()
    this.connection.audience.members.delete(this)
  }

  hear(event: ConnectionEvent): void {
    showEvent(event, this.options.verbosity, this.context.stderr)
    for (const listener of this.listeners) listener(event)
  }

  /** What the server wrote to stderr since that position, and to stdout since its last message, unless -v has shown it. */
  async logSince(position: number): Promise<string | undefined> {
    if (this.options.verbosity > 0 || this.server.entry.url !== undefined) return undefined
    await sleep(LATE_LOG_MS)
    const {lastMessageAt, log, noise} = this.connection
    const mask = (text: string): string => this.context.stderr.secrets.mask(text)
    return [noise.since(lastMessageAt, mask), log.since(position, mask)].filter(Boolean).join('\n') || undefined
  }

  missQuestion(params: JsonObject): void {
    this.questions.miss(
      params,
      'Several callers share this server, and it does not say whose call the question is about. Call it alone, or without --keep-alive.',
    )
  }

  /** Stops every timeout of this session, for as long as a person takes. */
  async offTheClock<T>(work: () => Promise<T>): Promise<T> {
    this.progress.stop()
    this.#pauses++
    for (const deadline of this.#deadlines) deadline.pause()
    try {
      return await work()
    } finally {
      if (--this.#pauses === 0) for (const deadline of this.#deadlines) deadline.run()
    }
  }

  async onTheClock<T>(
    awaited: string,
    work: (deadline: Deadline) => Promise<T>,
    timeout = this.options.timeout,
  ): Promise<T> {
    const deadline = new Deadline(timeout, awaited, this.context.signal)
    this.#deadlines.add(deadline)
    if (this.#pauses === 0) deadline.run()
    try {
      return await work(deadline)
    } finally {
      this.#deadlines.delete(deadline)
      deadline.end()
    }
  }

  /** Sends a request, and repeats it with the answers for as long as a modern server asks for input. */
  async request(method: string, params: JsonObject = {}, options: RequestOptions = {}): Promise<JsonObject> {
    let extra: JsonObject = {}
    for (let round = 0; round < MAX_QUESTION_ROUNDS; round++) {
      const result = await this.withChannel((channel) => {
        const send = (deadline: Deadline): Promise<JsonObject> =>
          this.#send(channel, method, {...params, ...extra}, deadline, options)
        return options.deadline ? send(options.deadline) : this.onTheClock(`the reply to ${method}`, send)
      })
      if (result.resultType === 'complete') return withoutResultType(result)
      if (result.resultType !== 'input_required') return result

      const inputResponses = await answerInputRequests(this, result.inputRequests, this.context.signal)
      const hasResponses = Object.keys(inputResponses).length > 0
      if (!hasResponses) await abortable(sleep(STATE_ONLY_PAUSE_MS), this.context.signal)
      extra = {
        ...(hasResponses && {inputResponses}),
        ...(result.requestState != null && {requestState: result.requestState}),
      }
    }
    throw new CliError(
      'LIMIT',
      `The server still asks for input after the limit of ${MAX_QUESTION_ROUNDS} rounds.`,
      'Run again with -vv to see what it asks.',
    )
  }

  /** Runs work on the open channel, and again only if the server did not accept it. */
  async withChannel<T>(work: (channel: Channel) => Promise<T>): Promise<T> {
    for (let hasRenewed = false; ;) {
      const opening = this.connection.channel()
      const logins = this.#offer?.count ?? 0
      try {
        return await work(await this.#opened(opening))
      } catch (thrown) {
        const error = findCliError(thrown)
        if (error?.code === 'AUTH_REQUIRED') await this.#logIn(error, logins)
        else if (error?.code === 'SESSION_EXPIRED' && !hasRenewed) {
          hasRenewed = true
          if (this.connection.expire(opening))
            this.context.stderr.warn(
              'The server’s session had expired. A new one is opened, without the old one’s state.',
            )
        } else throw thrown
      }
    }
  }

  /** Throws unless the refused request may be sent again. */
  async #logIn(refusal: CliError, loginsBefore: number): Promise<void> {
    const {answers, login} = this.options
    const {challenge, unsent} = refusal.facts
    if (!login || !challenge || !unsent) throw refusal
    const {LoginOffer} = await import('../interaction/login-offer.js')
    const offer = (this.#offer ??= new LoginOffer(this.context, this.connection.target, login, answers.mayAsk))
    await this.offTheClock(() => offer.answer(refusal, challenge, loginsBefore)).catch((error: unknown): never => {
      throw findCliError(error)?.with({unsent: true}) ?? error
    })
    // What a server lists may depend on who asks.
    this.connection.tools = undefined
  }

  async #opened(opening: Promise<Channel>): Promise<Channel> {
    if (this.#channels.has(opening)) return this.#channels.get(opening)!
    const channel = await this.onTheClock('the server’s handshake', ({signal}) => abortable(opening, signal)).catch(
      async (error: CliError) => {
        throw await this.#withLog(error.with({unsent: true}), 0)
      },
    )
    this.#channels.set(opening, channel)
    if (this.options.verbosity > 0 && !channel.isModern && channel.client.getServerCapabilities()?.logging)
      channel.client
        .request({method: 'logging/setLevel', params: {level: 'debug'}}, {relatedRequestId: this.id})
        .catch(() => {})
    return channel
  }

  async #send(
    {client, isModern, link}: Channel,
    method: string,
    given: JsonObject,
    deadline: Deadline,
    options: RequestOptions,
  ): Promise<JsonObject> {
    const {signal} = deadline
    const logPosition = this.connection.log.position
    const stopped = link.failure ?? (signal.reason as CliError | undefined)
    const mayAsk = !method.endsWith('/list')
    const params =
      isModern && this.options.verbosity > 0 ? {...given, _meta: {'io.modelcontextprotocol/logLevel': 'debug'}} : given
    const onprogress = (progress: Progress): void => {
      deadline.noteProgress()
      if (this.#pauses === 0) (options.onProgress ?? this.progress.update.bind(this.progress))(progress)
    }
    const sending = {relatedRequestId: this.id, signal, ...(mayAsk && {onprogress})}

    if (mayAsk) this.#openCalls++
    try {
      if (stopped) throw stopped
      if (!options.inputSchema || !isModern) return (await client.request({method, params}, sending)) as JsonObject
      const toolDefinition = {inputSchema: options.inputSchema as never, name: String(params.name)}
      return await client.callTool(params as never, {...sending, toolDefinition})
    } catch (error) {
      if (signal.aborted && mayAsk) this.connection.audience.abandonCall(this)
      const {code, data} = asObject(error)
      if (code === PAGES_REQUIRED) throw await this.offTheClock(() => this.questions.offerPages(data, signal))
      const failure =
        stopped?.with({unsent: true}) ?? (signal.reason as CliError | undefined) ?? requestFailure(error, method, link)
      throw await this.#withLog(failure, failure.code === 'SERVER_EXITED' ? 0 : logPosition)
    } finally {
      if (mayAsk) this.#openCalls--
    }
  }

  async #withLog(error: CliError, position: number): Promise<CliError> {
    const log = this.context.signal.aborted ? undefined : await this.logSince(position)
    return log ? error.with({details: [error.facts.details, log].filter(Boolean).join('\n')}) : error
  }
}

export function withoutResultType({resultType: _type, ...result}: JsonObject): JsonObject {
  return result
}
