// Reads the user's answers: with line editing on a terminal, else one line of stdin each.
import type {AsyncCompleter, Interface} from 'node:readline'
import {Writable} from 'node:stream'

import {abortable, deferred} from '../waiting.js'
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
  #editor?: Interface
  #isInterjecting = false
  /** Lines that came before they were asked for: piped or pasted ones. */
  #lines: string[] = []
  #pipe?: AsyncIterator<string[], void>
  #reading?: Promise<IteratorResult<string[], void>>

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

  /** Lets `work` write to the terminal while a line is being edited, and then draws that line again. */
  async interject(work: () => Promise<void>): Promise<void> {
    const editor = this.#editor
    if (editor) {
      const {rows} = editor.getCursorPos()
      this.notices.sink.write(`${rows > 0 ? `\x1b[${rows}A` : ''}\r\x1b[J`).catch(() => {})
    }
    this.#isInterjecting = true
    try {
      await work()
    } finally {
      this.#isInterjecting = false
      if (editor && editor === this.#editor) {
        // The editor starts by moving up to the first row of its line, so that room is made for it.
        this.notices.text('\n'.repeat(editor.getCursorPos().rows))
        editor.prompt(true)
      }
    }
  }

  /** The next line of stdin, with no prompt and no editing. Throws if stdin cannot be read, or is not text. */
  async nextLine(signal?: AbortSignal): Promise<string | undefined> {
    this.#pipe ??= (await import('./piped-lines.js')).pipedLines(this.caller)
    while (this.#lines.length === 0) {
      // A wait that is aborted leaves its read for the next one.
      const {done, value} = await this.#wait((this.#reading ??= this.#pipe.next()), signal)
      this.#reading = undefined
      if (done) return undefined
      this.#lines = this.#lines.concat(value)
    }
    return this.#lines.shift()
  }

  show(text: string): void {
    this.notices.line(text)
  }

  /** Hands lines back, to be read again. */
  unread(lines: string[]): void {
    this.#lines = lines.concat(this.#lines)
  }

  async #edit(prompt: string, {completer, history, isSecret, signal}: AskOptions): Promise<string | undefined> {
    const {createInterface} = await import('node:readline')
    const {sink} = this.notices
    // The keys belong to the line that was being edited first.
    if (this.#isInterjecting && this.#editor) return undefined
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
    const answered = deferred()
    editor.on('line', (line) => {
      this.#lines.push(line)
      answered.resolve()
    })
    editor.on('close', answered.resolve).on('error', () => answered.resolve())
    editor.on('SIGINT', () => this.interrupts.raise('SIGINT')).prompt()
    isMuted = isSecret === true
    this.#editor = editor
    let answer: string | undefined
    try {
      await this.#wait(answered.promise, signal)
      return (answer = this.#lines.shift())
    } finally {
      this.#editor = undefined
      editor.close()
      if (answer === undefined || isSecret) this.notices.text('\n')
    }
  }

  #wait<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
    const arrival = abortable(work, this.interrupts.signal)
    return signal ? abortable(arrival, signal) : arrival
  }
}
