// The lines of a batch, as they arrive.
import {getBOMEncoding} from '@exodus/bytes/encoding-lite.js'

import {LineSplitter} from '../json/framing.js'

export interface Line {
  /** Counted from 1, blank lines included. */
  number: number
  /** Undefined when its bytes are not text. */
  text?: string
}

/** Leaves out blank lines. */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  const splitter = new LineSplitter('A line of the batch')
  const validator = new TextDecoder('utf-8', {fatal: true})
  let hasBadBytes = false
  let number = 0
  function* numbered(texts: string[]): Generator<Line> {
    for (const text of texts.map((line) => line.trim())) {
      number++
      // Bad bytes were read as U+FFFD. That spoils their line, and no other.
      if (text !== '') yield {number, text: hasBadBytes && text.includes('\uFFFD') ? undefined : text}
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
  let decoder: InstanceType<typeof TextDecoder> | undefined
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8')
    yield decoder.encoding === 'utf-8' ? chunk : Buffer.from(decoder.decode(chunk, {stream: true}))
  }
}
