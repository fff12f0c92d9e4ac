// One character outside Latin-1 makes V8 store a whole string at two bytes a character. Large JSON that is nearly
// all ASCII is therefore decoded with its other characters as \u escapes, which parse to the same value.
import {isAscii} from 'node:buffer'
import {StringDecoder} from 'node:string_decoder'

const LARGE_BYTES = 16 * 1024 * 1024
const PIECE_BYTES = 32 * 1024
// Past this share of UTF-8 continuation bytes, the escapes cost more time than they save memory.
const MOST_CONTINUATION_BYTES = 0.1

export function narrowJson(bytes: Buffer): string {
  if (bytes.length < LARGE_BYTES || isAscii(bytes) || !isNearlyAscii(bytes)) return bytes.toString()
  // An invalid byte becomes the six characters of \ufffd, which is the most that any byte grows.
  const store = new ArrayBuffer(0, {maxByteLength: bytes.length * 6})
  for (const piece of decodedPieces(bytes)) {
    const escaped = piece.replace(/[\u0080-\uffff]/g, unicodeEscape)
    const start = store.byteLength
    store.resize(start + escaped.length)
    Buffer.from(store, start, escaped.length).write(escaped, 'latin1')
  }
  const text = Buffer.from(store, 0, store.byteLength).toString('latin1')
  store.resize(0)
  return text
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Judged by a sample, since a wrong answer costs only time or memory. */
function isNearlyAscii(bytes: Buffer): boolean {
  const stride = 1009
  let continuations = 0
  for (let at = 0; at < bytes.length; at += stride) if (bytes[at]! >> 6 === 0b10) continuations++
  return continuations * stride < bytes.length * MOST_CONTINUATION_BYTES
}

function* decodedPieces(bytes: Buffer): Generator<string> {
  const decoder = new StringDecoder()
  for (let start = 0; start < bytes.length; start += PIECE_BYTES)
    yield decoder.write(bytes.subarray(start, start + PIECE_BYTES))
  yield decoder.end()
}
