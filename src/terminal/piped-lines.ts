// The lines of a piped stdin. Nothing is read ahead of the chunk that is asked for.
import {type Decoder, decoderFor, withWholeMark} from '../files/encoding.js'
import {notText, readChunks} from '../files/read.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import type {Caller} from './context.js'

/** The lines that each chunk completes. UTF-8, or UTF-16 with a byte order mark; anything else is refused. */
export async function* pipedLines(caller: Caller): AsyncGenerator<string[], void> {
  // Whoever waits for a line has a signal of their own, and the reading outlasts it.
  const reader = {
    caller: {open: () => caller.stdin()},
    cwd: caller.cwd,
    env: caller.env,
    signal: new AbortController().signal,
  }
  let partial = ''
  let endedInReturn = false
  for await (const text of decode(readChunks(reader, '-'))) {
    if (text === '') continue
    // A CR LF may be cut between two chunks.
    const [first, ...rest] = text.slice(Number(endedInReturn && text.startsWith('\n'))).split(/\r\n?|\n/)
    endedInReturn = text.endsWith('\r')
    const lines = [partial + first, ...rest]
    partial = lines.pop()!
    if (partial.length > MAX_MESSAGE_BYTES) throw tooLarge('A line of stdin')
    yield lines.map(withoutMark)
  }
  if (partial) yield [withoutMark(partial)]
}

/** Files that were joined with `cat` have a byte order mark each. */
const withoutMark = (line: string): string => line.replace(/^\uFEFF/, '')

async function* decode(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: Decoder | undefined
  const textOf = (chunk?: Buffer): string => {
    try {
      const text = decoder!.decode(chunk, {stream: chunk !== undefined})
      if (!text.includes('\0')) return text
    } catch {
      // The decoder's own message names no input.
    }
    throw notText('-')
  }
  for await (const chunk of withWholeMark(chunks)) {
    decoder ??= decoderFor(chunk, {fatal: true})
    yield textOf(chunk)
  }
  if (decoder) yield textOf()
}
