// A server as a command needs it, wherever it was described.
import {resolve} from 'node:path'

import {type Environment, type Invocation, mergeVariables, variableKey} from '../environment.js'
import {usageError} from '../errors.js'
import type {ToolFilter} from '../mcp/tool-filter.js'
import type {ServerEntry} from '../plugin-api.js'
import {isHeaderName, isHeaderValue} from '../text/header-value.js'
import {hasHttpScheme} from '../text/url.js'
import {lockedError} from './locked.js'
import type {User} from './user.js'

/** What `--server` stands for. `applyOverrides` completes it for one caller. */
export interface Server {
  /** What its commands printed. A kept connection masks these for later callers, whose own runs print others. */
  commandOutputs?: string[]
  /** The file that it is written in. */
  configPath?: string
  /** Once complete, a local server has its whole `env` and an absolute `cwd`. */
  entry: ServerEntry
  filter?: ToolFilter
  /** Set when its commands were skipped. Such a server can be looked up in a cache, but not started. */
  hasPendingCommands?: boolean
  /**
   * What tells kept and cached servers apart: the entry and the flags that change it, with each command in place of
   * its output, and with neither the caller's variables nor the caller's folder. A complete server always has it.
   */
  identity?: ServerEntry
  /** The variables that a local server starts with, before its entry's. All of the caller's, if this is undefined. */
  inherited?: Environment
  /** True for `demo` and for a trusted entry of a config; false for what was only typed. */
  isKnown: boolean
  /** It comes from a locked config, so no flag may change it. */
  isLocked?: boolean
  keepAliveSeconds?: number
  name: string
  protocol?: string
  /** Runs the entry's `headersHelper` again, and gives all of the server's headers. */
  refreshHeaders?: () => Promise<Record<string, string>>
  /** Absolute folders. */
  roots?: string[]
  /** How long the handshake may take. It outranks `timeoutSeconds`, but not `--timeout`. */
  startSeconds?: number
  timeoutSeconds?: number
}

export interface Overrides {
  env?: string[]
  header?: string[]
  protocol?: string
  'read-only'?: boolean
  root?: string[]
  transport?: string
}

const CHANGING_FLAGS = ['env', 'header', 'protocol', 'root', 'transport'] as const

export function applyOverrides(
  described: Server,
  flags: Overrides,
  user: Partial<Pick<User, 'warn'>> & Invocation,
): Server {
  const {cwd, env} = user
  const changing = CHANGING_FLAGS.find((name) => [flags[name] ?? []].flat().length > 0)
  if (described.isLocked && changing) throw lockedError(`--${changing}`, 'Run the command without it.')

  const [headers, variables] = [parseHeaders(flags.header), parseVariables(flags.env)]
  const override = (given: ServerEntry): ServerEntry => {
    const entry = {...given, ...(flags.transport !== undefined && {transport: flags.transport})}
    if (entry.command === undefined) entry.headers = mergeIgnoringCase(entry.headers ?? {}, headers)
    if (runsLocally(entry)) entry.env = mergeVariables(entry.env ?? {}, variables)
    return entry
  }
  const entry = override(described.entry)
  if (flags.header?.length && entry.command !== undefined)
    user.warn?.('-H is ignored: a local server gets no headers. To set a variable for it, use -e NAME=value.')
  if (flags.env?.length && !runsLocally(entry))
    user.warn?.('-e is ignored: a remote server gets no variables. To send it a header, use -H "Name: value".')
  if (runsLocally(entry)) {
    const inherited = Object.entries(described.inherited ?? env).filter(
      ([name]) => !variableKey(name).startsWith('MCPCLI_'),
    )
    entry.env = mergeVariables(Object.fromEntries(inherited) as Record<string, string>, entry.env, nestedGuards(env))
    entry.cwd = resolve(cwd, entry.cwd ?? '')
  }

  const {filter, identity = described.entry, refreshHeaders} = described
  return {
    ...described,
    entry,
    filter: flags['read-only'] || isOn(env.MCPCLI_READ_ONLY) ? {...filter, isReadOnly: true} : filter,
    identity: override(identity),
    protocol: flags.protocol,
    refreshHeaders: refreshHeaders && (() => refreshHeaders().then((fresh) => mergeIgnoringCase(fresh, headers))),
    roots: (flags.root ?? []).map((folder) => resolve(cwd, folder)),
  }
}

/** Whether it takes `env` and `cwd`. A plugin's transport may start a program, whatever its URL. */
export function runsLocally({transport, url}: Pick<ServerEntry, 'transport' | 'url'>): boolean {
  return url === undefined || !hasHttpScheme(url) || ![undefined, 'http', 'sse'].includes(transport)
}

export function parseHeaders(words: string[] = []): Record<string, string> {
  const pairs = words.map((word) => {
    const [, name = '', value = ''] = /^([^:]*):(.*)$/s.exec(word) ?? []
    // The word is not quoted in the message: it is likely to hold a credential.
    if (!isHeaderName(name))
      throw usageError('A header is not of the form "Name: value".', 'Write it as in -H "Authorization: Bearer TOKEN".')
    if (!isHeaderValue(value.trim()))
      throw usageError(
        `The value of the header ${name} holds a character that HTTP does not allow.`,
        'Remove line breaks, and encode what is not ASCII.',
      )
    return [name, value.trim()]
  })
  return Object.fromEntries(pairs) as Record<string, string>
}

export function parseVariables(words: string[] = []): Record<string, string> {
  const pairs = words.map((word) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(word) ?? []
    if (!name) throw usageError('A variable is not of the form NAME=value.', 'Write it as in -e LOG_LEVEL=debug.')
    return [name, value]
  })
  return Object.fromEntries(pairs) as Record<string, string>
}

export function mergeIgnoringCase(base: Record<string, string>, top: Record<string, string>): Record<string, string> {
  const replaced = Object.keys(top).map((name) => name.toLowerCase())
  return {
    ...Object.fromEntries(Object.entries(base).filter(([name]) => !replaced.includes(name.toLowerCase()))),
    ...top,
  }
}

/** The variables that restrict an mcpcli which the server runs in turn. No editor's filter, entry or flag takes these away. */
function nestedGuards({MCPCLI_READ_ONLY, MCPCLI_SERVE_CHAIN}: Environment): Record<string, string> {
  return {...(isOn(MCPCLI_READ_ONLY) && {MCPCLI_READ_ONLY}), ...(MCPCLI_SERVE_CHAIN && {MCPCLI_SERVE_CHAIN})}
}

/** A guard's variable is on unless it clearly says otherwise. */
function isOn(value = ''): boolean {
  return !/^(?:|0|false|no|off)$/i.test(value.trim())
}
