// Runs the commands that give an entry its secrets: `${cmd:…}` and `headersHelper`.
import {attempt} from '../errors.js'
import {homeFolder} from '../files/folders.js'
import {isFolder} from '../files/stats.js'
import {isObject} from '../json/values.js'
import {oneLine, truncate} from '../text/escape.js'
import {withoutScheme} from '../text/secret-shapes.js'
import type {Entry} from './config-file.js'
import {passesToForeignHelper} from './editor-environments.js'
import {claudeHome} from './editor-folders.js'
import {entryError} from './entry.js'
import {maskWords} from './masking.js'
import {runInShell} from './shell-command.js'
import type {ShellCommand, User} from './user.js'

const HELPER_SECONDS = 10
const UNATTENDED_SECONDS = 30
const MOST_DETAILS = 800

/** The output of a `${cmd:…}`. A person may take their time to unlock a vault. */
export async function commandOutput(user: User, entry: Entry, command: string, timeout?: number): Promise<string> {
  const seconds = timeout ?? (user.person ? 0 : UNATTENDED_SECONDS)
  const output = await run(user, entry, 'command', {command, cwd: user.cwd, env: user.env, seconds})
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
  const output = await run(user, entry, 'headersHelper', {command, cwd, env, seconds: HELPER_SECONDS})
  // The parser's message would quote the secret.
  const headers = attempt((): unknown => JSON.parse(output))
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

async function run(user: User, entry: Entry, what: string, shellCommand: ShellCommand): Promise<string> {
  // A command that fetches its secret with mcpcli must not write it into this run's recording.
  const command = {...shellCommand, env: {...shellCommand.env, MCPCLI_RECORD: undefined}}
  const {fault, stderr, stdout} = await (user.runInShell?.(command) ?? runInShell(user, command))
  const output = stdout.replace(/^\uFEFF/, '')
  user.secrets.add(output.trim())
  if (fault === undefined && !/[\0\uFFFD]/.test(output)) return output
  const hint = `Try it by itself: ${oneLine(maskWords([shellCommand.command], entry.file.dialect)[0]!)}`
  const details = truncate(user.secrets.mask(stderr.trim()), MOST_DETAILS)
  throw entryError(entry, `has a ${what} that ${fault ?? 'printed what is not UTF-8 text'}`, hint).with({details})
}
