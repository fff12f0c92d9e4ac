// A caller at the other end of a socket, as the commands in the keep-alive process see it.
import {resolve} from 'node:path'
import {Readable} from 'node:stream'

import {asEnvironment, type Environment} from '../environment.js'
import {isStdinPath} from '../files/devices.js'
import {openFile} from '../files/open.js'
import {statsOf} from '../files/stats.js'
import type {ShellCommand, ShellResult} from '../servers/user.js'
import type {Caller, InputStream, StdinState} from '../terminal/context.js'
import type {Sink} from '../terminal/output.js'
import {deferred, type Deferred} from '../waiting.js'
import type {Fault, FromCaller, KeeperWire, Run, StreamName} from './wire.js'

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
  #peek?: Deferred<StdinState>
  #shell?: Deferred<ShellResult>
  /** One command at a time has the terminal. */
  #shellFree: Promise<unknown> = Promise.resolve()
  #writeCount = 0
  readonly #writes = new Map<number, Deferred<void>>()

  constructor(
    private readonly run: Run,
    private readonly wire: KeeperWire,
  ) {
    this.cwd = run.cwd
    this.env = asEnvironment(run.env)
    this.stderr = this.#sink('stderr')
    this.stdout = this.#sink('stdout')
    wire.socket.on('close', () => {
      for (const waiting of [...this.#writes.values(), this.#peek, this.#shell]) waiting?.reject(errorOf(GONE))
    })
  }

  open(path: string): AsyncIterable<Buffer> {
    if (isStdinPath(path)) return this.stdin()
    const absolute = resolve(this.cwd, path)
    // Whoever opens a pipe or a device may have to wait, and this process serves others too.
    const isPlain = !CALLERS_OWN.test(absolute) && statsOf(absolute)?.isFile()
    return isPlain ? openFile(absolute) : this.#input(path)
  }

  peekStdin(): Promise<StdinState> {
    if (this.wire.socket.destroyed) return Promise.reject(errorOf(GONE))
    if (!this.#peek) this.wire.send({type: 'peek'})
    return (this.#peek ??= deferred<StdinState>()).promise
  }

  receive(frame: FromCaller, body: Buffer): void {
    if (frame.type === 'written') {
      const write = this.#writes.get(frame.write)
      this.#writes.delete(frame.write)
      if (frame.fault) write?.reject(errorOf(frame.fault))
      else write?.resolve()
    } else if (frame.type === 'peeked') {
      if (frame.fault) this.#peek?.reject(errorOf(frame.fault))
      else this.#peek?.resolve(frame.state!)
    } else if (frame.type === 'shell-result') {
      this.#shell?.resolve(frame.result)
    } else if (frame.type === 'chunk') {
      const input = this.#inputs.get(frame.path)
      if (frame.fault) input?.destroy(errorOf(frame.fault))
      else input?.push(body.length > 0 ? body : null)
    }
  }

  runInShell(command: ShellCommand): Promise<ShellResult> {
    const result = this.#shellFree.then(() => {
      if (this.wire.socket.destroyed) throw errorOf(GONE)
      this.wire.send({command, type: 'shell'})
      return (this.#shell = deferred()).promise
    })
    this.#shellFree = result.catch(() => {})
    return result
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
    // A named pipe can be opened again, for its next writer.
    if (path !== '-') input.on('close', () => this.#inputs.delete(path))
    this.#inputs.set(path, input)
    return input
  }

  /** A write settles when the caller has done it, which carries back-pressure and errors across. */
  #sink(stream: StreamName): Sink {
    const write = (data: string | Uint8Array): Promise<void> => {
      if (this.wire.socket.destroyed) return Promise.reject(errorOf(GONE))
      const written = deferred()
      this.#writes.set(++this.#writeCount, written)
      this.wire.send({stream, type: 'write', write: this.#writeCount}, data)
      return written.promise
    }
    return {...this.run.sinks[stream], write}
  }
}
