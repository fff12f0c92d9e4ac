// The stored format of a recording, which docs/recordings.md describes. Each line is whole in itself, with its version,
// so that files can be filtered and joined with ordinary tools.
import {stringifyJson} from './exact.js'

export const RECORDING_VERSION = 1
export const RECORDING_EXTENSION = '.jsonl'
export const VERSION_KEY = 'mcpcliRecording'

/** `earlier` is a result that the connection already had, such as the handshake of a kept server. */
export type Direction = 'earlier' | 'received' | 'refused' | 'sent'

/** What a line says of its message. */
export interface LineHead {
  /** The id of the request that a message of the server belongs to, where the protocol tells. */
  about?: unknown
  direction: Direction
  /** A response has the method of its request. */
  method?: string
  /** One command's use of one connection. The ids of messages hold only within a run. */
  run: string
  server: string
  time: string
}

/** What each line starts with. */
export const OPENING = `{"${VERSION_KEY}":`

/** The pieces of a line. `message` is JSON text, which is not copied, since it may be very large. */
export function linePieces({about, direction, method, run, server, time}: LineHead, message: string): string[] {
  const head = stringifyJson({[VERSION_KEY]: RECORDING_VERSION, time, server, run, direction, method, about})
  // JSON has line breaks only between its tokens.
  return [`${head.slice(0, -1)},"message":`, message.replace(/[\n\r]/g, ' '), '}\n']
}
