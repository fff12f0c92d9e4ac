// Notices a server that serves one socket at a time, such as Python's HTTPServer. For as long as it is busy with a
// socket that is kept open, a request on any other gets no answer.
import type {ClientRequest} from 'node:http'
import type {Socket} from 'node:net'

const PATIENCE_MS = 1000

export class Turns {
  /** The last socket on which a first request was answered. */
  #answered?: Socket
  #isTiming = false
  #servesMany = false
  #servesOne = false
  /** First requests of their sockets, which the server may not have accepted yet. */
  readonly #unanswered = new Set<ClientRequest>()

  constructor(private readonly closeIdleSockets: () => void) {}

  /** Whether a socket that has just finished a request must be closed, to give the others their turn. */
  mustYield(): boolean {
    if (this.#servesMany || this.#unanswered.size === 0) return false
    if (this.#servesOne) return true
    if (!this.#isTiming) setTimeout(this.#onOverdue, PATIENCE_MS, [...this.#unanswered]).unref()
    this.#isTiming = true
    return false
  }

  /** For the first request of a socket. A proxy may hold back the response to a stream, so that is not `isAwaited`. */
  watch(request: ClientRequest, isAwaited: boolean): void {
    if (this.#servesMany) return
    if (isAwaited) this.#unanswered.add(request)
    request.on('close', () => this.#unanswered.delete(request))
    request.on('response', ({socket}) => {
      this.#unanswered.delete(request)
      this.#servesMany ||= this.#answered?.writable === true && !this.#answered.readableEnded
      this.#answered = socket
    })
  }

  readonly #onOverdue = (waiting: ClientRequest[]): void => {
    this.#isTiming = false
    this.#servesOne = !this.#servesMany && waiting.some((request) => this.#unanswered.has(request))
    if (this.#servesOne) this.closeIdleSockets()
  }
}
