// The tokens that a connection has used. Every caller that shares it must mask them, also one that comes later.
import type {Secrets} from '../text/secrets.js'

export class ConnectionSecrets {
  readonly #callers = new Set<{secrets: Secrets}>()
  readonly #values = new Set<string>()

  add(values: Array<string | undefined>): void {
    for (const value of values) {
      if (value === undefined || this.#values.has(value)) continue
      this.#values.add(value)
      for (const {secrets} of this.#callers) secrets.add(value)
    }
  }

  /** Returns the function that ends the sharing. */
  share(secrets: Secrets): () => void {
    const caller = {secrets}
    if (this.#values.size > 0) secrets.add(...this.#values)
    this.#callers.add(caller)
    return () => void this.#callers.delete(caller)
  }
}
