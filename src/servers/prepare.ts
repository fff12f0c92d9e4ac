// Turns the chosen entry into a server to start: checked, trusted, and with its placeholders filled in.
import {asEnvironment, type Environment, mergeVariables, variableKey} from '../environment.js'
import {expandHome} from '../files/folders.js'
import {findProgram} from '../files/programs.js'
import {isContainer, setOwn} from '../json/values.js'
import {DEFAULT_TIMEOUT} from '../mcp/deadline.js'
import type {ServerEntry} from '../plugin-api.js'
import {isHeaderName, isHeaderValue} from '../text/header-value.js'
import {withoutScheme} from '../text/secret-shapes.js'
import {hasHttpScheme} from '../text/url.js'
import {type CheckedEntry, checkEntry} from './check.js'
import type {Entry} from './config-file.js'
import {type Field, OWN} from './dialect.js'
import {entryError, type Settings} from './entry.js'
import {projectRoot} from './project.js'
import {mergeIgnoringCase, runsLocally, type Server} from './server.js'
import {splitCommandLine} from './target.js'
import {parseTemplate, variablesIn} from './template.js'
import type {User} from './user.js'
import {Variables} from './variables.js'

export interface PrepareOptions {
  mayAsk?: boolean
  /** What the user called it. */
  name?: string
  onEntry?: (settings: Settings) => void
  /** Runs no `${cmd:…}` and no `headersHelper`. */
  skipsCommands?: boolean
  /** The limit on each `${cmd:…}`, in seconds. */
  timeout?: number
}

export async function prepare(user: User, entry: Entry, options: PrepareOptions): Promise<Server> {
  const checked = await checkEntry(user, entry)
  options.onEntry?.(checked.settings)
  if (entry.file.needsTrust) await (await import('./trust.js')).requireTrust(user, checked, options.mayAsk === true)
  const {editorEnvFile, envFile, settings} = checked
  const {allowedTools, deniedTools, headersHelper, isReadOnly, keepAliveSeconds, startSeconds, timeoutSeconds} =
    settings
  const fault = envFile?.fault ?? editorEnvFile?.fault
  if (fault) throw fault

  const env = editorEnvironment(user, checked)
  const variables = new Variables(user, entry, env, options.mayAsk === true)
  // With its commands left out, which also finds any other fault before one of them runs.
  const described = await fillIn(user, checked, variables)
  const server: Server = {
    configPath: entry.file.path,
    entry: described,
    filter: {allowed: allowedTools, denied: deniedTools, isReadOnly},
    identity: {...described, ...(headersHelper !== undefined && {headersHelper})},
    inherited: inheritedFrom(env, checked),
    isKnown: true,
    keepAliveSeconds,
    name: options.name ?? entry.name,
    startSeconds:
      startSeconds ??
      (timeoutSeconds !== undefined && entry.file.dialect.timesOnlyCalls ? DEFAULT_TIMEOUT.seconds : undefined),
    timeoutSeconds,
  }
  if (!variables.hasSkippedCommands) checkAddress(entry, described)
  if (!variables.hasSkippedCommands && headersHelper === undefined) return server
  if (options.skipsCommands) return {...server, hasPendingCommands: true}

  const {commandOutput, helperHeaders} = await import('./secret-commands.js')
  const outputs: string[] = []
  variables.runCommand = async (command): Promise<string> => {
    outputs.push(await commandOutput(user, entry, command, options.timeout))
    return outputs.at(-1)!
  }
  const complete = checkAddress(entry, await fillIn(user, checked, variables))
  if (headersHelper === undefined) return {...server, commandOutputs: outputs, entry: complete}
  const runHelper = async (asker: User): Promise<Record<string, string>> => {
    const printed = await helperHeaders(asker, entry, headersHelper, complete.url!)
    return checkAddress(entry, {headers: mergeIgnoringCase(complete.headers ?? {}, trimmed(printed))}).headers!
  }
  // A kept connection outlives its first caller, and must not end with that caller's signal.
  const unattended = {
    cwd: user.cwd,
    env: user.env,
    secrets: user.secrets,
    signal: new AbortController().signal,
    warn(): void {},
  }
  const headers = await runHelper(user)
  const printed = Object.entries(headers).filter(([name, value]) => complete.headers?.[name] !== value)
  return {
    ...server,
    commandOutputs: [...outputs, ...printed.map(([, value]) => withoutScheme(value))],
    entry: {...complete, headers},
    refreshHeaders: () => runHelper(unattended),
  }
}

/** The variables that the editor itself would have, which its placeholders are filled from. */
function editorEnvironment({cwd, env}: User, {editorEnvFile, entry: {file}, inheritance}: CheckedEntry): Environment {
  const {projectVariable} = inheritance
  if (!editorEnvFile && !projectVariable) return env
  const project = projectVariable && {[projectVariable]: projectRoot(file.root ?? cwd)}
  return asEnvironment(mergeVariables(editorEnvFile?.variables, env, project || {}, file.plugin?.variables))
}

function inheritedFrom(env: Environment, {entry, inheritance, settings}: CheckedEntry): Environment {
  const {args = [], command = '', cwd = '', env: set = {}, passedVariables = []} = settings
  const texts = inheritance.passesReferenced ? [command, ...args, cwd] : []
  const keysOf = (names: string[]): Set<string> => new Set(names.map((name) => variableKey(name)))
  const named = keysOf([...passedVariables, ...texts.flatMap((text) => variablesIn(text, entry.file.dialect))])
  const unset = keysOf(Object.keys(set).filter((name) => set[name] === null))
  if (!inheritance.passes && unset.size === 0) return env
  const isPassed = ([name, value = '']: [string, string | undefined]): boolean =>
    !unset.has(variableKey(name)) &&
    (named.has(variableKey(name)) || (inheritance.passes?.(variableKey(name), value, env) ?? true))
  return Object.fromEntries(Object.entries(env).filter(isPassed))
}

async function fillIn(user: User, checked: CheckedEntry, variables: Variables): Promise<ServerEntry> {
  const {args, command, cwd, env, others, transport, url} = checked.settings
  const server: ServerEntry = {...(await expandAll(others, variables)), ...(transport !== undefined && {transport})}
  if (url !== undefined) server.url = (await variables.expand(url, 'url')).trim()
  if (command === undefined) {
    const headers = await headersOf(checked, variables)
    if (Object.keys(headers).length > 0) server.headers = headers
  }
  if (!runsLocally(server)) return server

  const [program, ...words] = command === undefined ? [] : wordsOf(command, user)
  if (program !== undefined) server.command = expandHome(await variables.expand(program), user)
  if (args || words.length > 0) server.args = await expandAll([...words, ...(args ?? [])], variables, 'args')
  const set = Object.entries(mergeVariables(checked.envFile?.variables, await expandAll(env, variables, 'env')))
  if (set.length > 0) server.env = Object.fromEntries(set.filter((pair): pair is [string, string] => pair[1] !== null))
  if (cwd !== undefined || checked.entry.file.root) server.cwd = variables.path(await variables.expand(cwd ?? ''))
  return server
}

/** Cursor takes a whole command line for `command`. Only one that starts with a program's name is cut, never a path. */
function wordsOf(command: string, {cwd, env}: User): string[] {
  const [, first] = /^([\w.-]+) /.exec(command) ?? []
  const isLine = first && findProgram(first, env, cwd)
  if (!isLine) return [command]
  // The spaces and quotes inside a placeholder are its own.
  const placeholders = parseTemplate(command, OWN)
    .filter((part) => typeof part !== 'string')
    .map(({written}) => written)
  const bare = placeholders.reduce((rest, written) => rest.replace(written, '\uFFFF'), command)
  return splitCommandLine(bare).map((word) => word.replaceAll('\uFFFF', () => placeholders.shift()!))
}

async function headersOf({settings}: CheckedEntry, variables: Variables): Promise<Record<string, string>> {
  const headers = await expandAll(settings.headers ?? {}, variables, 'headers')
  for (const [name, variable] of Object.entries(settings.headerVariables ?? {})) {
    const value = variables.lookUp(variable)
    if (value?.trim()) headers[name] = value
  }
  if (settings.bearerVariable) headers.Authorization = `Bearer ${variables.required(settings.bearerVariable)}`
  return trimmed(headers)
}

/** A token that was read from a file often ends in a newline. */
function trimmed(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, value.trim()]))
}

function checkAddress(entry: Entry, server: ServerEntry): ServerEntry {
  const {headers = {}, url} = server
  if (url !== undefined && (hasHttpScheme(url) ? !URL.canParse(url) : !url.includes('://')))
    throw entryError(entry, 'has a "url" that is not valid', 'Write it as in https://example.com/mcp.')
  for (const [name, value] of Object.entries(headers))
    if (!isHeaderName(name) || !isHeaderValue(value))
      throw entryError(entry, `has a header "${name}" that HTTP does not allow`, 'Check its name and its value.')
  return server
}

async function expandAll<T>(value: T, variables: Variables, field?: Field, name?: string): Promise<T> {
  if (typeof value === 'string') return (await variables.expand(value, field, name)) as T
  if (!isContainer(value)) return value
  const copy = Array.isArray(value) ? [] : {}
  for (const [key, member] of Object.entries(value)) setOwn(copy, key, await expandAll(member, variables, field, key))
  return copy as T
}
