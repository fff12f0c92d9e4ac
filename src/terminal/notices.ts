// stderr: everything that is not a result. Secrets are masked and control sequences escaped on the way out.
import {counted} from '../text/count.js'
import {escapeControls, oneLine, truncate} from '../text/escape.js'
import {Secrets} from '../text/secrets.js'
import type {Sink} from './output.js'
import {type Paint, painter} from './paint.js'

const CLEAR_LINE = '\r\x1b[K'
// What may take two columns: all from Hangul on, but for the blocks and dots of the progress display.
const MAYBE_WIDE = /[\u1100-\u257f\u25a0-\u27ff\u2900-\ud7ff\uf900-\uffff]/g
// With this many writes unfinished, the reader is behind, and log lines wait to go out together.
const MOST_OPEN_WRITES = 16
const MOST_WAITING_LENGTH = 2 * 1024 * 1024

export class Notices {
  readonly paint: Paint
  readonly secrets = new Secrets()
  /** The log lines that wait for the reader, and how many more were dropped. */
  #backlog = {droppedCount: 0, text: ''}
  #hasStatus = false
  #openWrites = 0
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
    if (this.#hasStatus || this.#backlog.text) this.#write('')
    await this.#written
  }

  line(text: string): void {
    this.text(asLine(text))
  }

  /**
   * A line that a server can cause without end, as under -v. Once the reader of stderr is far behind, such lines are
   * counted and dropped: holding the server up instead would stall its calls, and those of other callers.
   */
  log(text: string): void {
    const backlog = this.#backlog
    if (this.#openWrites < MOST_OPEN_WRITES && !backlog.text) this.line(text)
    else if (backlog.text.length < MOST_WAITING_LENGTH) backlog.text += this.safe(asLine(text))
    else backlog.droppedCount++
  }

  /** The text as `text` would write it. */
  safe(text: string): string {
    return escapeControls(this.secrets.mask(text), this.hasColour)
  }

  /** A line that the next write replaces. For terminals only. */
  status(text: string): void {
    if (this.#openWrites >= MOST_OPEN_WRITES) return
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
    const {droppedCount, text: waiting} = this.#backlog
    const gap = droppedCount > 0 ? `[${counted(droppedCount, 'line')} dropped: stderr was read too slowly]\n` : ''
    const whole = (this.#hasStatus ? CLEAR_LINE : '') + waiting + gap + text
    this.#backlog = {droppedCount: 0, text: ''}
    this.#hasStatus = false
    this.#openWrites++
    // A failure to write a notice has nowhere to be reported.
    const finish = (): void => {
      if (--this.#openWrites === 0 && this.#backlog.text) this.#write('')
    }
    this.#written = this.sink.write(whole).then(finish, finish)
  }
}

function asLine(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`
}
