// A local server: one message a line on its stdin and stdout.
import {LineSplitter} from '../../json/framing.js'
import {asObject} from '../../json/values.js'
import type {Message, ServerEntry, ServerProcess, Transport, TransportContext} from '../../plugin-api.js'
import {deliverText, SERVER_MESSAGE} from './received.js'

const LINE_FEED = 10
const MISSING_NEWLINE_MS = 500
const LONGEST_GATHERED = 64 * 1024

export default function stdio(server: ServerEntry, context: TransportContext): Transport {
  if (server.command) return new StdioTransport(server, context)
  throw context.error('USAGE', 'This transport starts a program, and the server is a URL.', {
    hint: 'Drop --transport, or give a command.',
  })
}

class StdioTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: Message) => void
  /** What waits for the end of this turn. Undefined until the turn has had its first write. */
  #gathered?: string
  #hasEnded = false
  #hasSpoken = false
  #newlineTimer?: NodeJS.Timeout
  #process?: ServerProcess
  readonly #splitter = new LineSplitter(SERVER_MESSAGE)
  #starting?: Promise<ServerProcess>

  constructor(
    private readonly server: ServerEntry,
    private readonly context: TransportContext,
  ) {}

  async close(): Promise<void> {
    this.#flush()
    this.#end()
    await (this.#process ?? (await this.#starting?.catch(() => undefined)))?.end()
  }

  /** A write costs more than all else in a call, so the messages that follow the first of a turn share one. */
  send(message: Message): Promise<void> {
    const line = `${this.context.stringify(message)}\n`
    if (this.#gathered !== undefined && this.#gathered.length + line.length <= LONGEST_GATHERED) this.#gathered += line
    else {
      this.#flush()
      this.#process!.write(line)
      this.#gathered = ''
      process.nextTick(this.#flush)
    }
    return Promise.resolve()
  }

  async start(): Promise<void> {
    this.#starting = this.context.spawn(this.server, {
      onData: (chunk) => {
        this.#read(() => this.#splitter.push(chunk))
        if (!this.#hasSpoken) this.#noteUnfinishedLine(chunk)
      },
      onExit: (error) => {
        this.#read(() => [this.#splitter.end()])
        this.#end(error)
      },
    })
    this.#process = await this.#starting
  }

  #end(cause?: Error): void {
    if (this.#hasEnded) return
    this.#hasEnded = true
    clearTimeout(this.#newlineTimer)
    if (cause) this.onerror?.(cause)
    this.onclose?.()
  }

  readonly #flush = (): void => {
    if (this.#gathered) this.#process!.write(this.#gathered)
    this.#gathered = undefined
  }

  /** A prompt for a password, or a first reply that lacks its newline, would leave a timeout with no cause. */
  #noteUnfinishedLine(chunk: Uint8Array): void {
    clearTimeout(this.#newlineTimer)
    const tail = Buffer.from(chunk.subarray(chunk.lastIndexOf(LINE_FEED) + 1))
      .toString()
      .trim()
    const note = (): void => {
      if (!this.#hasSpoken) this.context.forgive('noise', `With no newline after it: ${tail}`)
    }
    if (tail) this.#newlineTimer = setTimeout(note, MISSING_NEWLINE_MS).unref()
  }

  #read(lines: () => string[]): void {
    if (this.#hasEnded) return
    try {
      for (const line of lines()) deliverText(line, this.context, this.#deliver)
    } catch (error) {
      this.#end(error as Error)
    }
  }

  readonly #deliver = (message: unknown): void => {
    this.#hasSpoken ||= asObject(message).jsonrpc !== undefined
    this.onmessage?.(message)
  }
}
