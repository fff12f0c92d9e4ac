// Turns the chosen entry into a server to start: checked, trusted, and with its variables filled in.
import {expandHome} from '../files/folders.js'
import type {ServerEntry} from '../plugin-api.js'
import {isContainer, setOwn} from '../json/values.js'
import type {User} from './user.js'
import {type Settings, entryError, readEntry} from './entry.js'
import type {EnvFile} from './env-file.js'
import {type Server, isHeaderName, isHeaderValue, runsLocally} from './server.js'
import type {Entry} from './config-file.js'
import {splitCommandLine} from './target.js'
import {Variables} from './variables.js'

/** All that an entry's file, and the file that it names, say. Trust is given to this, and this is what runs. */
export interface CheckedEntry {
  settings: Settings
  envFile?: EnvFile
  entry: Entry
}

export async function checkEntry(user: User, entry: Entry): Promise<CheckedEntry> {
  const settings = readEntry(entry)
  if (settings.envFile === undefined || !runsLocally(settings)) return {settings, entry}
  return {settings, envFile: await (await import('./env-file.js')).readEnvFile(user, entry, settings.envFile), entry}
}

/** `name` is how the user chose it. */
export async function prepare(user: User, entry: Entry, name: string, mayAsk: boolean): Promise<Server> {
  const checked = await checkEntry(user, entry)
  if (entry.file.needsTrust) await (await import('./trust.js')).requireTrust(user, checked, mayAsk)
  if (checked.envFile?.fault) throw checked.envFile.fault

  const {allowedTools, deniedTools, env = {}, passedVariables, timeoutSeconds} = checked.settings
  const {inherits} = entry.file.dialect
  return {
    filter: {allowed: allowedTools, denied: deniedTools},
    entry: await fillIn(user, checked, new Variables(user, entry, mayAsk)),
    inherits: (variable) =>
      env[variable] !== null && (!inherits || inherits.test(variable) || !!passedVariables?.includes(variable)),
    isKnown: true,
    name,
    timeoutSeconds,
  }
}

async function fillIn(user: User, checked: CheckedEntry, variables: Variables): Promise<ServerEntry> {
  const {args, command, cwd, env, others, transport, url} = checked.settings
  const server: ServerEntry = {...(await expandAll(others, variables)), ...(transport !== undefined && {transport})}
  if (url !== undefined) server.url = (await variables.expand(url, true)).trim()
  if (/^https?:/i.test(server.url ?? '') ? !URL.canParse(server.url!) : server.url?.includes('://') === false)
    throw entryError(checked.entry, 'has a "url" that is not valid', 'Write it as in https://example.com/mcp.')
  if (command === undefined) {
    const headers = await headersOf(checked, variables)
    if (Object.keys(headers).length > 0) server.headers = headers
  }
  if (!runsLocally(server)) return server

  const [program, ...words] = command === undefined ? [] : await wordsOf(command, user)
  if (program !== undefined) server.command = expandHome(await variables.expand(program), user)
  if (args || words.length > 0) server.args = await expandAll([...words, ...(args ?? [])], variables)
  const set = Object.entries({...checked.envFile?.variables, ...(await expandAll(env, variables))})
  if (set.length > 0) server.env = Object.fromEntries(set.filter((pair): pair is [string, string] => pair[1] !== null))
  if (cwd !== undefined || checked.entry.file.root) server.cwd = variables.path(await variables.expand(cwd ?? ''))
  return server
}

/** Cursor takes a whole command line for `command`. Only one that starts with a program's name is cut, never a path. */
async function wordsOf(command: string, {env}: User): Promise<string[]> {
  const [, first] = /^([\w.-]+) /.exec(command) ?? []
  const isLine = first && (await import('../files/programs.js')).findProgram(first, env)
  return isLine ? splitCommandLine(command) : [command]
}

async function headersOf({settings, entry}: CheckedEntry, variables: Variables): Promise<Record<string, string>> {
  const headers = await expandAll(settings.headers ?? {}, variables, true)
  for (const [name, variable] of Object.entries(settings.headerVariables ?? {}))
    headers[name] = variables.valueOf(variable)
  if (settings.bearerVariable) headers.Authorization = `Bearer ${variables.valueOf(settings.bearerVariable)}`
  for (const [name, value] of Object.entries(headers)) {
    // A token that was read from a file often ends in a newline.
    headers[name] = value.trim()
    if (!isHeaderName(name) || !isHeaderValue(value.trim()))
      throw entryError(entry, `has a header "${name}" that HTTP does not allow`, 'Check its name and its value.')
  }
  return headers
}

/** One after the other, since a person may be asked. */
async function expandAll<T>(value: T, variables: Variables, isSent = false): Promise<T> {
  if (typeof value === 'string') return (await variables.expand(value, isSent)) as T
  if (!isContainer(value)) return value
  const copy = Array.isArray(value) ? [] : {}
  for (const [key, member] of Object.entries(value)) setOwn(copy, key, await expandAll(member, variables, isSent))
  return copy as T
}
