// stdout: whole writes, back-pressure, and no control sequence from a server on a terminal.
import {CliError, findCliError, hasCode, systemReason} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {abortable} from '../waiting.js'
import {escapeControls} from './escape.js'
import type {Interrupts} from './interrupts.js'
import {type Paint, painter} from './paint.js'

/** One of the caller's output streams. A write settles when the system has taken all of it. */
export interface Sink {
  readonly columns: number
  readonly isTerminal: boolean
  write(data: string | Uint8Array): Promise<void>
}

// Large text goes out in pieces, so that it is never held a second time as bytes.
const PIECE_LENGTH = 1 << 20

export class Output {
  readonly paint: Paint

  constructor(
    private readonly sink: Sink,
    private readonly hasColour: boolean,
    private readonly interrupts: Interrupts,
  ) {
    this.paint = painter(hasColour)
  }

  get columns(): number {
    return this.sink.columns
  }

  get isTerminal(): boolean {
    return this.sink.isTerminal
  }

  /** Written as they are, so never a server's bytes on a terminal. */
  bytes(data: Uint8Array): Promise<void> {
    return this.send(data)
  }

  json(value: unknown): Promise<void> {
    return this.line(stringifyJson(value, 2))
  }

  /** Text, with a closing newline if it has none. */
  line(text: string): Promise<void> {
    return this.text(text, text.endsWith('\n') ? '' : '\n')
  }

  async lines(lines: string[]): Promise<void> {
    if (lines.length > 0) await this.text(lines.join('\n'), '\n')
  }

  async text(raw: string, ending = ''): Promise<void> {
    const text = this.isTerminal ? escapeControls(raw, this.hasColour) : raw
    let start = 0
    while (text.length - start > PIECE_LENGTH) {
      const splitsPair = text.codePointAt(start + PIECE_LENGTH - 1)! > 0xffff
      await this.send(text.slice(start, (start += PIECE_LENGTH + Number(splitsPair))))
    }
    await this.send(text.slice(start) + ending)
  }

  private async send(data: string | Uint8Array): Promise<void> {
    try {
      await abortable(this.sink.write(data), this.interrupts.signal)
    } catch (error) {
      throw findCliError(error) ?? writeFailure(error)
    }
  }
}

function writeFailure(error: unknown): CliError {
  if (hasCode(error, 'EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED'))
    return new CliError('OUTPUT_CLOSED', 'The reader closed the pipe.', '')
  const message = `Could not write the output: ${systemReason(error)}.`
  return new CliError('WRITE_FAILED', message, 'The output is incomplete. Free some space, or send it elsewhere.')
}
