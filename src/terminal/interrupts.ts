// Turns signals into an abort whose reason is the error to report.
import {setMaxListeners} from 'node:events'

import {CliError} from '../errors.js'

export const SIGNAL_CODES = {SIGHUP: 'HUNG_UP', SIGINT: 'INTERRUPTED', SIGTERM: 'TERMINATED'} as const
export type SignalName = keyof typeof SIGNAL_CODES

export class Interrupts {
  /** Outermost first. Ctrl-C ends only the last, so that a shell outlives the call it runs. */
  readonly #scopes = [newScope()]

  /** Aborts when the work now under way must stop. */
  get signal(): AbortSignal {
    return this.#scopes.at(-1)!.signal
  }

  /** Returns false when the work had been told to stop already. */
  raise(name: SignalName): boolean {
    const isFirst = !this.signal.aborted
    const message = name === 'SIGINT' ? 'Interrupted.' : `Stopped by ${name}.`
    const reason = new CliError(SIGNAL_CODES[name], message, 'Run the command again when you are ready.')
    for (const scope of name === 'SIGINT' ? this.#scopes.slice(-1) : this.#scopes) scope.abort(reason)
    return isFirst
  }

  async scoped<T>(work: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted()
    this.#scopes.push(newScope())
    try {
      return await work()
    } finally {
      this.#scopes.pop()
    }
  }
}

function newScope(): AbortController {
  const scope = new AbortController()
  // Every request in flight listens, and a batch has many.
  setMaxListeners(0, scope.signal)
  return scope
}
