// The clock of one request. It ends the request on a timeout or on Ctrl-C, and knows which it was.
import {CliError} from '../errors.js'
import {FOREVER_MS} from '../limits.js'

export interface Timeout {
  /** A limit that the user gave is not extended by progress. */
  isHard: boolean
  /** 0 waits for ever. */
  seconds: number
}

export const DEFAULT_TIMEOUT: Timeout = {isHard: false, seconds: 30}

export class Deadline {
  readonly #controller = new AbortController()
  #isRunning = false
  #leftMs: number
  #startedAt = 0
  #timer?: NodeJS.Timeout

  constructor(
    private readonly timeout: Timeout,
    private readonly awaited: string,
    private readonly interrupt: AbortSignal,
  ) {
    this.#leftMs = timeout.seconds * 1000
    if (interrupt.aborted) this.#onInterrupt()
    interrupt.addEventListener('abort', this.#onInterrupt)
  }

  /** Its reason is the error to report. */
  get signal(): AbortSignal {
    return this.#controller.signal
  }

  end(): void {
    clearTimeout(this.#timer)
    this.interrupt.removeEventListener('abort', this.#onInterrupt)
  }

  noteProgress(): void {
    if (this.timeout.isHard) return
    const wasRunning = this.#isRunning
    this.pause()
    this.#leftMs = this.timeout.seconds * 1000
    if (wasRunning) this.run()
  }

  pause(): void {
    if (this.#isRunning) this.#leftMs -= Date.now() - this.#startedAt
    this.#isRunning = false
    clearTimeout(this.#timer)
  }

  run(): void {
    if (this.#isRunning || this.timeout.seconds === 0) return
    this.#isRunning = true
    this.#startedAt = Date.now()
    this.#timer = setTimeout(this.#onTimeout, Math.min(Math.max(0, this.#leftMs), FOREVER_MS))
  }

  readonly #onInterrupt = (): void => this.#controller.abort(this.interrupt.reason)

  readonly #onTimeout = (): void => {
    const message = `Timed out after ${this.timeout.seconds} s waiting for ${this.awaited}.`
    this.#controller.abort(new CliError('TIMEOUT', message, 'Allow more with --timeout SECONDS; 0 waits for ever.'))
  }
}
