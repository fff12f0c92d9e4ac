// Keeps a server's messages in order. A response reaches the client through promises and a notification at once, so
// a notification that came right behind a response would overtake it.

interface Step {
  isResponse: boolean
  run(): void
}

export class InOrder {
  readonly #backlog: Step[] = []
  /** A response has been handed on in this very turn. */
  #isSettling = false

  other(run: () => void): void {
    this.#add({isResponse: false, run})
  }

  response(run: () => void): void {
    this.#add({isResponse: true, run})
  }

  #add(step: Step): void {
    if (this.#backlog.length === 0 && this.#mayRun(step)) this.#run(step)
    else if (this.#backlog.push(step) === 1) setImmediate(this.#drain)
  }

  readonly #drain = (): void => {
    while (this.#backlog.length > 0 && this.#mayRun(this.#backlog[0]!)) this.#run(this.#backlog.shift()!)
    if (this.#backlog.length > 0) setImmediate(this.#drain)
  }

  #mayRun({isResponse}: Step): boolean {
    return isResponse || !this.#isSettling
  }

  #run(step: Step): void {
    if (step.isResponse && !this.#isSettling) {
      this.#isSettling = true
      void Promise.resolve().then(() => (this.#isSettling = false))
    }
    step.run()
  }
}
