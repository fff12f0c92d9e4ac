// Runs a line in the system's shell, for its output.
import {spawn} from 'node:child_process'
import {once} from 'node:events'

import {IS_WINDOWS, mergeVariables} from '../environment.js'
import {messageOf} from '../errors.js'
import {PATH_ONLY, systemProgram} from '../files/programs.js'
import {FOREVER_MS} from '../limits.js'
import {WindowsDescendants} from '../transports/process-descendants.js'
import {trySignal} from '../transports/process-groups.js'
import {abortable, settlesWithin} from '../waiting.js'
import type {ShellCommand, ShellResult, User} from './user.js'

const MOST_OUTPUT_BYTES = 1024 * 1024
// A vault's agent, started in the background, may hold the pipes open for hours.
const DRAIN_MS = 500
// A command that takes this long may be waiting for the person, and has said on stderr for what.
const SHOW_STDERR_MS = 1000

/** Throws only when the user's signal aborts. */
export async function runInShell(
  {person, signal}: Pick<User, 'person' | 'signal'>,
  {command, cwd, env: given, seconds}: ShellCommand,
): Promise<ShellResult> {
  signal.throwIfAborted()
  // In a group of its own it can be ended with all that it started, but cannot ask for a password on the terminal.
  const detached = !person && !IS_WINDOWS
  const env = mergeVariables(given, PATH_ONLY)
  const shell = IS_WINDOWS ? systemProgram('cmd.exe', env) : true
  const child = spawn(command, {cwd, detached, env, shell, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true})
  const descendants = IS_WINDOWS ? new WindowsDescendants(child) : undefined
  const closed = new Promise((resolve) => child.on('close', resolve))
  const stop = new AbortController()
  const result: ShellResult = {stderr: '', stdout: ''}
  let size = 0
  for (const name of ['stderr', 'stdout'] as const)
    child[name].setEncoding('utf8').on('data', (text: string) => {
      if ((size += Buffer.byteLength(text)) <= MOST_OUTPUT_BYTES) result[name] += text
      else stop.abort(new Error('printed more than 1 MiB'))
    })
  const late = (): void => stop.abort(new Error(`did not end within ${seconds} s`))
  const limit = setTimeout(late, Math.min(seconds * 1000 || FOREVER_MS, FOREVER_MS))
  const showStderr = (): void => {
    if (!person || result.stderr === '' || result.stdout !== '') return
    person.show(result.stderr.trimEnd())
    result.stderr = ''
  }
  const ticker = setInterval(showStderr, SHOW_STDERR_MS)

  try {
    const exited = abortable(abortable(once(child, 'exit'), stop.signal), signal)
    const [status, endedBy] = (await exited) as [null | number, null | string]
    if (!(await settlesWithin(closed, DRAIN_MS))) await new Promise(setImmediate)
    stop.signal.throwIfAborted()
    if (status !== 0) result.fault = endedBy ? `was ended by ${endedBy}` : `exited with status ${status}`
  } catch (error) {
    result.fault = stop.signal.aborted ? messageOf(error) : `could not be run: ${messageOf(error)}`
    if (child.pid && descendants) descendants.signal('SIGKILL')
    else if (child.pid) trySignal(detached ? -child.pid : child.pid, 'SIGKILL')
  } finally {
    clearTimeout(limit)
    clearInterval(ticker)
    child.stdout.destroy()
    child.stderr.destroy()
  }
  signal.throwIfAborted()
  return result
}
