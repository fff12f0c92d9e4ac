// Runs the commands that give an entry its secrets: `${cmd:…}` and `headersHelper`.
import {spawn} from 'node:child_process'
import {once} from 'node:events'

import type {Environment} from '../environment.js'
import {messageOf} from '../errors.js'
import {homeFolder} from '../files/folders.js'
import {isFolder} from '../files/stats.js'
import {isObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {oneLine, truncate} from '../text/escape.js'
import {withoutScheme} from '../text/secret-shapes.js'
import {abortable, settlesWithin} from '../waiting.js'
import type {Entry} from './config-file.js'
import {passesToForeignHelper} from './editor-environments.js'
import {claudeHome} from './editors.js'
import {entryError} from './entry.js'
import {maskWords} from './masking.js'
import type {User} from './user.js'

interface Run {
  command: string
  cwd: string
  env: Environment
  /** 0 is no limit. */
  seconds: number
  what: string
}

const HELPER_SECONDS = 10
const UNATTENDED_SECONDS = 30
const MOST_OUTPUT_BYTES = 1024 * 1024
const MOST_DETAILS = 800
// A vault's agent, started in the background, may hold the pipes open for hours.
const DRAIN_MS = 500

/** The output of a `${cmd:…}`. A person may take their time to unlock a vault. */
export async function commandOutput(user: User, entry: Entry, command: string, timeout?: number): Promise<string> {
  const seconds = timeout ?? (user.person ? 0 : UNATTENDED_SECONDS)
  const output = await run(user, entry, {command, cwd: user.cwd, env: user.env, seconds, what: 'command'})
  return output.replace(/\r?\n$/, '')
}

/** The headers that a `headersHelper` prints. It runs where, and with what, Claude Code would run it. */
export async function helperHeaders(
  user: User,
  entry: Entry,
  command: string,
  url: string,
): Promise<Record<string, string>> {
  const {plugin, scope} = entry.file
  const isForeign = scope === 'project' || scope === 'plugin'
  const env = {
    ...Object.fromEntries(Object.entries(user.env).filter(([name]) => !isForeign || passesToForeignHelper(name))),
    ...plugin?.variables,
    CLAUDE_CODE_MCP_SERVER_NAME: entry.name,
    CLAUDE_CODE_MCP_SERVER_URL: url,
  }
  const cwd = helperFolder(user, entry)
  const headers = tryParse(await run(user, entry, {command, cwd, env, seconds: HELPER_SECONDS, what: 'headersHelper'}))
  if (!isObject(headers) || Object.values(headers).some((value) => typeof value !== 'string'))
    throw entryError(
      entry,
      'has a headersHelper that did not print a JSON object of strings',
      'Make it print {"Name": "value"}.',
    )
  const values = Object.values(headers) as string[]
  user.secrets.add(...values.map((value) => withoutScheme(value.trim())))
  return headers as Record<string, string>
}

function helperFolder({cwd, env}: User, {file: {dialect, plugin, scope}}: Entry): string {
  if (plugin) return plugin.variables.CLAUDE_PLUGIN_ROOT
  if (scope !== 'user' || dialect.passesOtherKeys) return cwd
  return isFolder(claudeHome(env)) ? claudeHome(env) : homeFolder(env)
}

async function run(user: User, entry: Entry, {command, cwd, env, seconds, what}: Run): Promise<string> {
  user.signal.throwIfAborted()
  // In a group of its own it can be ended with all that it started, but cannot ask for a password on the terminal.
  const detached = !user.person && process.platform !== 'win32'
  const child = spawn(command, {cwd, detached, env, shell: true, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true})
  const stop = new AbortController()
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []]
  let size = 0
  const collect =
    (chunks: Buffer[]) =>
    (chunk: Buffer): void => {
      if ((size += chunk.length) <= MOST_OUTPUT_BYTES) chunks.push(chunk)
      else stop.abort(new Error('printed more than 1 MiB'))
    }
  child.stdout.on('data', collect(stdout))
  child.stderr.on('data', collect(stderr))
  const late = (): void => stop.abort(new Error(`did not end within ${seconds} s`))
  const timer = setTimeout(late, Math.min(seconds * 1000 || FOREVER_MS, FOREVER_MS))
  const closed = new Promise((resolve) => child.on('close', resolve))

  const kill = (): void => {
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGKILL')
    } catch {
      // It has ended by itself.
    }
  }

  let fault: string | undefined
  try {
    const ended = abortable(abortable(once(child, 'exit'), stop.signal), user.signal)
    const [status, signal] = (await ended) as [null | number, null | string]
    if (!(await settlesWithin(closed, DRAIN_MS))) await new Promise(setImmediate)
    stop.signal.throwIfAborted()
    if (status !== 0) fault = signal ? `was ended by ${signal}` : `exited with status ${status}`
  } catch (error) {
    fault = stop.signal.aborted ? messageOf(error) : `could not be run: ${messageOf(error)}`
    kill()
  } finally {
    clearTimeout(timer)
    child.stdout.destroy()
    child.stderr.destroy()
  }
  user.signal.throwIfAborted()

  const output = Buffer.concat(stdout)
    .toString()
    .replace(/^\uFEFF/, '')
  user.secrets.add(output.trim())
  if (/[\0\uFFFD]/.test(output)) fault ??= 'printed what is not UTF-8 text'
  if (fault === undefined) return output
  const shown = oneLine(maskWords(['-c', command], entry.file.dialect)[1]!)
  const details = truncate(user.secrets.mask(Buffer.concat(stderr).toString().trim()), MOST_DETAILS)
  throw entryError(entry, `has a ${what} that ${fault}`, `Try it by itself: ${shown}`).with({details})
}

function tryParse(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    // The parser's message would quote the secret.
    return undefined
  }
}
