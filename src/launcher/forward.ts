// The caller's side of a kept call: sends the words, then lends its streams to the keep-alive process.
import type {Socket} from 'node:net'

import {CliError, codeOf, EXIT_STATUS, messageOf} from '../errors.js'
import type {Caller} from '../terminal/context.js'
import type {SignalName} from '../terminal/interrupts.js'
import {type Fault, type FromCaller, type ToCaller, Wire} from '../keep-alive/wire.js'

/** An exit status, or why the command did not run. */
export type Outcome = 'not-a-kept-command' | 'not-accepted' | number

type CallerWire = Wire<ToCaller, FromCaller>

const faultOf = (error: unknown): Fault => ({code: codeOf(error), message: messageOf(error)})

export function forward(socket: Socket, argv: string[], caller: Caller, onOutput: () => void): Promise<Outcome> {
  const wire: CallerWire = new Wire(socket)
  const read = lendInput(wire, caller)
  let isAccepted = false
  return new Promise((resolve, reject) => {
    wire.onFrame = (frame, body): void => {
      switch (frame.type) {
        case 'accepted':
          isAccepted = true
          return relaySignals(wire)
        case 'write': {
          if (frame.stream === 'stdout') onOutput()
          const written = {stream: frame.stream, type: 'written'} as const
          const fail = (error: unknown): void => wire.send({...written, fault: faultOf(error)})
          return void caller[frame.stream].write(body).then(() => wire.send(written), fail)
        }
        case 'read':
          return read(frame.path)
        case 'pause':
          return void caller.stdin().pause()
        case 'raw-mode':
          return void caller.stdin().setRawMode?.(frame.isRaw)
        case 'exit':
          return resolve(frame.status)
        default:
          socket.destroy()
          return resolve('not-a-kept-command')
      }
    }
    // The other side accepts before it does anything, so without that word it is safe to ask again.
    socket.on('close', () => (isAccepted ? reject(keeperLost()) : resolve('not-accepted')))

    const {cwd, env, stderr, stdout} = caller
    wire.send({argv, cwd, env, sinks: {stderr, stdout}, stdinIsTerminal: caller.stdinIsTerminal(), type: 'run'})
  })
}

/** Each request is answered with one chunk, so nothing is read ahead. An empty chunk is the end. */
function lendInput(wire: CallerWire, caller: Caller): (path: string) => void {
  const files = new Map<string, AsyncIterator<Buffer>>()
  let isListening = false
  return (path) => {
    const send = (chunk?: Buffer): void => wire.send({path, type: 'chunk'}, chunk)
    const fail = (error: unknown): void => wire.send({fault: faultOf(error), path, type: 'chunk'})
    if (path !== '-') {
      if (!files.has(path)) files.set(path, caller.open(path)[Symbol.asyncIterator]())
      return void files
        .get(path)!
        .next()
        .then(({value}) => send(value as Buffer | undefined), fail)
    }

    const stdin = caller.stdin()
    if (!isListening)
      stdin
        .on('data', send)
        .on('data', () => stdin.pause())
        .on('end', send)
        .on('error', fail)
    isListening = true
    stdin.resume()
  }
}

function relaySignals(wire: CallerWire): void {
  let lastInterruptAt = -Infinity
  for (const name of ['SIGHUP', 'SIGINT', 'SIGTERM'] satisfies SignalName[])
    process.on(name, () => wire.send({name, type: 'signal'}))
  // The other side decides what a second Ctrl-C means, but must not be able to hold the user for ever.
  process.on('SIGINT', () => {
    if (Date.now() - lastInterruptAt < 1000) process.exit(EXIT_STATUS.INTERRUPTED)
    lastInterruptAt = Date.now()
  })
}

function keeperLost(): CliError {
  const hint = 'The next command starts it again, with a fresh server.'
  return new CliError('CONNECTION_LOST', 'The keep-alive process ended during the command.', hint, {mayHaveRun: true})
}
