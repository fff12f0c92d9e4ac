// Cuts a byte stream into messages, in linear time and within the size limit.
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import {narrowJson} from './narrow.js'

const LINE_FEED = 10
// Room for what frames a message: "data: " and a line end.
const MOST_BYTES = MAX_MESSAGE_BYTES + 8

/** Gathers the chunks of one message. Its memory is returned as soon as the text is taken, not at the next GC. */
export class ByteCollector {
  #store?: ArrayBuffer
  readonly #what: string

  constructor(what: string) {
    this.#what = what
  }

  add(chunk: Uint8Array): void {
    if (chunk.length === 0) return
    const store = (this.#store ??= new ArrayBuffer(0, {maxByteLength: MOST_BYTES}))
    const start = store.byteLength
    if (start + chunk.length > MOST_BYTES) {
      store.resize(0)
      throw tooLarge(this.#what)
    }
    store.resize(start + chunk.length)
    new Uint8Array(store, start, chunk.length).set(chunk)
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

  #decode(last: Uint8Array = new Uint8Array(), decode: (bytes: Buffer) => string): string {
    const store = this.#store
    if (!store?.byteLength) return decode(Buffer.from(last.buffer, last.byteOffset, last.length))
    this.add(last)
    const text = decode(Buffer.from(store, 0, store.byteLength))
    store.resize(0)
    return text
  }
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
  push(chunk: Buffer): string[] {
    const lines: string[] = []
    let start = 0
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) !== -1; start = end + 1)
      lines.push(this.#partial.takeJson(chunk.subarray(start, end)))
    this.#partial.add(chunk.subarray(start))
    return lines
  }
}
