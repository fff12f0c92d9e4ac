// The events of a text/event-stream body, within the size limit.
import {createParser} from 'eventsource-parser'

import {ByteCollector} from '../json/framing.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'

export interface StreamEvent {
  data: string
  event?: string
  id?: string
  retry?: number
}

const WHAT = 'A message from the server'

export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<StreamEvent> {
  const events: StreamEvent[] = []
  const parser = createParser({
    maxBufferSize: MAX_MESSAGE_BYTES,
    onError(error): void {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge(WHAT)
    },
    onEvent: (event) => events.push(event),
    onRetry: (retry) => events.push({data: '', retry}),
  })

  // Fed with whole lines, the parser slices a long one and never copies it.
  const partial = new ByteCollector(WHAT)
  for await (const bytes of body) {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1
    if (end > 0) parser.feed(partial.take(chunk.subarray(0, end)))
    partial.add(chunk.subarray(end))
    yield* events.splice(0)
  }
}
