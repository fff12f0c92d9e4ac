// Progress on stderr: a bar or spinner on a terminal, a few plain lines elsewhere.
import {oneLine, truncate} from '../text/escape.js'
import type {Notices} from './notices.js'

export interface Progress {
  message?: string
  progress?: number
  total?: number
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const BAR_WIDTH = 20
const FRAME_MS = 100
const FIRST_PAUSE_MS = 500
const LONGEST_PAUSE_MS = 30_000

export class ProgressDisplay {
  #frame = 0
  #latest: Progress = {}
  #nextLineAt = 0
  #pauseMs = FIRST_PAUSE_MS
  #timer?: NodeJS.Timeout

  constructor(private readonly notices: Notices) {}

  /** Clears the display. The next update shows it again. */
  stop(): void {
    clearInterval(this.#timer)
    this.#timer = undefined
    this.notices.clear()
  }

  update(progress: Progress): void {
    this.#latest = progress
    if (!this.notices.sink.isTerminal) return this.#logLine()
    if (this.#timer) return
    this.#timer = setInterval(() => this.#draw(), FRAME_MS).unref()
    this.#draw()
  }

  #describe(): string {
    const {message = '', progress, total} = this.#latest
    const count = progress === undefined ? '' : total ? `${progress}/${total}` : message ? '' : String(progress)
    return `${count} ${message}`.trim()
  }

  #draw(): void {
    const {progress = 0, total} = this.#latest
    const filled = total ? Math.round(BAR_WIDTH * Math.min(1, Math.max(0, progress / total))) : undefined
    const picture =
      filled === undefined ? SPINNER[this.#frame++ % SPINNER.length] : '█'.repeat(filled).padEnd(BAR_WIDTH, '░')
    this.notices.status(`${picture} ${this.#describe()}`)
  }

  /** The pauses double, so that a long call leaves a short log. */
  #logLine(): void {
    if (Date.now() < this.#nextLineAt) return
    this.notices.line(`Progress: ${truncate(oneLine(this.notices.secrets.mask(this.#describe())), 200)}`)
    this.#nextLineAt = Date.now() + this.#pauseMs
    this.#pauseMs = Math.min(this.#pauseMs * 2, LONGEST_PAUSE_MS)
  }
}
