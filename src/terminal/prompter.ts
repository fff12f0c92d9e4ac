// Reads the user's answers: with line editing on a terminal, else one line of stdin each.
import type {AsyncCompleter, Interface} from 'node:readline'
import {Writable} from 'node:stream'

import {abortable, deferred, type Deferred} from '../waiting.js'
import type {Caller} from './context.js'
import type {Interrupts} from './interrupts.js'
import type {Notices} from './notices.js'

export interface AskOptions {
  completer?: AsyncCompleter
  /** Newest first. The answer is added to it. */
  history?: string[]
  /** Do not show what is typed. */
  isSecret?: boolean
  signal?: AbortSignal
}

export class Prompter {
  #hasEnded = false
  /** Lines that came before they were asked for: piped or pasted ones. */
  readonly #lines: string[] = []
  #pipe?: Interface
  #wake?: Deferred<void>

  constructor(
    private readonly caller: Caller,
    private readonly notices: Notices,
    private readonly interrupts: Interrupts,
  ) {}

  /** Whether a person can see a question and answer it. */
  get hasPerson(): boolean {
    return this.caller.stderr.isTerminal && this.caller.stdinIsTerminal()
  }

  /** The answer, or undefined at the end of input. */
  async ask(prompt: string, options: AskOptions = {}): Promise<string | undefined> {
    if (this.hasPerson) return this.#edit(prompt, options)
    this.notices.text(prompt)
    try {
      return await this.nextLine(options.signal)
    } finally {
      if (prompt) this.notices.text('\n')
    }
  }

  async confirm(question: string, signal?: AbortSignal): Promise<boolean> {
    return /^y(?:es)?$/i.test((await this.ask(`${question} [y/N] `, {signal}))?.trim() ?? '')
  }

  /** The next line of stdin, with no prompt and no editing. */
  async nextLine(signal?: AbortSignal): Promise<string | undefined> {
    const {createInterface} = await import('node:readline')
    if (!this.#pipe)
      this.#pipe = this.#listenTo(createInterface({crlfDelay: Infinity, input: this.caller.stdin(), terminal: false}))
    return (await this.#take(signal))?.replace(/^\uFEFF/, '')
  }

  show(text: string): void {
    this.notices.line(text)
  }

  /** Hands lines back, to be read again. */
  unread(lines: string[]): void {
    this.#lines.unshift(...lines)
  }

  async #edit(prompt: string, {completer, history, isSecret, signal}: AskOptions): Promise<string | undefined> {
    const {createInterface} = await import('node:readline')
    const {sink} = this.notices
    if (this.#lines.length > 0) {
      this.notices.line(prompt + (isSecret ? '' : this.#lines[0]))
      return this.#lines.shift()
    }

    let isMuted = false
    const output = new Writable({
      write(chunk: Buffer, _encoding, done): void {
        if (!isMuted) sink.write(chunk).catch(() => {})
        done()
      },
    })
    this.notices.clear()
    // An editor lives for one answer, so that the terminal is in its usual mode in between.
    const editor = createInterface({
      completer,
      history,
      historySize: history ? 1000 : 0,
      input: this.caller.stdin(),
      output: Object.assign(output, {columns: sink.columns}),
      prompt: this.notices.safe(prompt),
      terminal: true,
    })
    this.#listenTo(editor).on('SIGINT', () => this.interrupts.raise('SIGINT'))
    editor.prompt()
    isMuted = isSecret === true
    let answer: string | undefined
    try {
      return (answer = await this.#take(signal))
    } finally {
      editor.close()
      this.#hasEnded = false
      if (answer === undefined || isSecret) this.notices.text('\n')
    }
  }

  #listenTo(reader: Interface): Interface {
    const end = (): void => {
      this.#hasEnded = true
      this.#wake?.resolve()
    }
    reader.on('line', (line) => {
      this.#lines.push(line)
      this.#wake?.resolve()
    })
    return reader.on('close', end).on('error', end)
  }

  async #take(signal?: AbortSignal): Promise<string | undefined> {
    if (this.#lines.length === 0 && !this.#hasEnded) {
      const arrival = abortable((this.#wake = deferred()).promise, this.interrupts.signal)
      await (signal ? abortable(arrival, signal) : arrival)
    }
    return this.#lines.shift()
  }
}
