// One piece of work for a requester, such as a tool call with its list, its questions and its task.
// It holds all that belongs to that work alone: its signal, its clock, its handlers and what became of its questions.
import {CliError, findCliError, hasCode, isInterrupt, toCliError} from '../errors.js'
import {isRepeatable} from '../json/rpc.js'
import type {JsonObject} from '../json/values.js'
import {abortable, sleep} from '../waiting.js'
import type {Channel} from './channel.js'
import type {Connection} from './connection.js'
import {Deadline, DEFAULT_TIMEOUT, type Timeout} from './deadline.js'
import {mayHaveChanged} from './opening.js'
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

  /** Waits for the handshake. */
  connect(): Promise<Channel> {
    return this.withChannel('initialize', (channel) => Promise.resolve(channel))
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
    for (let hasRenewed = false; ;) {
      const sentAt = performance.now()
      let channel: Channel | undefined
      const attempt = async (deadline: Deadline): Promise<T> => {
        channel = connection.current ?? (await beforeSending(abortable(connection.channel(), deadline.signal)))
        if (method === 'initialize') return send(channel, deadline)
        if (channel.needsWaking(method)) await beforeSending(this.#wake(channel, deadline))
        return this.#confirming(channel, await send(channel, deadline))
      }

      try {
        if (!connection.current) await beforeSending(this.#handshake())
        const isPoll = method.startsWith('tasks/')
        return await this.withTimeout(`the reply to ${method}`, (deadline) =>
          isRepeatable(method) ? repeat(deadline, () => attempt(deadline), isPoll) : attempt(deadline),
        )
      } catch (thrown) {
        const error = toCliError(thrown)
        const isSafe = error.facts.unsent === true || isRepeatable(method)
        if (error.code === 'AUTH_REQUIRED' && error.facts.challenge && error.facts.unsent && this.requester.logIn)
          await this.#logIn(error, sentAt)
        else if (channel?.isAssumed && isSafe && mayHaveChanged(error)) connection.expire(channel, error)
        else if (channel && error.code === 'SESSION_EXPIRED' && isSafe && !hasRenewed) {
          hasRenewed = true
          const text = `${error.message} A new one is opened, without the old one’s state.`
          if (connection.expire(channel, error)) this.requester.onEvent?.({text, type: 'warning'})
        } else throw await this.#explain(error, channel, logPosition, sentAt)
      }
    }
  }

  /** Work inside other work shares its clock. */
  async withTimeout<T>(awaited: string, work: (deadline: Deadline) => Promise<T>, timeout?: Timeout): Promise<T> {
    if (this.#deadline) return work(this.#deadline)
    const {signal, timeout: given = DEFAULT_TIMEOUT} = this.options
    const deadline = (this.#deadline = new Deadline(timeout ?? given, awaited, signal))
    if (this.#pauses === 0) deadline.run()
    try {
      return await work(deadline)
    } finally {
      this.#deadline = undefined
      deadline.end()
    }
  }

  /** A legacy server may well answer a modern request, and only the form of its result gives it away. */
  #confirming<T>(channel: Channel, result: T): T {
    if (channel.isAssumed && !channel.layer.hasModernResult)
      throw new CliError('PROTOCOL', 'The server no longer speaks the revision that it did.', 'Connect again.')
    channel.isAssumed = false
    return result
  }

  /** Adds what the server said outside any response. */
  async #explain(error: CliError, channel: Channel | undefined, position: number, sentAt: number): Promise<CliError> {
    if (isInterrupt(error)) return error
    const since = Date.now() - (performance.now() - sentAt)
    const stray = hasCode(error, 'TIMEOUT') ? this.connection.strayError : undefined
    if (hasCode(error, 'TIMEOUT') && channel) {
      channel.isSuspect ||= channel.layer.lastReceivedAt < since
      if (channel.isAssumed) this.connection.expire(channel, error)
    }
    const details = [
      error.facts.details,
      stray && `The server sent an error that names no request: ${stray}`,
      await this.serverLogSince(error.code === 'SERVER_EXITED' ? 0 : position),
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

  async #wake(channel: Channel, deadline: Deadline): Promise<void> {
    await abortable(channel.wake(this, deadline.leftMs / 2), deadline.signal)
    this.#confirming(channel, undefined)
  }
}

/** A failure of such work leaves no doubt that the request did not go out. */
async function beforeSending<T>(work: Promise<T>): Promise<T> {
  try {
    return await work
  } catch (error) {
    throw findCliError(error)?.with({unsent: true}) ?? error
  }
}
