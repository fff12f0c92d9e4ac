// Text is read as UTF-8, or as UTF-16 after a byte order mark.
import {getBOMEncoding} from '@exodus/bytes/encoding-lite.js'

export type Decoder = InstanceType<typeof TextDecoder>

/** For text that starts with these bytes. With `fatal`, it throws for bytes that are not text. */
export function decoderFor(start: Uint8Array, {fatal = false} = {}): Decoder {
  return new TextDecoder(getBOMEncoding(start) ?? 'utf-8', {fatal})
}

/** The same bytes, with a first chunk that is long enough for `decoderFor`. */
export async function* withWholeMark(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer | undefined = Buffer.alloc(0)
  for await (const chunk of chunks) {
    const bytes: Buffer = held?.length ? Buffer.concat([held, chunk]) : chunk
    // One byte that is not ASCII may be half of a byte order mark.
    if (held && bytes.length < 2 && !(bytes[0]! < 0x80)) held = bytes
    else {
      held = undefined
      yield bytes
    }
  }
  if (held?.length) yield held
}
