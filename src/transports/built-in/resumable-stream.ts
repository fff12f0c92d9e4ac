// Follows an event stream of Streamable HTTP across cuts, by asking for the events after the last one seen.
import type {JsonObject} from '../../json/values.js'
import {FOREVER_MS} from '../../limits.js'
import type {FetchResponse, TransportContext} from '../../plugin-api.js'
import {sleep} from '../../waiting.js'
import {isEventStream, readEvents} from './event-stream.js'
import {isBadContent, readReply} from './post.js'
import {messagesIn} from './received.js'
import {httpFailure, streamCut} from './refusals.js'

export interface StreamOptions {
  /** Sends the GET that opens the stream, or opens it again. */
  get: (lastEventId?: string) => Promise<FetchResponse>
  /** For a request's stream: whether its response has come. The standalone stream has no such end. */
  isAnswered?: () => boolean
  onMessage: (message: JsonObject) => void
  onResume?: () => void
  signal: AbortSignal
}

const FIRST_PAUSE_MS = 250
const MOST_FAILURES = 3
// A standalone stream that ends sooner than this, with no event, was never really open.
const SHORTEST_LIFE_MS = 1000

/** Resolves when the request is answered or the signal aborts. Rejects when the stream is lost for good. */
export async function followStream(
  context: TransportContext,
  first: FetchResponse,
  {get, isAnswered, onMessage, onResume, signal}: StreamOptions,
): Promise<void> {
  let lastEventId: string | undefined
  let retryMs: number | undefined
  let response: FetchResponse | undefined = first
  for (let failures = 0; ; failures++) {
    const openedAt = Date.now()
    try {
      for await (const {data, event = 'message', id, retry} of response ? readEvents(response.chunks()) : []) {
        if (event === 'endpoint' && isAnswered) throw speaksSse(context)
        lastEventId = id || lastEventId
        retryMs = retry ?? retryMs
        if (data !== '') failures = 0
        if (event === 'message') for (const message of messagesIn(data, context)) onMessage(message)
      }
    } catch (error) {
      if (!signal.aborted && isBadContent(error)) throw error
    }
    if (signal.aborted || isAnswered?.()) return
    if (response && (isAnswered || Date.now() - openedAt > SHORTEST_LIFE_MS)) failures = 0
    if ((isAnswered && lastEventId === undefined) || failures >= MOST_FAILURES) throw streamCut(context)

    await sleep(Math.min(retryMs ?? FIRST_PAUSE_MS * 2 ** failures, FOREVER_MS), signal)
    response = await get(lastEventId).catch((error: Error & {code?: unknown}) => {
      // Asking again does not fix a refused login, and no new login may send the request a second time.
      if (String(error.code).startsWith('AUTH_')) throw streamCut(context)
      return undefined
    })
    if (response && !isEventStream(response)) {
      const reply = await readReply(context, response)
      if (response.status < 500 && response.status !== 409 && response.status !== 429)
        throw isAnswered ? streamCut(context) : httpFailure(context, reply)
      response = undefined
    }
    if (response) onResume?.()
  }
}

/** An SSE server that opens its stream for any HTTP method. */
function speaksSse(context: TransportContext): Error {
  return context.error('PROTOCOL', 'The server answered a POST with the event stream of SSE.', {
    hint: 'Drop --transport, or pass --transport sse.',
    httpStatus: 405,
    tryNext: true,
  })
}
