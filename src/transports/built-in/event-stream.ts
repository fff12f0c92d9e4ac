// The events of a text/event-stream body, within the size limit.
import {createParser} from 'eventsource-parser'

import {ByteCollector} from '../../json/framing.js'
import type {FetchResponse} from '../../plugin-api.js'
import {SERVER_MESSAGE} from './received.js'

export interface StreamEvent {
  data: string
  event?: string
  id?: string
  retry?: number
}

export const EVENT_STREAM = 'text/event-stream'

// Two line ends in a row, of any kind, hold one of these pairs.
const BLANK_LINES = ['\n\n', '\n\r', '\r\r']
const LINE_FEED = 10

export function isEventStream(response: FetchResponse): boolean {
  return response.ok && response.header('content-type')?.toLowerCase().startsWith(EVENT_STREAM) === true
}

/** The parser gets whole events only. Until its end an event waits as bytes, which cost the same in any number of lines. */
export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<StreamEvent> {
  const events: StreamEvent[] = []
  const parser = createParser({
    onEvent: (event) => events.push(event),
    onRetry: (retry) => events.push({data: '', retry}),
  })

  const unfinished = new ByteCollector(SERVER_MESSAGE)
  let lastByte = LINE_FEED
  for await (const bytes of body) {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    const end = endOfEvents(chunk, lastByte)
    lastByte = chunk.at(-1) ?? lastByte
    if (end > 0) {
      const text = unfinished.takeJson(chunk.subarray(0, end))
      parser.feed(text)
      // The parser holds a last CR back until it knows whether an LF follows. One more blank line does no harm.
      if (text.endsWith('\r')) parser.feed('\n')
    }
    unfinished.add(chunk.subarray(end))
    yield* events.splice(0)
  }

  // Some servers leave out the last blank line. The event may also be cut short, so nothing resumes after it.
  parser.feed(`${unfinished.takeJson()}\n\n`)
  for (const {data, event} of events) yield {data, event}
}

/** The offset just after the chunk's last blank line, or 0 if it has none. */
function endOfEvents(chunk: Buffer, byteBefore: number): number {
  const start = Math.max(...BLANK_LINES.map((pair) => chunk.lastIndexOf(pair)))
  if (start !== -1) return start + 2
  return BLANK_LINES.includes(String.fromCharCode(byteBefore, chunk[0] ?? 0)) ? 1 : 0
}
