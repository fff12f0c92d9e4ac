// The caller of an ordinary run: this process.
import {createReadStream, fstatSync, readSync, writeFileSync} from 'node:fs'
import {resolve} from 'node:path'
import {isatty} from 'node:tty'

import {isStdinPath} from '../files/devices.js'
import {openFile} from '../files/open.js'
import {afterPendingInput} from '../waiting.js'
import type {Caller, InputStream, StdinState} from './context.js'
import {SIGNAL_CODES, type SignalName} from './interrupts.js'
import type {Sink} from './output.js'

export function processCaller(): Caller {
  const cwd = workingFolder()
  let input: InputStream | undefined
  // Node's own stream takes a folder for an empty file.
  const stdin = (): InputStream =>
    (input ??= fstatSync(0).isDirectory() ? createReadStream('', {autoClose: false, fd: 0}) : process.stdin)
  return {
    cwd,
    env: process.env,
    // A socket, which is what Node gives its children as stdin, cannot be opened by a path.
    open: (path) => (isStdinPath(path) ? stdin() : openFile(resolve(cwd, path))),
    peekStdin,
    stderr: sinkOf(2, () => process.stderr),
    stdin,
    stdinIsTerminal: () => isatty(0),
    stdout: sinkOf(1, () => process.stdout),
  }
}

export function onSignals(listener: (name: SignalName) => void): void {
  for (const name of Object.keys(SIGNAL_CODES) as SignalName[]) process.on(name, () => listener(name))
}

async function peekStdin(): Promise<StdinState> {
  const stats = fstatSync(0)
  const isOnDisk = stats.isFile() || stats.isDirectory() || stats.isCharacterDevice()
  if (isOnDisk) return readSync(0, Buffer.alloc(1)) > 0 ? 'waiting' : 'ended'

  let state: StdinState = 'silent'
  const onData = (): void => void (state = 'waiting')
  const onEnd = (): void => void (state = state === 'waiting' ? state : 'ended')
  process.stdin.on('data', onData).on('end', onEnd).on('error', onEnd)
  await afterPendingInput()
  process.stdin.off('data', onData).pause()
  return state
}

/** A deleted folder keeps its name, so that only what needs it fails, and says so. */
function workingFolder(): string {
  try {
    // Windows keeps a drive's letter as it was typed, and trust and kept servers go by the folder's path.
    return process.cwd().replace(/^[a-z]:/, (drive) => drive.toUpperCase())
  } catch {
    return process.env.PWD || '/(deleted)'
  }
}

function sinkOf(descriptor: number, open: () => NodeJS.WriteStream): Sink {
  const stats = fstatSync(descriptor)
  const isTerminal = isatty(descriptor)
  let stream: NodeJS.WriteStream | undefined
  return {
    get columns(): number {
      return (isTerminal && open().columns) || 80
    },
    isTerminal,
    write: (data) =>
      new Promise((done, fail) => {
        // Node's stream for a file ignores a short write, which is how a full disk first shows.
        if (stats.isFile()) return done(writeFileSync(descriptor, data))
        // The callback gets each error. The listener of a plugin's own oclif would throw it.
        stream ??= open()
          .removeAllListeners('error')
          .on('error', () => {})
        stream.write(data, (error) => (error ? fail(error) : done()))
      }),
  }
}
