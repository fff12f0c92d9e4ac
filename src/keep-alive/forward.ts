// The caller's side of a kept command: sends the words, then lends its streams to the keep-alive process.
import {CliError, codeOf, messageOf} from '../errors.js'
import type {ShellResult} from '../servers/user.js'
import type {Caller} from '../terminal/context.js'
import {interruption, type SignalName} from '../terminal/interrupts.js'
import {parseSeconds} from '../text/duration.js'
import type {Address} from './address.js'
import type {ShellRequest} from './caller-shell.js'
import {connectTo, type Patience} from './connect.js'
import type {Failure} from './failure.js'
import {flagValue} from './shortcuts.js'
import type {CallerWire, Fault} from './wire.js'

export interface Forwarded {
  argv: string[]
  caller: Caller
  /** Called when the command starts over there. From then on, the caller's signals must go to `relay`. */
  onStart(relay: (name: SignalName) => void): void
  report(failure: Failure): Promise<number>
  runShell(request: ShellRequest): Promise<ShellResult>
}

const SILENT_MS = 3500
const AFTER_SIGNAL_MS = 1500

const faultOf = (error: unknown): Fault => ({code: codeOf(error), message: messageOf(error)})

/** Resolves to the exit status, or to undefined when the process has gone and the command was not sent. */
export async function forward(address: Address, command: Forwarded): Promise<number | undefined> {
  const {argv, caller} = command
  const asJson = argv.includes('--json')
  const patience = patienceFor(argv)
  const line = await connectTo(address, patience)
  if (line === 'closed') return undefined
  if (line === 'silent') return command.report({asJson, caller, error: silentKeeper(address)})

  const {ended, wire} = line
  let hasOutput = false
  const status = lendStreams(wire, command, () => (hasOutput = true))
  let signal: SignalName | undefined
  command.onStart((name) => {
    signal = name
    patience.busyMs = AFTER_SIGNAL_MS
    wire.send({name, type: 'signal'})
    // A shell goes on after a Ctrl-C.
    wire.socket.once('data', () => {
      signal = undefined
      Object.assign(patience, patienceFor(argv))
    })
  })
  const {cwd, env, stderr, stdout} = caller
  const sinks = {
    stderr: {columns: stderr.columns, isTerminal: stderr.isTerminal},
    stdout: {columns: stdout.columns, isTerminal: stdout.isTerminal},
  }
  wire.send({argv, cwd, env, sinks, stdinIsTerminal: caller.stdinIsTerminal(), type: 'run'})

  const outcome = await Promise.race([status, ended])
  if (typeof outcome === 'number') return outcome
  const failure = outcome === 'closed' ? lostKeeper() : signal ? interruption(signal) : silentKeeper(address)
  // After any of the result, a second JSON document would spoil both.
  return command.report({asJson: asJson && !hasOutput, caller, error: failure.with({mayHaveRun: true})})
}

export function silentKeeper({id, pid}: Address): CliError {
  const message = `The keep-alive process ${id} (pid ${pid}) does not answer.`
  return new CliError('TIMEOUT', message, `End it and its servers with: mcpcli sessions stop ${id}`)
}

function lostKeeper(): CliError {
  const hint = 'The next command starts it again, with a fresh server.'
  return new CliError('CONNECTION_LOST', 'The keep-alive process ended during the command.', hint)
}

function patienceFor(argv: string[]): Patience {
  const seconds = parseSeconds(flagValue(argv, '--timeout', '-t') ?? '') ?? 0
  return {busyMs: seconds === 0 ? Infinity : Math.max(seconds * 1000, SILENT_MS), silentMs: SILENT_MS}
}

/** Resolves to the command's exit status. */
function lendStreams(wire: CallerWire, command: Forwarded, onOutput: () => void): Promise<number> {
  const {caller} = command
  const read = lendInput(wire, caller)
  let shell: AbortController | undefined
  wire.socket.on('close', () => shell?.abort())
  return new Promise((resolve) => {
    wire.onFrame = (frame, body): void => {
      switch (frame.type) {
        case 'write': {
          if (frame.stream === 'stdout') onOutput()
          const written = {type: 'written', write: frame.write} as const
          const refuse = (error: unknown): void => wire.send({...written, fault: faultOf(error)})
          return void caller[frame.stream].write(body).then(() => wire.send(written), refuse)
        }
        case 'read':
          return read(frame.path)
        case 'peek':
          return void caller.peekStdin().then(
            (state) => wire.send({state, type: 'peeked'}),
            (error) => wire.send({fault: faultOf(error), type: 'peeked'}),
          )
        case 'pause':
          return void caller.stdin().pause()
        case 'raw-mode':
          return void caller.stdin().setRawMode?.(frame.isRaw)
        case 'shell':
          shell = new AbortController()
          return void command.runShell({caller, command: frame.command, signal: shell.signal}).then(
            (result) => wire.send({result, type: 'shell-result'}),
            (error) => wire.send({result: {fault: messageOf(error), stderr: '', stdout: ''}, type: 'shell-result'}),
          )
        case 'exit':
          shell?.abort()
          return resolve(frame.status)
      }
    }
  })
}

/** Each request is answered with one chunk, so nothing is read ahead. An empty chunk is the end. */
function lendInput(wire: CallerWire, caller: Caller): (path: string) => void {
  const files = new Map<string, AsyncIterator<Buffer>>()
  let isListening = false
  return (path) => {
    const send = (chunk?: Buffer): void => wire.send({path, type: 'chunk'}, chunk)
    const refuse = (error: unknown): void => wire.send({fault: faultOf(error), path, type: 'chunk'})
    if (path !== '-') {
      if (!files.has(path)) files.set(path, caller.open(path)[Symbol.asyncIterator]())
      const pass = ({done, value}: IteratorResult<Buffer, undefined>): void => {
        if (done) files.delete(path)
        send(value)
      }
      return void files.get(path)!.next().then(pass, refuse)
    }

    const stdin = caller.stdin()
    if (!isListening)
      stdin
        .on('data', send)
        .on('data', () => stdin.pause())
        .on('end', send)
        .on('error', refuse)
    isListening = true
    stdin.resume()
  }
}
