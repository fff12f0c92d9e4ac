// One piece of work for a requester, such as a tool call with its list, its questions and its task.
// It holds all that belongs to that work alone: its signal, its clock, its handlers and what became of its questions.
import {CliError, findCliError, hasCode, isInterrupt, toCliError} from '../errors.js'
import {isRepeatable} from '../json/rpc.js'
import type {JsonObject} from '../json/values.js'
import {now} from '../now.js'
import {abortable, sleep} from '../waiting.js'
import type {Channel} from './channel.js'
import type {Connection} from './connection.js'
import {Deadline, DEFAULT_TIMEOUT, type Timeout} from './deadline.js'
import {type Remedy, remedyFor, serverChanged} from './remedies.js'
import {repeat} from './repeat.js'
import type {ElicitHandler, Owner, Requester} from './requester.js'

export interface Progress {
  message?: string
  progress?: number
  total?: number
}

export interface CallOptions {
  /** Added to the `_meta` of the request that does the work. */
  meta?: JsonObject
  /** Leaves the server's log off its own answers (an error, or a result with `isError`), which spares a short wait. */
  omitsServerLog?: boolean
  /** Without it, a question is declined. */
  onElicit?: ElicitHandler
  /** Gets the log messages that the protocol ties to this call. The others are events of the connection. */
  onLog?: (params: JsonObject) => void
  onProgress?: (progress: Progress) => void
  requester: Requester
  signal: AbortSignal
  /** For the handshake, where that may take another time than a reply. */
  startTimeout?: Timeout
  timeout?: Timeout
}

// stderr is another pipe than stdout, so what the server wrote before a reply may arrive after it.
const LATE_LOG_MS = 15

export class Call implements Owner {
  readonly onElicit?: ElicitHandler
  readonly onLog?: (params: JsonObject) => void
  readonly requester: Requester
  tools?: JsonObject[]
  readonly warnings: string[] = []
  #deadline?: Deadline
  /** How many pieces of work share the deadline. */
  #deadlineUsers = 0
  #declined?: 'in doubt' | 'its own'
  #pauses = 0

  constructor(
    readonly connection: Connection,
    readonly options: CallOptions,
  ) {
    this.onElicit = options.onElicit
    this.onLog = options.onLog
    this.requester = options.requester
  }

  /** The error to report beside the result, if a question went unanswered. */
  get declined(): CliError | undefined {
    if (!this.#declined) return undefined
    if (this.#declined === 'its own')
      return new CliError(
        'UNANSWERED',
        'The server asked a question that was declined, so it may not have done its job.',
        'Answer with --answer key=value or --accept-defaults, or pass --decline.',
      )
    return new CliError(
      'UNANSWERED',
      'The server asked a question that was declined, and did not say which of several calls it was about, so this result is in doubt.',
      'To tell them apart, make one call at a time.',
      {mayHaveRun: true},
    )
  }

  /** The open channel. What it says of the server may be only remembered, until the first reply has come. */
  async channel(): Promise<Channel> {
    return this.connection.current ?? this.withChannel('initialize', (channel) => Promise.resolve(channel))
  }

  /** Waits for the handshake. What the channel then says of the server has come from the server. */
  connect(): Promise<Channel> {
    return this.withChannel('initialize', async (channel, deadline) => {
      if (channel.isAssumed) await this.#wake(channel, deadline)
      return channel
    })
  }

  noteDeclined(isInDoubt: boolean): void {
    if (this.#declined !== 'its own') this.#declined = isInDoubt ? 'in doubt' : 'its own'
  }

  pauseTimeout(): () => void {
    this.#pauses++
    this.#deadline?.pause()
    return () => void (--this.#pauses === 0 && this.#deadline?.run())
  }

  /** What the server wrote beside its messages since that position, for a requester that wants it with a failure. */
  async serverLogSince(position: number): Promise<string | undefined> {
    const {connection, requester} = this
    if (!requester.maskLog) return undefined
    if (!connection.endpoint.isRemote) await sleep(LATE_LOG_MS)
    return connection.output.since(position, (text) => requester.maskLog!(text))
  }

  /**
   * Runs the sending of one request on the open channel, under the clock. It is run again only where that is safe: for
   * a method that may be repeated, or when the server provably did not take the request.
   */
  async withChannel<T>(method: string, send: (channel: Channel, deadline: Deadline) => Promise<T>): Promise<T> {
    const {connection} = this
    const logPosition = connection.current ? connection.output.position : 0
    const tried: Remedy[] = []
    for (;;) {
      const sentAt = now()
      let channel: Channel | undefined
      const attempt = async (deadline: Deadline): Promise<T> => {
        channel = connection.current ?? (await beforeSending(abortable(connection.channel(), deadline.signal)))
        if (method === 'initialize') return send(channel, deadline)
        if (channel.needsWaking(method)) await this.#wake(channel, deadline)
        const result = await send(channel, deadline)
        channel.confirmEra()
        return result
      }

      try {
        if (!connection.current) await beforeSending(this.#handshake())
        const isPoll = method.startsWith('tasks/')
        return await this.withTimeout(`the reply to ${method}`, (deadline) =>
          isRepeatable(method) ? repeat(deadline, () => attempt(deadline), isPoll) : attempt(deadline),
        )
      } catch (thrown) {
        const error = toCliError(thrown)
        const remedy = remedyFor(error, method, channel?.isAssumed === true)
        if (remedy === 'log in' && this.requester.logIn) await this.#logIn(error, sentAt)
        else if (channel && remedy && remedy !== 'log in' && !tried.includes(remedy)) {
          tried.push(remedy)
          this.#replace(channel, error, remedy)
        } else {
          if (channel && error.code === 'TIMEOUT') this.#noteTimeout(channel, sentAt)
          throw await this.#explain(error, logPosition)
        }
      }
    }
  }

  /** Work that starts during other work of this call shares its clock. */
  async withTimeout<T>(awaited: string, work: (deadline: Deadline) => Promise<T>, timeout?: Timeout): Promise<T> {
    const {signal, timeout: given = DEFAULT_TIMEOUT} = this.options
    const deadline = (this.#deadline ??= new Deadline(timeout ?? given, awaited, signal))
    if (this.#deadlineUsers++ === 0 && this.#pauses === 0) deadline.run()
    try {
      return await work(deadline)
    } finally {
      if (--this.#deadlineUsers === 0) {
        this.#deadline = undefined
        deadline.end()
      }
    }
  }

  /** Adds what the server said outside any response. */
  async #explain(error: CliError, logPosition: number): Promise<CliError> {
    // The server had no part in a guard's refusal.
    if (isInterrupt(error) || hasCode(error, 'LOCKED', 'UNKNOWN_TOOL')) return error
    if (error.code === 'RPC_ERROR' && this.options.omitsServerLog) return error
    const stray = error.code === 'TIMEOUT' ? this.connection.strayError : undefined
    const details = [
      error.facts.details,
      stray && `The server sent an error that names no request: ${stray}`,
      await this.serverLogSince(error.code === 'SERVER_EXITED' ? 0 : logPosition),
    ].filter(Boolean)
    return details.length > 0 ? error.with({details: details.join('\n')}) : error
  }

  #handshake(): Promise<Channel> {
    const {connection, options} = this
    return this.withTimeout(
      'the server’s handshake',
      (deadline) => repeat(deadline, () => abortable(connection.channel(), deadline.signal)),
      options.startTimeout,
    )
  }

  async #logIn(refusal: CliError, sentAt: number): Promise<void> {
    const resume = this.pauseTimeout()
    await beforeSending(this.requester.logIn!(refusal, sentAt)).finally(resume)
    // What a server lists may depend on who asks.
    this.connection.tools.forget()
  }

  #noteTimeout(channel: Channel, sentAt: number): void {
    channel.isSuspect ||= channel.layer.lastReceivedAt < sentAt
    if (channel.isAssumed) this.connection.expire(channel, serverChanged())
  }

  #replace(channel: Channel, cause: CliError, remedy: Remedy): void {
    if (remedy === 'probe') this.connection.expire(channel, serverChanged())
    else if (this.connection.expire(channel, cause)) {
      const text = `${cause.message} A new one is opened, without the old one’s state.`
      this.requester.onEvent?.({text, type: 'warning'})
    }
  }

  #wake(channel: Channel, deadline: Deadline): Promise<void> {
    return beforeSending(abortable(channel.wake(this, deadline.leftMs / 2), deadline.signal))
  }
}

/** Marks a failure of the work as one after which the request has certainly not gone out. */
async function beforeSending<T>(work: Promise<T>): Promise<T> {
  try {
    return await work
  } catch (error) {
    throw findCliError(error)?.with({unsent: true}) ?? error
  }
}
