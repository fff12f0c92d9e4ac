// stderr: everything that is not a result. Secrets are masked and control sequences escaped on the way out.
import {escapeControls, oneLine, truncate} from '../text/escape.js'
import type {Sink} from './output.js'
import {type Paint, painter} from './paint.js'
import {Secrets} from '../text/secrets.js'

const CLEAR_LINE = '\r\x1b[K'
// What may take two columns: all from Hangul on, but for the blocks and dots of the progress display.
const MAYBE_WIDE = /[\u1100-\u257f\u25a0-\u27ff\u2900-\ud7ff\uf900-\uffff]/g

export class Notices {
  readonly paint: Paint
  readonly secrets = new Secrets()
  #hasStatus = false
  #written: Promise<unknown> = Promise.resolve()

  constructor(
    readonly sink: Sink,
    private readonly hasColour: boolean,
  ) {
    this.paint = painter(hasColour)
  }

  /** Removes the status line. */
  clear(): void {
    if (this.#hasStatus) this.#write('')
  }

  async flush(): Promise<void> {
    this.clear()
    await this.#written
  }

  line(text: string): void {
    this.text(text.endsWith('\n') ? text : `${text}\n`)
  }

  /** The text as `text` would write it. */
  safe(text: string): string {
    return escapeControls(this.secrets.mask(text), this.hasColour)
  }

  /** A line that the next write replaces. For terminals only. */
  status(text: string): void {
    const line = truncate(oneLine(this.secrets.mask(text)), this.sink.columns - 1)
    // A line that wrapped could not be replaced.
    const wideCount = line.match(MAYBE_WIDE)?.length ?? 0
    this.#write(truncate(line, Math.max(this.sink.columns - 1 - wideCount, Math.floor(this.sink.columns / 2) - 1)))
    this.#hasStatus = true
  }

  text(text: string): void {
    this.#write(this.safe(text))
  }

  warn(text: string): void {
    this.line(`${this.paint.yellow('Warning:')} ${text}`)
  }

  #write(text: string): void {
    // A failure to write a notice has nowhere to be reported.
    this.#written = this.sink.write(this.#hasStatus ? CLEAR_LINE + text : text).catch(() => {})
    this.#hasStatus = false
  }
}
