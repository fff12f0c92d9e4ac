// The HTTP exchanges that a transport has under way. They all end when the transport does.

// A server may leave a stream open after it has said all that it will. Each such stream holds a socket.
const LINGER_MS = 2000
const MOST_LINGERING = 32

export class Exchanges {
  /** The exchanges that are no longer needed, each with the timer that ends it. The oldest is first. */
  readonly #lingering = new Map<AbortController, NodeJS.Timeout>()
  readonly #open = new Set<AbortController>()

  abortAll(): void {
    for (const exchange of this.#open) exchange.abort()
  }

  /** For an exchange of which nothing more is needed. It gets a moment to end by itself, which keeps its socket. */
  endSoon(exchange: AbortController): void {
    setImmediate(() => {
      if (!this.#open.has(exchange) || this.#lingering.has(exchange)) return
      this.#lingering.set(exchange, setTimeout(() => exchange.abort(), LINGER_MS).unref())
      if (this.#lingering.size <= MOST_LINGERING) return
      const [oldest] = this.#lingering.keys()
      this.#forget(oldest!)
      oldest!.abort()
    })
  }

  async run<T>(work: (signal: AbortSignal) => Promise<T>, exchange = new AbortController()): Promise<T> {
    this.#open.add(exchange)
    try {
      return await work(exchange.signal)
    } finally {
      this.#forget(exchange)
    }
  }

  #forget(exchange: AbortController): void {
    clearTimeout(this.#lingering.get(exchange))
    this.#lingering.delete(exchange)
    this.#open.delete(exchange)
  }
}
