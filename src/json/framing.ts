// Cuts a byte stream into messages, in linear time and within the size limit.
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import {narrowJson} from './narrow.js'

const LINE_FEED = 10
// Room for what frames a message, such as the fields of an event.
const MOST_BYTES = MAX_MESSAGE_BYTES + 256
const SMALL_BYTES = 256 * 1024

/** Gathers the chunks of one message. Its memory is returned as soon as the text is taken, not at the next GC. */
export class ByteCollector {
  /** The first chunks. Reserving the store costs system calls, which most messages never need. */
  #small: Uint8Array[] = []
  #size = 0
  #store?: ArrayBuffer
  readonly #what: string

  constructor(what: string) {
    this.#what = what
  }

  add(chunk: Uint8Array): void {
    if (chunk.length === 0) return
    this.#size += chunk.length
    this.#small.push(chunk)
    if (this.#size > MOST_BYTES) {
      this.#clear()
      throw tooLarge(this.#what)
    }
    if (this.#size <= SMALL_BYTES) return

    const store = (this.#store ??= new ArrayBuffer(0, {maxByteLength: MOST_BYTES}))
    const start = store.byteLength
    store.resize(this.#size)
    new Uint8Array(store, start, this.#size - start).set(joined(this.#small.splice(0)))
  }

  /** The text gathered so far, and `last`. */
  take(last?: Uint8Array): string {
    return this.#decode(last, (bytes) => bytes.toString())
  }

  /** Like `take`, for text that goes to a JSON parser: it loses a byte order mark, and may gain escapes. */
  takeJson(last?: Uint8Array): string {
    return this.#decode(last, (bytes) => {
      const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf
      return narrowJson(hasMark ? bytes.subarray(3) : bytes)
    })
  }

  #clear(): void {
    this.#size = 0
    this.#small = []
    this.#store?.resize(0)
  }

  #decode(last: Uint8Array | undefined, decode: (bytes: Buffer) => string): string {
    if (last) this.add(last)
    const text = decode(this.#size > SMALL_BYTES ? Buffer.from(this.#store!, 0, this.#size) : joined(this.#small))
    this.#clear()
    return text
  }
}

/** Copies nothing when there is one chunk. */
function joined(chunks: Uint8Array[]): Buffer {
  const [only] = chunks
  return only && chunks.length === 1 ? Buffer.from(only.buffer, only.byteOffset, only.length) : Buffer.concat(chunks)
}

export class LineSplitter {
  readonly #partial: ByteCollector

  constructor(what: string) {
    this.#partial = new ByteCollector(what)
  }

  /** What is left when the stream has ended without a line feed. */
  end(): string {
    return this.#partial.takeJson()
  }

  /** The lines that this chunk completes, without their line feeds. */
  push(chunk: Uint8Array): string[] {
    const lines: string[] = []
    let start = 0
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) !== -1; start = end + 1)
      lines.push(this.#partial.takeJson(chunk.subarray(start, end)))
    this.#partial.add(chunk.subarray(start))
    return lines
  }
}
