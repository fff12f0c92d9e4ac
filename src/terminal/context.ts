// All that a command may know of its caller. A process has one; the keep-alive process has one per caller.
import type {Readable} from 'node:stream'

import type {Environment} from '../environment.js'
import type {Secrets} from '../text/secrets.js'
import {Interrupts} from './interrupts.js'
import {Notices} from './notices.js'
import {Output, type Sink} from './output.js'
import {Prompter} from './prompter.js'

export interface InputStream extends Readable {
  setRawMode?(isRaw: boolean): unknown
}

export type StdinState = 'ended' | 'silent' | 'waiting'

/** The caller's side of things, as the process or a socket supplies it. */
export interface Caller {
  cwd: string
  env: Environment
  /** Opens a file as the caller sees it: /dev/stdin and /dev/fd/N are its own. */
  open(path: string): AsyncIterable<Buffer>
  /** Whether input is on stdin now. It never waits, and may use up what it finds. Not for a terminal. */
  peekStdin(): Promise<StdinState>
  stderr: Sink
  /** A function, because opening stdin has a cost and most runs never read it. */
  stdin(): InputStream
  stdinIsTerminal(): boolean
  stdout: Sink
}

export class Context {
  readonly cwd: string
  readonly env: Environment
  readonly interrupts = new Interrupts()
  readonly prompter: Prompter
  readonly stderr: Notices
  readonly stdout: Output
  /** How many times -v was given. The command sets it. */
  verbosity = 0

  constructor(readonly caller: Caller) {
    const {cwd, env, stderr, stdout} = caller
    const hasColour = (sink: Sink): boolean => sink.isTerminal && !env.NO_COLOR && env.TERM !== 'dumb'
    this.cwd = cwd
    this.env = env
    this.stderr = new Notices(stderr, hasColour(stderr))
    this.stdout = new Output(stdout, hasColour(stdout), this.interrupts)
    this.prompter = new Prompter(caller, this.stderr, this.interrupts)
  }

  /** Undefined when nobody can see a question and answer it. */
  get person(): Prompter | undefined {
    return this.prompter.hasPerson ? this.prompter : undefined
  }

  get secrets(): Secrets {
    return this.stderr.secrets
  }

  get signal(): AbortSignal {
    return this.interrupts.signal
  }

  warn(text: string): void {
    this.stderr.warn(text)
  }
}
