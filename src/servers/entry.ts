// Checks one entry of a config file, and says what it means in one vocabulary. Variables stay as they are written.
import {CliError} from '../errors.js'
import {ExactNumber} from '../json/exact.js'
import {asObject, isObject, type JsonObject, withoutNulls} from '../json/values.js'
import {nameTest} from '../mcp/tool-filter.js'
import {parseSeconds} from '../text/duration.js'
import {type Entry, valueAt} from './config-file.js'
import {type Key, keysOf} from './dialect.js'
import {guardMeantBy, isLockKey} from './guard-keys.js'
import {readOAuth} from './oauth-keys.js'

/** What an entry says, in the same words for every dialect. */
export interface Settings {
  /** All, if this is undefined. */
  allowedTools?: string[]
  args?: string[]
  /** The variable that holds a bearer token. */
  bearerVariable?: string
  command?: string
  cwd?: string
  deniedTools?: string[]
  /** Null takes a variable away. */
  env?: Record<string, null | string>
  envFile?: string
  headers?: Record<string, string>
  headersHelper?: string
  /** For each header, the variable that holds its value. */
  headerVariables?: Record<string, string>
  /** The editor whose rules say which of the caller's variables it gets. */
  inheritEnv?: string
  isReadOnly?: boolean
  keepAliveSeconds?: number
  /** The keys that only a transport or a login knows. */
  others: JsonObject
  passedVariables?: string[]
  startSeconds?: number
  timeoutSeconds?: number
  transport?: string
  url?: string
}

const SHAPE = 'An entry is {"command", "args", "env", "cwd"} or {"url", "headers"}.'
const REMARK = /^(?:description|[$_]*comment|\/\/|#)/

export function entryError({file, name}: Entry, fault: string, hint = SHAPE): CliError {
  return new CliError('CONFIG', `The server "${name}" in ${file.path} ${fault}.`, hint)
}

export function isDisabled({raw, turnedOffIn}: Entry): boolean {
  const {disabled, enabled} = asObject(raw)
  return turnedOffIn !== undefined || disabled === true || enabled === false
}

/** Throws for an entry that is broken, or asks for what mcpcli cannot provide. */
export function readSettings(entry: Entry): Settings {
  const {file, raw, toolSwitches} = entry
  if (!isObject(raw)) throw entryError(entry, 'is not an object')
  const members = withoutNulls(raw)
  refuseUnsupported(entry, members)

  const {dialect} = file
  const oauth = readOAuth(members, dialect)
  const settings: Settings = {others: {...otherKeys(entry, members), ...(oauth !== undefined && {oauth})}}
  const keys = keysOf(dialect)
  for (const [path, key] of keys) {
    const value = valueAt(members, path.split('.')) ?? undefined
    const isGroup = isObject(value) && keys.some(([other]) => other.startsWith(`${path}.`))
    if (value === undefined || isGroup) continue
    const expect = (what: string): never => {
      throw entryError(entry, `needs ${what} for "${path}"`)
    }
    merge(settings, interpret(key, value, expect))
  }
  merge(settings, toolSwitches ?? {})

  const {command, headersHelper, url} = settings
  if (command !== undefined && url !== undefined) throw entryError(entry, 'has both "command" and "url"')
  if ((command ?? url ?? (dialect.keys.transport && members.transport)) === undefined)
    throw entryError(entry, 'has neither "command" nor "url"')
  if (headersHelper !== undefined && url === undefined) throw entryError(entry, 'has a "headersHelper" and no "url"')
  return settings
}

/** The names and patterns of each list that the other allows too. An undefined list allows all. */
export function allowedByBoth(a: string[] | undefined, b: string[] | undefined): string[] | undefined {
  if (!a || !b) return a ?? b
  return [...new Set([...a.filter(nameTest({allowed: b})), ...b.filter(nameTest({allowed: a}))])]
}

/** Of two settings the earlier wins, but every guard holds. */
function merge(settings: Settings, {allowedTools, deniedTools, ...said}: Partial<Settings>): void {
  Object.assign(settings, {...said, ...settings})
  if (allowedTools) settings.allowedTools = allowedByBoth(settings.allowedTools, allowedTools)
  if (deniedTools?.length) settings.deniedTools = [...(settings.deniedTools ?? []), ...deniedTools]
}

function refuseUnsupported(entry: Entry, members: JsonObject): void {
  const {authProviderType = 'dynamic_discovery', headersHelper, sandboxEnabled} = members
  const refuse = (what: string): never => {
    const hint = 'Use it from its editor, or describe it without that, with mcpcli servers add.'
    throw entryError(entry, `asks for ${what}, which mcpcli cannot provide`, hint)
  }
  if (sandboxEnabled) refuse('a sandbox ("sandboxEnabled")')
  if (headersHelper && !entry.file.dialect.keys.headersHelper) refuse('a "headersHelper" in a file that has none')
  if (authProviderType && authProviderType !== 'dynamic_discovery') refuse('Google’s credentials ("authProviderType")')
}

function otherKeys(entry: Entry, members: JsonObject): JsonObject {
  const {keys, passesOtherKeys} = entry.file.dialect
  if (!passesOtherKeys) return {}
  const others = Object.entries(members).filter(([key]) => !Object.hasOwn(keys, key) && !REMARK.test(key))
  for (const [key] of others) {
    if (isLockKey(key)) throw entryError(entry, `has "${key}"`, 'Write "locked" at the top of the file.')
    const guard = guardMeantBy(key)
    if (guard) throw entryError(entry, `has "${key}", which is spelt "${guard}"`, `Rename the key to "${guard}".`)
  }
  return Object.fromEntries(others)
}

function interpret(key: Key, value: unknown, expect: (what: string) => never): Partial<Settings> {
  const {hasSignatures, isMilliseconds, least = 0, means} = key
  const word = (): string => (typeof value === 'string' ? value : expect('text'))
  const text = (item: unknown): string =>
    ['boolean', 'number', 'string'].includes(typeof item) || item instanceof ExactNumber
      ? String(item)
      : expect('values that are text')
  const list = (): unknown[] => (Array.isArray(value) ? value : expect('a list'))
  const table = <T>(read: (item: unknown) => T): Record<string, T> =>
    Object.fromEntries(
      Object.entries(isObject(value) ? value : expect('an object')).map(([name, item]) => [name, read(item)]),
    )

  switch (means) {
    case 'allowedTools': {
      const names = list().map((item) => (hasSignatures ? text(item).replace(/\(.*/s, '') : text(item)))
      return names.includes('*') ? {} : {allowedTools: names}
    }
    case 'args':
    case 'deniedTools':
      return {[means]: list().map(text)}
    case 'bearerVariable':
    case 'command':
    case 'cwd':
    case 'envFile':
    case 'headersHelper':
    case 'inheritEnv':
    case 'url':
      // Settings pages write the fields that were left empty.
      return word() === '' ? {} : {[means]: value}
    case 'commandAndArgs': {
      const [command, ...args] = list().map(text)
      return command ? {args, command} : {}
    }
    case 'disabled':
    case 'enabled':
    case 'isReadOnly':
      if (typeof value !== 'boolean') expect('true or false')
      return means === 'isReadOnly' && value ? {isReadOnly: true} : {}
    case 'env':
      return {env: table((item) => (item === null ? null : text(item)))}
    case 'headers':
    case 'headerVariables':
      return {[means]: table(text)}
    case 'keepAliveSeconds':
    case 'startSeconds':
    case 'timeoutSeconds': {
      const amount = typeof value === 'string' && !isMilliseconds ? parseSeconds(value) : value
      if (typeof amount !== 'number' || !(amount >= 0))
        return expect(isMilliseconds ? 'a number of milliseconds' : 'a number of seconds, or a time such as "5m",')
      return amount < least ? {} : {[means]: isMilliseconds ? amount / 1000 : amount}
    }
    case 'passedVariables':
      return {passedVariables: list().map((item) => text(isObject(item) ? item.name : item))}
    case 'transport':
      return {transport: /^streamable[_-]?http$/i.test(word()) ? 'http' : word()}
    case 'type':
      // Every other type shows in the command, in the URL's scheme or in how the server answers.
      return word() === 'sse' ? {transport: 'sse'} : {}
  }
}
