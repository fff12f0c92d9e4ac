// A local server: one message a line on its stdin and stdout.
import type {ChildProcessWithoutNullStreams} from 'node:child_process'
import {resolve} from 'node:path'
import type {Readable} from 'node:stream'

import spawn from 'cross-spawn'

import {CliError, codeOf, messageOf, usageError} from '../errors.js'
import {isFile, isFolder} from '../files/stats.js'
import type {Message, ServerEntry, Transport, TransportContext} from '../plugin-api.js'
import {LineSplitter} from '../json/framing.js'
import {asObject} from '../json/values.js'
import {deferred, settlesWithin} from '../waiting.js'
import {ProcessTree} from './process-tree.js'
import {deliverText, SERVER_MESSAGE} from './received.js'

// A process that the server started may hold its pipes open, so their end is not awaited for long.
const LAST_WORDS_MS = 300
const UNFINISHED_LINE_MS = 5
const MISSING_NEWLINE_MS = 500
const LONGEST_LOG_LINE = 65_536

export default function stdio(server: ServerEntry, context: TransportContext): Transport {
  if (!server.command)
    throw usageError(
      'This transport starts a program, and the server is a URL.',
      'Drop --transport, or give a command.',
    )
  return new StdioTransport({...server, command: server.command}, context)
}

class StdioTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: Message) => void
  #child?: ChildProcessWithoutNullStreams
  #hasEnded = false
  #hasSpoken = false
  #newlineTimer?: NodeJS.Timeout
  #tree?: ProcessTree

  constructor(
    private readonly server: ServerEntry & {command: string},
    private readonly context: TransportContext,
  ) {}

  async close(): Promise<void> {
    this.#end()
    const child = this.#child
    const leftInTime = (await this.#tree?.end(() => child!.stdin.end())) ?? true
    if (!leftInTime) this.context.forgive('lingered', 'The server did not exit when its input ended, and was killed.')
    for (const stream of child?.stdio ?? []) stream?.destroy()
  }

  send(message: Message): Promise<void> {
    // A write fails only when the server has gone, and its exit tells more than EPIPE would.
    this.#child!.stdin.write(`${this.context.stringify(message)}\n`)
    return Promise.resolve()
  }

  async start(): Promise<void> {
    const {args = [], command, cwd, env} = this.server
    const started = deferred()
    try {
      // In a process group of its own, Ctrl-C reaches only us and the whole tree can be signalled.
      const detached = process.platform !== 'win32'
      const child = spawn(command, args, {cwd, detached, env, windowsHide: true}) as ChildProcessWithoutNullStreams
      child.once('spawn', started.resolve).on('error', started.reject)
      if (child.pid !== undefined) this.#watch(child)
      await started.promise
    } catch (error) {
      throw startFailure(error, this.server)
    }
  }

  #end(cause?: Error): void {
    if (this.#hasEnded) return
    this.#hasEnded = true
    clearTimeout(this.#newlineTimer)
    if (cause) this.onerror?.(cause)
    this.onclose?.()
  }

  /** A prompt for a password, or a first reply that lacks its newline, would leave a timeout with no cause. */
  #noteUnfinishedLine(chunk: Buffer): void {
    clearTimeout(this.#newlineTimer)
    const tail = this.#hasSpoken ? '' : chunk.toString('utf8', chunk.lastIndexOf('\n') + 1).trim()
    const note = (): void => this.context.forgive('noise', `With no newline after it: ${tail}`)
    if (tail) this.#newlineTimer = setTimeout(note, MISSING_NEWLINE_MS).unref()
  }

  #receive(line: string): void {
    deliverText(line, this.context, (message) => {
      this.#hasSpoken ||= asObject(message).jsonrpc !== undefined
      this.onmessage?.(message)
    })
  }

  #watch(child: ChildProcessWithoutNullStreams): void {
    this.#child = child
    this.#tree = new ProcessTree(child)
    child.stdin.on('error', () => {})
    readLog(child.stderr, (line) => this.context.log(line))

    const splitter = new LineSplitter(SERVER_MESSAGE)
    const read = (lines: () => string[]): void => {
      try {
        if (this.#hasEnded) return
        for (const line of lines()) this.#receive(line)
      } catch (error) {
        this.#end(error as Error)
        child.stdout.destroy()
      }
    }
    child.stdout.on('data', (chunk: Buffer) => {
      read(() => splitter.push(chunk))
      this.#noteUnfinishedLine(chunk)
    })

    const closed = new Promise((resolve) => child.once('close', resolve))
    const gone = async (): Promise<void> => {
      if (this.#hasEnded) return
      await settlesWithin(closed, LAST_WORDS_MS)
      read(() => [splitter.end()])
      this.#end(exitFailure(child))
    }
    child.once('exit', () => void gone())
    child.stdout.once('end', () => void gone())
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
  if (code === 'ENOENT' && command.includes('/') && isFile(resolve(cwd, command)))
    return failure(
      `The interpreter that ${command} names was not found.`,
      'Check its #! line, and that it has Unix line ends.',
    )
  if (code === 'ENOENT' || code === 'ENOTDIR')
    return failure(`The program "${command}" was not found.`, 'Install it, or give its full path.')
  if (code === 'EACCES')
    return failure(
      `${command} is not an executable file.`,
      'Make it one with chmod +x, or name its interpreter before it.',
    )
  return failure(
    `Cannot start ${command}: ${messageOf(cause)}.`,
    'Check the command, its arguments and its environment.',
  )
}
