// Starts a local server for a transport, reads its log, and says why it did not start or how it ended.
import type {ChildProcessWithoutNullStreams} from 'node:child_process'
import {resolve, sep} from 'node:path'
import type {Readable} from 'node:stream'

import {IS_WINDOWS} from '../environment.js'
import {CliError, codeOf, messageOf} from '../errors.js'
import {findProgram, isPath} from '../files/programs.js'
import {spawnProgram} from '../files/spawn.js'
import {isFile, isFolder} from '../files/stats.js'
import type {ProcessHandlers, ServerEntry, ServerProcess} from '../plugin-api.js'
import {deferred, settlesWithin} from '../waiting.js'
import type {ConnectionSide} from './context.js'
import {ProcessTree} from './process-tree.js'

type Reporter = Pick<ConnectionSide, 'backlog' | 'forgive' | 'log'>

// A process that the server started may hold its pipes open, so their end is not awaited for long.
const LAST_WORDS_MS = 300
const UNFINISHED_LINE_MS = 5
const LONGEST_LOG_LINE = 65_536

export async function startProcess(
  server: ServerEntry,
  handlers: ProcessHandlers,
  reporter: Reporter,
): Promise<ServerProcess> {
  const {args = [], command = '', cwd, env} = server
  try {
    // In a process group of its own, Ctrl-C reaches only us and the whole tree can be signalled.
    const detached = !IS_WINDOWS
    const child = spawnProgram(command, args, {cwd, detached, env, windowsHide: true}) as ChildProcessWithoutNullStreams
    const failure = deferred<never>()
    child.on('error', failure.reject)
    if (child.pid === undefined) await failure.promise
    failure.promise.catch(() => {})
    return watch(child, handlers, reporter)
  } catch (error) {
    throw error instanceof CliError ? error : startFailure(error, {...server, command})
  }
}

function watch(child: ChildProcessWithoutNullStreams, handlers: ProcessHandlers, reporter: Reporter): ServerProcess {
  const tree = new ProcessTree(child)
  // A write fails only when the server has gone, and its exit tells more than EPIPE would.
  child.stdin.on('error', () => {})
  let isOver = false
  child.stdout.on('data', (chunk: Buffer) => {
    handlers.onData(chunk)
    const backlog = isOver ? undefined : reporter.backlog?.()
    if (!backlog) return
    child.stdout.pause()
    void backlog.then(() => child.stdout.resume())
  })
  readLog(child.stderr, (line) => reporter.log(line))

  const closed = new Promise((resolve) => child.once('close', resolve))
  // What is left in the pipe is read, however far behind its reader is.
  const finish = (): void => {
    isOver = true
    child.stdout.resume()
  }
  const reportExit = (): void => {
    if (!isOver) void settlesWithin(closed, LAST_WORDS_MS).then(() => handlers.onExit(exitFailure(child)))
    finish()
  }
  child.once('exit', reportExit)
  child.stdout.once('end', reportExit)

  return {
    async end(): Promise<void> {
      finish()
      const leftInTime = await tree.end(() => child.stdin.end())
      if (!leftInTime) reporter.forgive('lingered', 'The server did not exit when its input ended, and was killed.')
      for (const stream of child.stdio) stream?.destroy()
    },
    write: (data) => void child.stdin.write(data),
  }
}

function readLog(stream: Readable, log: (line: string) => void): void {
  let unfinished = ''
  let timer: NodeJS.Timeout | undefined
  const flush = (): void => {
    if (unfinished) log(unfinished)
    unfinished = ''
  }
  stream.setEncoding('utf8').on('end', flush)
  stream.on('data', (text: string) => {
    const lines = (unfinished + text).split(/\r?\n/)
    unfinished = lines.pop()!
    for (const line of lines) log(line)
    clearTimeout(timer)
    if (unfinished.length > LONGEST_LOG_LINE) flush()
    else if (unfinished) timer = setTimeout(flush, UNFINISHED_LINE_MS)
  })
}

function exitFailure({exitCode, signalCode}: ChildProcessWithoutNullStreams): CliError {
  let how = 'closed its stdout'
  if (signalCode) how = `was killed by ${signalCode}`
  else if (exitCode !== null) how = `exited with status ${exitCode}`
  return new CliError('SERVER_EXITED', `The server ${how}.`, 'Run again with -v to see all that it writes.')
}

function startFailure(cause: unknown, {command, cwd = '.'}: ServerEntry & {command: string}): CliError {
  const failure = (message: string, hint: string): CliError =>
    new CliError('START_FAILED', message, hint, {cause, unsent: true})
  const code = codeOf(cause)
  if (!isFolder(cwd))
    return failure(`The server’s working folder does not exist: ${cwd}`, 'Create it, or correct "cwd" in the config.')
  if (code === 'EACCES' && !isFolder(`${cwd}/.`))
    return failure(`The server’s working folder cannot be entered: ${cwd}`, 'Run the command from another folder.')
  if (code === 'ENOENT' && isPath(command) && isFile(resolve(cwd, command)))
    return failure(
      `The interpreter that ${command} names was not found.`,
      'Check its #! line, and that it has Unix line ends.',
    )
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    const local = `.${sep}${command}`
    const hint = findProgram(local, {}, cwd)
      ? `Only the PATH is searched. To run the one in the working folder, write ${local}`
      : 'Install it, or give its full path.'
    return failure(`The program "${command}" was not found.`, hint)
  }
  if (code === 'EACCES')
    return failure(
      `${command} is not an executable file.`,
      IS_WINDOWS ? 'Name its interpreter before it.' : 'Make it one with chmod +x, or name its interpreter before it.',
    )
  return failure(
    `Cannot start ${command}: ${messageOf(cause)}.`,
    'Check the command, its arguments and its environment.',
  )
}
