// What a caller and the keep-alive process say to each other: frames of a JSON header and raw bytes.
import type {Socket} from 'node:net'

import type {Environment} from '../environment.js'
import {attempt} from '../errors.js'
import type {ShellCommand, ShellResult} from '../servers/user.js'
import type {StdinState} from '../terminal/context.js'
import type {SignalName} from '../terminal/interrupts.js'
import type {Sink} from '../terminal/output.js'
import type {Fingerprint} from './fingerprint.js'

export type StreamName = 'stderr' | 'stdout'

export interface Run {
  argv: string[]
  cwd: string
  env: Environment
  sinks: Record<StreamName, Omit<Sink, 'write'>>
  stdinIsTerminal: boolean
  type: 'run'
}

/** A system error, as far as its reader needs it. */
export interface Fault {
  code?: string
  message: string
}

export type Query = {fingerprint: Fingerprint; type: 'make-way'} | {ids?: string[]; type: 'stop'} | {type: 'list'}

// A caller of one build may reach a process of another, so frames and their members are only ever added.
export type FromCaller =
  | Query
  | Run
  | {fault?: Fault; path: string; type: 'chunk'}
  | {fault?: Fault; state?: StdinState; type: 'peeked'}
  | {fault?: Fault; type: 'written'; write: number}
  | {name: SignalName; type: 'signal'}
  | {password: string; type: 'hello'}
  | {result: ShellResult; type: 'shell-result'}
  | {type: 'ping'}

export type ToCaller =
  | {answer: unknown[]; type: 'answer'}
  | {command: ShellCommand; type: 'shell'}
  | {isRaw: boolean; type: 'raw-mode'}
  | {path: string; type: 'read'}
  | {proof: string; type: 'welcome'}
  | {status: number; type: 'exit'}
  | {stream: StreamName; type: 'write'; write: number}
  | {type: 'pause' | 'peek' | 'pong'}

export type CallerWire = Wire<ToCaller, FromCaller>
export type KeeperWire = Wire<FromCaller, ToCaller>

const LENGTHS = 8

export class Wire<In, Out> {
  onFrame: (header: In, body: Buffer) => void = () => {}
  #chunks: Buffer[] = []
  #length = 0
  #needed = LENGTHS

  constructor(readonly socket: Socket) {
    // An error is followed by 'close', which each side handles.
    socket.on('error', () => {}).on('data', (chunk: Buffer) => this.#receive(chunk))
  }

  send(header: Out, body: string | Uint8Array = ''): void {
    const json = JSON.stringify(header)
    const head = Buffer.allocUnsafe(LENGTHS + Buffer.byteLength(json))
    const bytes = typeof body === 'string' ? Buffer.from(body) : body
    head.writeUInt32BE(head.write(json, LENGTHS), 0)
    head.writeUInt32BE(bytes.length, 4)
    this.socket.cork()
    this.socket.write(head)
    if (bytes.length > 0) this.socket.write(bytes)
    this.socket.uncork()
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk)
    this.#length += chunk.length
    while (this.#length >= this.#needed) {
      const bytes = this.#chunks.length > 1 ? Buffer.concat(this.#chunks) : this.#chunks[0]!
      const bodyStart = LENGTHS + bytes.readUInt32BE(0)
      const end = bodyStart + bytes.readUInt32BE(4)
      const isWhole = bytes.length >= end
      this.#chunks = [isWhole ? bytes.subarray(end) : bytes]
      this.#length = this.#chunks[0]!.length
      this.#needed = isWhole ? LENGTHS : end
      if (!isWhole) return
      const header = attempt((): unknown => JSON.parse(bytes.toString('utf8', LENGTHS, bodyStart)))
      if (!header) return void this.socket.destroy()
      this.onFrame(header as In, bytes.subarray(bodyStart, end))
    }
  }
}
