// A server as a command needs it, wherever it was described.
import {resolve} from 'node:path'

import {usageError} from '../errors.js'
import type {ToolFilter} from '../mcp/tool-filter.js'
import type {ServerEntry} from '../plugin-api.js'
import type {Environment} from '../environment.js'

/** What `--server` stands for. `applyOverrides` completes it for one caller. */
export interface Server {
  /** Once complete, a local server has its whole `env` and an absolute `cwd`. */
  entry: ServerEntry
  filter?: ToolFilter
  /** Set when its commands were skipped. Such a server can be looked up in a cache, but not started. */
  hasPendingCommands?: boolean
  /** The entry with each command in place of its output. Where it is set, it tells kept and cached servers apart. */
  identity?: ServerEntry
  /** Which of the caller's variables a local server gets. All, if this is undefined. */
  inherits?(name: string): boolean
  /** True for `demo` and for a trusted entry of a config; false for what was only typed. */
  isKnown: boolean
  keepAliveSeconds?: number
  name: string
  protocol?: string
  /** Runs the entry's `headersHelper` again, after a 401. */
  refreshHeaders?(): Promise<Record<string, string>>
  /** Absolute folders. */
  roots?: string[]
  /** How long the handshake may take, where the entry says so. */
  startSeconds?: number
  timeoutSeconds?: number
}

export interface Overrides {
  env?: string[]
  header?: string[]
  protocol?: string
  root?: string[]
  transport?: string
}

export function applyOverrides(
  described: Server,
  flags: Overrides,
  {cwd, env}: {cwd: string; env: Environment},
): Server {
  const entry = {...described.entry, ...(flags.transport !== undefined && {transport: flags.transport})}
  const [headers, variables] = [parseHeaders(flags.header), parseVariables(flags.env)]
  if (entry.url !== undefined) entry.headers = mergeHeaders(entry.headers ?? {}, headers)
  if (runsLocally(entry)) {
    const isPassedOn = (name: string): boolean => !name.startsWith('MCPCLI_') && (described.inherits?.(name) ?? true)
    const inherited = Object.entries(env).filter(([name]) => isPassedOn(name))
    entry.env = {...(Object.fromEntries(inherited) as Record<string, string>), ...entry.env, ...variables}
    entry.cwd = resolve(cwd, entry.cwd ?? '')
  }
  const roots = (flags.root ?? []).map((folder) => resolve(cwd, folder))
  return {...described, entry, protocol: flags.protocol, roots}
}

/** Whether it takes `env` and `cwd`. A plugin's transport may start a program, whatever its URL. */
export function runsLocally({transport, url}: Pick<ServerEntry, 'transport' | 'url'>): boolean {
  return url === undefined || !/^https?:/i.test(url) || ![undefined, 'http', 'sse'].includes(transport)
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

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name)
}

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(value)
}

export function parseVariables(words: string[] = []): Record<string, string> {
  const pairs = words.map((word) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(word) ?? []
    if (!name) throw usageError('A variable is not of the form NAME=value.', 'Write it as in -e LOG_LEVEL=debug.')
    return [name, value]
  })
  return Object.fromEntries(pairs) as Record<string, string>
}

function mergeHeaders(base: Record<string, string>, top: Record<string, string>): Record<string, string> {
  const replaced = Object.keys(top).map((name) => name.toLowerCase())
  return {
    ...Object.fromEntries(Object.entries(base).filter(([name]) => !replaced.includes(name.toLowerCase()))),
    ...top,
  }
}
