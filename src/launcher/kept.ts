// Hands a command to the keep-alive process, and starts that process when there is none.
import type {Socket} from 'node:net'

import {CliError, usageError} from '../errors.js'
import {checkFolder, makeFolder, processTraits, socketFolder, socketPath, tryConnect} from '../keep-alive/address.js'
import {processCaller} from '../terminal/process-caller.js'
import {sleep} from '../waiting.js'
import {BUILD} from './build.js'
import {forward} from './forward.js'

const MOST_ATTEMPTS = 10
const START_MS = 30_000
const POLL_MS = 4

/** The exit status, or undefined when the command must run in this process after all. */
export async function runKept(argv: string[]): Promise<number | undefined> {
  const caller = processCaller()
  let hasOutput = false
  const noteOutput = (): void => void (hasOutput = true)
  try {
    if (process.platform === 'win32')
      throw usageError(
        'Keep-alive needs Unix sockets, which Node lacks on Windows.',
        'Use mcpcli batch or mcpcli shell, or WSL.',
      )
    const folder = socketFolder(process.env)
    const traits = processTraits(BUILD, process.env)
    const path = socketPath(folder, traits)
    if (!checkFolder(folder)) makeFolder(folder)

    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const socket = (await tryConnect(path)) ?? (await startKeeper(path, JSON.stringify(traits)))
      const outcome = socket ? await forward(socket, argv, caller, noteOutput) : 'not-accepted'
      if (outcome !== 'not-accepted') return outcome === 'not-a-kept-command' ? undefined : outcome
    }
    throw cannotStart(path)
  } catch (error) {
    const [{Context}, {report}] = await Promise.all([import('../terminal/context.js'), import('../terminal/report.js')])
    const context = new Context(caller)
    // After any of the result, a second JSON document would spoil both.
    const status = await report(error, context, argv.includes('--json') && !hasOutput)
    await context.stderr.flush()
    return status
  }
}

/** Undefined when it ended before it could be reached. Of several that start at once, one stays. */
async function startKeeper(path: string, traits: string): Promise<Socket | undefined> {
  const [{spawn}, {EXECUTABLE}] = await Promise.all([import('node:child_process'), import('../package.js')])
  const keeper = spawn(process.execPath, [EXECUTABLE, 'sessions', 'serve', path, traits], {
    cwd: '/',
    detached: true,
    stdio: 'ignore',
  })
  let hasEnded = false
  const end = (): void => void (hasEnded = true)
  keeper.on('exit', end).on('error', end).unref()
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const socket = await tryConnect(path)
    if (socket || hasEnded) return socket
  }
  throw cannotStart(path)
}

function cannotStart(path: string): CliError {
  return new CliError(
    'START_FAILED',
    `The keep-alive process did not start at ${path}.`,
    'Check that the folder can hold a socket, or run without --keep-alive.',
  )
}
