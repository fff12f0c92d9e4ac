// The last lines that a server wrote beside its messages, to show with a failure.
import {truncate} from '../text/escape.js'
import type {ConnectionEvent} from './requester.js'

const KEPT_LINES = 20
const LONGEST_LINE = 240
const CUT = '\n  (-v shows all of it.)'
// Even a piece of a longer line would hold all of it in memory.
const LONGEST_KEPT_LINE = 1_000_000

// With the error itself, under a kilobyte.
const ROOM_BYTES = 800

export class ServerOutput {
  /** The position in `#noise` at the server's last message. */
  #lastMessageAt = 0
  readonly #log = new ServerLog('The server wrote:')
  readonly #noise = new ServerLog('On stdout, in place of MCP messages, which are one line of JSON each:')

  /** A place in the log, for `since`. */
  get position(): number {
    return this.#log.position
  }

  note(event: ConnectionEvent): void {
    if (event.type === 'traffic' && event.direction === 'received') this.#lastMessageAt = this.#noise.position
    else if (event.type === 'log') this.#log.add(event.line)
    else if (event.type === 'forgiven' && event.kind === 'noise') this.#noise.add(event.detail)
  }

  /** The log since that position, and what is on stdout since the last message. */
  since(position: number, mask: (text: string) => string): string | undefined {
    const noise = this.#noise.since(this.#lastMessageAt, mask, this.position > position ? ROOM_BYTES / 2 : ROOM_BYTES)
    const log = this.#log.since(position, mask, ROOM_BYTES - Buffer.byteLength(noise ?? ''))
    return [noise, log].filter(Boolean).join('\n') || undefined
  }
}

class ServerLog {
  /** How many lines there have been. */
  position = 0
  readonly #lines: string[] = []

  constructor(private readonly heading: string) {}

  add(line: string): void {
    if (line.trim() === '') return
    this.#lines[this.position++ % KEPT_LINES] = line.length > LONGEST_KEPT_LINE ? `[${line.length} characters]` : line
  }

  /** The latest lines since that position, within `room` bytes. `mask` comes before any cut, which could halve a secret. */
  since(position: number, mask: (text: string) => string, room: number): string | undefined {
    const lines: string[] = []
    let left = room - Buffer.byteLength(this.heading + CUT)
    let isCut = false
    for (let at = this.position - 1; at >= position && !isCut; at--) {
      const whole = at < this.position - KEPT_LINES ? undefined : `  ${mask(this.#lines[at % KEPT_LINES]!)}`
      const line = whole && truncate(whole, LONGEST_LINE)
      left -= Buffer.byteLength(line ?? '') + 1
      if (line && left >= 0) lines.unshift(line)
      else isCut = true
    }
    const isWhole = !isCut && !lines.some((line) => line.endsWith('…'))
    return lines.length > 0 ? [this.heading, ...lines].join('\n') + (isWhole ? '' : CUT) : undefined
  }
}
