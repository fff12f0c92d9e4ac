// A caller at the other end of a socket, as the commands in the keep-alive process see it.
import {resolve} from 'node:path'
import {Readable} from 'node:stream'

import {openFile} from '../files/open.js'
import type {Environment} from '../environment.js'
import type {Caller, InputStream} from '../terminal/context.js'
import type {Sink} from '../terminal/output.js'
import {deferred, type Deferred} from '../waiting.js'
import type {Fault, FromCaller, Run, StreamName, ToCaller, Wire} from './wire.js'

// These name the caller's own descriptors and terminal, which only it can open.
const CALLERS_OWN = /^\/(?:dev|proc\/self)\//
const GONE: Fault = {code: 'EPIPE', message: 'the caller has gone'}

const errorOf = ({code, message}: Fault): Error => Object.assign(new Error(message), {code})

export class RemoteCaller implements Caller {
  readonly cwd: string
  readonly env: Environment
  readonly stderr: Sink
  readonly stdout: Sink
  readonly #inputs = new Map<string, InputStream>()
  readonly #writes: Record<StreamName, Array<Deferred<void>>> = {stderr: [], stdout: []}

  constructor(
    private readonly run: Run,
    private readonly wire: Wire<FromCaller, ToCaller>,
  ) {
    this.cwd = run.cwd
    this.env = run.env
    this.stderr = this.#sink('stderr')
    this.stdout = this.#sink('stdout')
    wire.socket.on('close', () => {
      for (const write of Object.values(this.#writes).flat()) write.reject(errorOf(GONE))
    })
  }

  open(path: string): AsyncIterable<Buffer> {
    if (path === '-' || path === '/dev/stdin') return this.stdin()
    return CALLERS_OWN.test(path) ? this.#input(path) : openFile(resolve(this.cwd, path))
  }

  receive(frame: FromCaller, body: Buffer): void {
    if (frame.type === 'written') {
      const write = this.#writes[frame.stream].shift()
      if (frame.fault) write?.reject(errorOf(frame.fault))
      else write?.resolve()
    } else if (frame.type === 'chunk') {
      const input = this.#inputs.get(frame.path)
      if (frame.fault) input?.destroy(errorOf(frame.fault))
      else input?.push(body.length > 0 ? body : null)
    }
  }

  stdin(): InputStream {
    return this.#input('-')
  }

  stdinIsTerminal(): boolean {
    return this.run.stdinIsTerminal
  }

  #input(path: string): InputStream {
    if (this.#inputs.has(path)) return this.#inputs.get(path)!
    const read = (): void => this.wire.send({path, type: 'read'})
    const input: InputStream = new Readable({highWaterMark: 0, read}).on('error', () => {})
    if (path === '-' && this.run.stdinIsTerminal) {
      input.setRawMode = (isRaw): void => this.wire.send({isRaw, type: 'raw-mode'})
      // Between questions, what the user types ahead is left in the terminal.
      input.on('pause', () => this.wire.send({type: 'pause'})).on('resume', read)
    }
    this.#inputs.set(path, input)
    return input
  }

  /** A write settles when the caller has done it, which carries back-pressure and errors across. */
  #sink(stream: StreamName): Sink {
    const write = (data: string | Uint8Array): Promise<void> => {
      if (this.wire.socket.destroyed) return Promise.reject(errorOf(GONE))
      const written = deferred()
      this.#writes[stream].push(written)
      this.wire.send({stream, type: 'write'}, data)
      return written.promise
    }
    return {...this.run.sinks[stream], write}
  }
}
