// stdout: whole writes, back-pressure, and no control sequence from a server on a terminal.
import {CliError, findCliError, hasCode, systemReason} from '../errors.js'
import {jsonPieces, PIECE_LENGTH, textPieces} from '../json/pieces.js'
import {escapeControls} from '../text/escape.js'
import {abortable} from '../waiting.js'
import type {Interrupts} from './interrupts.js'
import {type Paint, painter} from './paint.js'

/** One of the caller's output streams. A write settles when the system has taken all of it. */
export interface Sink {
  readonly columns: number
  readonly isTerminal: boolean
  write(data: Chunk): Promise<void>
}

/** What one write carries. */
export type Chunk = string | Uint8Array

const CAPTURED_LENGTH = 512 * 1024

export class Output {
  readonly paint: Paint

  constructor(
    private sink: Sink,
    private readonly hasColour: boolean,
    private readonly interrupts: Pick<Interrupts, 'signal'>,
  ) {
    this.paint = painter(hasColour)
  }

  get columns(): number {
    return this.sink.columns
  }

  get isTerminal(): boolean {
    return this.sink.isTerminal
  }

  /** Writes them unescaped, so it must not be given a server's bytes for a terminal. */
  bytes(data: Uint8Array): Promise<void> {
    return this.send(data)
  }

  /** What `print` would write to a terminal, or else to a pipe. None of it is written. */
  async capture(print: () => Promise<void>, isTerminal = false): Promise<Chunk[]> {
    const {sink} = this
    const chunks: Chunk[] = []
    const write = (chunk: Chunk): Promise<void> => {
      const last = chunks.at(-1)
      // Each chunk will cost a write of its own.
      if (typeof last === 'string' && typeof chunk === 'string' && last.length < CAPTURED_LENGTH)
        chunks[chunks.length - 1] = last + chunk
      else chunks.push(chunk)
      return Promise.resolve()
    }
    this.sink = {columns: sink.columns, isTerminal, write}
    try {
      await print()
      return chunks
    } finally {
      this.sink = sink
    }
  }

  json(value: unknown): Promise<void> {
    return this.pieces(jsonPieces(value), '\n')
  }

  /** Text, with a closing newline if it has none. */
  line(text: string): Promise<void> {
    return this.text(text, text.endsWith('\n') ? '' : '\n')
  }

  async lines(lines: string[]): Promise<void> {
    if (lines.length > 0) await this.text(lines.join('\n'), '\n')
  }

  /** Text that comes in pieces, none of which ends inside a control sequence. */
  pieces(pieces: Iterable<string>, ending = ''): Promise<void> {
    return this.sendAll(pieces, ending, (piece) => this.safe(piece))
  }

  /** Writes what `capture` gave for this kind of stream. */
  async replay(chunks: Chunk[]): Promise<void> {
    for (const chunk of chunks) await this.send(chunk)
  }

  /** Large text goes out in pieces, so that it is never held a second time as bytes. */
  text(text: string, ending = ''): Promise<void> {
    return this.sendAll(textPieces(this.safe(text)), ending)
  }

  /** The same stream, whose writes are given up on this signal and not on the caller's interrupts. */
  withSignal(signal: AbortSignal): Output {
    return new Output(this.sink, this.hasColour, {signal})
  }

  private safe(text: string): string {
    return this.isTerminal ? escapeControls(text, this.hasColour) : text
  }

  /** Small pieces are joined, so that a short output is one write. */
  private async sendAll(pieces: Iterable<string>, ending: string, prepare = (piece: string) => piece): Promise<void> {
    let pending = ''
    for (const piece of pieces) {
      if (pending.length >= PIECE_LENGTH) {
        await this.send(pending)
        pending = ''
      }
      pending += prepare(piece)
    }
    await this.send(pending + ending)
  }

  private async send(data: Chunk): Promise<void> {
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
