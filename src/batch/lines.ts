// The lines of a batch, as they arrive.
import {type Decoder, decoderFor, withWholeMark} from '../files/encoding.js'
import {LineSplitter} from '../json/framing.js'

export interface Line {
  /** Counted from 1, blank lines included. */
  number: number
  /** Undefined when its bytes are not text. */
  text?: string
}

// Bad bytes are read as U+FFFD, which a large line holds as an escape. They spoil their line, and no other.
const REPLACED = /\uFFFD|\\ufffd/

/** Leaves out blank lines. */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  const splitter = new LineSplitter('A line of the batch')
  const validator = new TextDecoder('utf-8', {fatal: true})
  let hasBadBytes = false
  let number = 0
  function* numbered(texts: string[]): Generator<Line> {
    // A carriage return alone ends a line too.
    for (const line of texts.flatMap((text) => text.replace(/\r\r?$/, '').split('\r'))) {
      number++
      const text = line.trim()
      if (text !== '') yield {number, text: hasBadBytes && REPLACED.test(text) ? undefined : text}
    }
  }

  for await (const chunk of asUtf8(chunks)) {
    try {
      validator.decode(chunk, {stream: true})
    } catch {
      hasBadBytes = true
    }
    yield* numbered(splitter.push(chunk))
  }
  yield* numbered([splitter.end()])
}

async function* asUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let decoder: Decoder | undefined
  for await (const chunk of withWholeMark(chunks)) {
    decoder ??= decoderFor(chunk)
    yield decoder.encoding === 'utf-8' ? chunk : Buffer.from(decoder.decode(chunk, {stream: true}))
  }
}
