// Turns signals into an abort whose reason is the error to report.
import {setMaxListeners} from 'node:events'

import {CliError, EXIT_STATUS} from '../errors.js'

export const SIGNAL_CODES = {SIGHUP: 'HUNG_UP', SIGINT: 'INTERRUPTED', SIGTERM: 'TERMINATED'} as const
export type SignalName = keyof typeof SIGNAL_CODES

export function interruption(name: SignalName): CliError {
  const message = name === 'SIGINT' ? 'Interrupted.' : `Stopped by ${name}.`
  return new CliError(SIGNAL_CODES[name], message, 'Run the command again when you are ready.')
}

export class Interrupts {
  /** Set while another process runs the command, which then gets the signals. */
  relay?: (name: SignalName) => void
  /** Outermost first. Ctrl-C ends only the last, so that a shell outlives the call it runs. */
  readonly #scopes = [newScope()]

  /** Aborts when the work now under way must stop. */
  get signal(): AbortSignal {
    return this.#scopes.at(-1)!.signal
  }

  raise(name: SignalName): void {
    const reason = interruption(name)
    for (const scope of name === 'SIGINT' ? this.#scopes.slice(-1) : this.#scopes) scope.abort(reason)
  }

  /** Takes a signal that the caller got. A second Ctrl-C waits for nothing, and calls `exit`. */
  receive(name: SignalName, exit: (status: number) => void): void {
    if (this.relay) this.relay(name)
    else if (name === 'SIGINT' && this.signal.aborted) exit(EXIT_STATUS.INTERRUPTED)
    else this.raise(name)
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
