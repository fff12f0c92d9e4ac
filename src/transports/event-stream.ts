// The events of a text/event-stream body, within the size limit.
import {createParser} from 'eventsource-parser'

import {ByteCollector} from '../json/framing.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import {SERVER_MESSAGE} from './received.js'

export interface StreamEvent {
  data: string
  event?: string
  id?: string
  retry?: number
}

// An event may have many lines, each within the limit. The parser's own limit would copy every event.
const MOST_EVENT_BYTES = MAX_MESSAGE_BYTES + 1024 * 1024

export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<StreamEvent> {
  const events: StreamEvent[] = []
  const parser = createParser({
    onEvent: (event) => events.push(event),
    onRetry: (retry) => events.push({data: '', retry}),
  })

  // Fed with whole lines, the parser slices a long one and never copies it.
  const partial = new ByteCollector(SERVER_MESSAGE)
  let bytesSinceEvent = 0
  for await (const bytes of body) {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    const {first, last} = lineEndsIn(chunk)
    if (first > 0) parser.feed(partial.takeJson(chunk.subarray(0, first)))
    if (last > first) parser.feed(chunk.toString('utf8', first, last))
    partial.add(chunk.subarray(last))
    bytesSinceEvent = events.length > 0 ? 0 : bytesSinceEvent + chunk.length
    if (bytesSinceEvent > MOST_EVENT_BYTES) throw tooLarge(SERVER_MESSAGE)
    yield* events.splice(0)
  }

  // Some servers leave out the last blank line. The event may also be cut short, so nothing resumes after it.
  parser.feed(`${partial.takeJson()}\n\n`)
  for (const {data, event} of events) yield {data, event}
}

/** The offsets just after the first and the last line end, or 0 where there is none. */
function lineEndsIn(chunk: Buffer): {first: number; last: number} {
  const last = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1
  return {first: chunk.indexOf('\n') + 1 || last, last}
}
