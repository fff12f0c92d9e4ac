// The caller of an ordinary run: this process.
import {fstatSync, writeFileSync} from 'node:fs'
import {resolve} from 'node:path'
import {isatty} from 'node:tty'

import {openFile} from '../files/open.js'
import type {Caller} from './context.js'
import type {Sink} from './output.js'

const STDIN_PATHS = new Set(['-', '/dev/stdin'])

export function processCaller(): Caller {
  const cwd = workingFolder()
  return {
    cwd,
    env: process.env,
    // A socket, which is what Node gives its children as stdin, cannot be opened by a path.
    open: (path) => (STDIN_PATHS.has(path) ? process.stdin : openFile(resolve(cwd, path))),
    stderr: sinkOf(2, () => process.stderr),
    stdin: () => process.stdin,
    stdinIsTerminal: () => isatty(0),
    stdout: sinkOf(1, () => process.stdout),
  }
}

/** A deleted folder keeps its name, so that only what needs it fails, and says so. */
function workingFolder(): string {
  try {
    return process.cwd()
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
        // The callback gets each error. oclif's own listener would throw it.
        stream ??= open()
          .removeAllListeners('error')
          .on('error', () => {})
        stream.write(data, (error) => (error ? fail(error) : done()))
      }),
  }
}
