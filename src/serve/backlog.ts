// What has been written for a client and not yet read by it.
import {deferred, type Deferred} from '../waiting.js'

const MOST_UNREAD_BYTES = 1024 * 1024

export class Backlog {
  bytes = 0
  #caughtUp?: Deferred<void>
  #isLifted = false

  /** Set while the client is so far behind that the server should wait. */
  get caughtUp(): Promise<void> | undefined {
    return this.#caughtUp?.promise
  }

  add(bytes: number): void {
    this.bytes += bytes
    if (this.bytes > MOST_UNREAD_BYTES && !this.#isLifted) this.#caughtUp ??= deferred()
  }

  /** Lets the server go on, now and from now on. */
  lift(): void {
    this.#isLifted = true
    this.#release()
  }

  remove(bytes: number): void {
    this.bytes -= bytes
    if (this.bytes <= MOST_UNREAD_BYTES) this.#release()
  }

  #release(): void {
    this.#caughtUp?.resolve()
    this.#caughtUp = undefined
  }
}
