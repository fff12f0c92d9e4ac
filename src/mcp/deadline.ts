// The clock of one request. It ends the request on a timeout or on the caller's signal, and knows which it was.
import {CliError, findCliError} from '../errors.js'
import {FOREVER_MS} from '../limits.js'

export interface Timeout {
  /** A limit that the user gave is not extended by progress. */
  isHard: boolean
  /** 0 waits for ever. */
  seconds: number
}

export const DEFAULT_TIMEOUT: Timeout = {isHard: false, seconds: 30}

// A timer that fires this much later than it was due finds a process that has been suspended.
const SUSPENDED_MS = 200

/** What the caller gave holds for the handshake too. Otherwise the server's entry may have a time for each. */
export function timeoutsOf(
  given: number | undefined,
  {startSeconds, timeoutSeconds}: {startSeconds?: number; timeoutSeconds?: number},
): {startTimeout: Timeout; timeout: Timeout} {
  const of = (seconds?: number): Timeout => (seconds === undefined ? DEFAULT_TIMEOUT : {isHard: true, seconds})
  return {startTimeout: of(given ?? startSeconds ?? timeoutSeconds), timeout: of(given ?? timeoutSeconds)}
}

/** The error for a signal that has aborted. A program's own signal may have any reason. */
export function interruption({reason}: AbortSignal): CliError {
  const cause: unknown = reason
  return findCliError(cause) ?? new CliError('INTERRUPTED', 'The request was aborted.', 'Its signal says why.', {cause})
}

export class Deadline {
  readonly #controller = new AbortController()
  #dueAt?: number
  #leftMs: number
  #timer?: NodeJS.Timeout

  constructor(
    readonly timeout: Timeout,
    private readonly awaited: string,
    private readonly interrupt: AbortSignal,
  ) {
    this.#leftMs = timeout.seconds * 1000 || Infinity
    if (interrupt.aborted) this.#onInterrupt()
    interrupt.addEventListener('abort', this.#onInterrupt)
  }

  get leftMs(): number {
    return this.#dueAt === undefined ? this.#leftMs : this.#dueAt - Date.now()
  }

  /** Its reason is the error to report. */
  get signal(): AbortSignal {
    return this.#controller.signal
  }

  end(): void {
    this.pause()
    this.interrupt.removeEventListener('abort', this.#onInterrupt)
  }

  noteProgress(): void {
    if (this.timeout.isHard) return
    const wasRunning = this.#dueAt !== undefined
    this.pause()
    this.#leftMs = this.timeout.seconds * 1000 || Infinity
    if (wasRunning) this.run()
  }

  pause(): void {
    this.#leftMs = this.leftMs
    this.#dueAt = undefined
    clearTimeout(this.#timer)
  }

  run(): void {
    if (this.#dueAt !== undefined || this.#leftMs > FOREVER_MS) return
    this.#dueAt = Date.now() + this.#leftMs
    this.#timer = setTimeout(this.#onDue, Math.max(0, this.#leftMs))
  }

  /** Timers run before input is read, and the reply may be waiting there. */
  readonly #onDue = (): void => {
    const lateMs = -this.leftMs
    const graceMs = lateMs > SUSPENDED_MS ? Math.min(lateMs, this.timeout.seconds * 1000) : 0
    this.#timer = setTimeout(this.#onTimeout, graceMs)
  }

  readonly #onInterrupt = (): void => this.#controller.abort(interruption(this.interrupt))

  readonly #onTimeout = (): void => {
    const message = `Timed out after ${this.timeout.seconds} s waiting for ${this.awaited}.`
    this.#controller.abort(new CliError('TIMEOUT', message, 'Allow more with --timeout TIME; 0 waits for ever.'))
  }
}
