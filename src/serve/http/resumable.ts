// The reply to a legacy client's POST. A cut connection does not cancel the request, so a reply that takes a while
// becomes a stream whose events have ids, and the client can ask for the rest with Last-Event-ID.
import type {JsonObject} from '../../json/values.js'
import type {Outlet} from '../client.js'
import type {Exchange} from './exchange.js'

// A quicker reply goes out as plain JSON, which costs both sides less.
const QUICK_MS = 50
const RETRY_MS = 1000
const KEPT_EVENTS = 1000
const KEPT_MS = 300_000

export class ResumableReplies {
  #lastId = 0
  readonly #replies = new Map<number, ResumableReply>()

  /** `takesPriming` is for clients that accept an event with no data, as from 2025-11-25. */
  open(exchange: Exchange, takesPriming: boolean): Outlet {
    const id = ++this.#lastId
    const reply = new ResumableReply(id, exchange, takesPriming, () => this.#replies.delete(id))
    this.#replies.set(id, reply)
    return reply
  }

  /** Returns false if that event is of no reply that is still kept. */
  resume(exchange: Exchange, lastEventId: string): boolean {
    const [id, count] = lastEventId.split('-').map(Number)
    const reply = Number.isInteger(count) ? this.#replies.get(id!) : undefined
    reply?.resume(exchange, count!)
    return reply !== undefined
  }
}

class ResumableReply implements Outlet {
  #count = 0
  readonly #events: Array<{count: number; message: JsonObject}> = []
  #hasEnded = false
  /** Whether the client has been given an id to resume from. */
  #isResumable = false
  #timer?: NodeJS.Timeout

  constructor(
    private readonly id: number,
    private exchange: Exchange,
    private readonly takesPriming: boolean,
    private readonly forget: () => void,
  ) {
    if (takesPriming) this.#timer = setTimeout(() => this.#prime(), QUICK_MS).unref()
  }

  end(reply?: JsonObject | JsonObject[]): void {
    clearTimeout(this.#timer)
    this.#hasEnded = true
    if (!this.#isResumable) {
      this.forget()
      return this.exchange.end(reply)
    }
    for (const message of [reply ?? []].flat()) this.send(message)
    this.#timer = setTimeout(this.forget, KEPT_MS).unref()
    this.#finish()
  }

  resume(exchange: Exchange, after: number): void {
    this.exchange.end()
    this.exchange = exchange
    exchange.openStream()
    for (const {count, message} of this.#events) if (count > after) exchange.send(message, `${this.id}-${count}`)
    if (this.#hasEnded) this.#finish()
  }

  send(message: JsonObject): boolean {
    this.#prime()
    const count = ++this.#count
    this.#isResumable = this.exchange.send(message, `${this.id}-${count}`) || this.#isResumable
    if (this.#isResumable && this.#events.push({count, message}) > KEPT_EVENTS) this.#events.shift()
    return this.#isResumable
  }

  #finish(): void {
    if (!this.exchange.isOpen) return
    this.exchange.response.once('finish', () => {
      clearTimeout(this.#timer)
      this.forget()
    })
    this.exchange.end()
  }

  #prime(): void {
    if (this.takesPriming) this.#isResumable ||= this.exchange.prime(`${this.id}-0`, RETRY_MS)
  }
}
