// Checks one entry of a config file, and says what it means in one vocabulary. Variables stay as they are written.
import {CliError} from '../errors.js'
import {ExactNumber} from '../json/exact.js'
import {asObject, isObject, type JsonObject, withoutNulls} from '../json/values.js'
import {findUnsupported, type Meaning} from './dialect.js'
import type {Entry} from './config-file.js'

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
  /** For each header, the variable that holds its value. */
  headerVariables?: Record<string, string>
  /** The keys that only a transport or a login knows. */
  others: JsonObject
  passedVariables?: string[]
  timeoutSeconds?: number
  transport?: string
  url?: string
}

const SHAPE = 'An entry is {"command", "args", "env", "cwd"} or {"url", "headers"}.'
const REMARK = /^(?:description|[$_]*comment|\/\/|#)/

export function entryError({name, file}: Entry, fault: string, hint = SHAPE): CliError {
  return new CliError('CONFIG', `The server "${name}" in ${file.path} ${fault}.`, hint)
}

export function isDisabled({raw, turnedOffIn}: Entry): boolean {
  const {disabled, enabled} = asObject(raw)
  return turnedOffIn !== undefined || disabled === true || enabled === false
}

/** Throws for an entry that is disabled, broken, or asks for what mcpcli cannot keep. */
export function readEntry(entry: Entry): Settings {
  const {raw, file, turnedOffIn = file.path} = entry
  if (isDisabled(entry)) throw entryError(entry, 'is disabled', `Enable it in ${turnedOffIn}.`)
  if (!isObject(raw)) throw entryError(entry, 'is not an object')
  const unsupported = findUnsupported(raw)
  if (unsupported) {
    const hint = 'Use it from its editor, or describe it without that, with mcpcli servers add.'
    throw entryError(entry, `asks for ${unsupported}, which mcpcli cannot provide`, hint)
  }

  const {keys, passesOtherKeys} = file.dialect
  const members = withoutNulls(raw)
  const isPassedOn = (key: string): boolean =>
    passesOtherKeys ? !Object.hasOwn(keys, key) && !REMARK.test(key) : key === 'oauth'
  const settings: Settings = {others: Object.fromEntries(Object.entries(members).filter(([key]) => isPassedOn(key)))}
  for (const [key, meaning] of Object.entries(keys)) {
    if (!Object.hasOwn(members, key)) continue
    const expect = (what: string): never => {
      throw entryError(entry, `needs ${what} for "${key}"`)
    }
    const {deniedTools, ...said} = interpret(meaning, members[key], expect)
    Object.assign(settings, {...said, ...settings})
    if (deniedTools) settings.deniedTools = [...(settings.deniedTools ?? []), ...deniedTools]
  }

  if (settings.command !== undefined && settings.url !== undefined)
    throw entryError(entry, 'has both "command" and "url"')
  if ((settings.command ?? settings.url ?? (keys.transport && members.transport)) === undefined)
    throw entryError(entry, 'has neither "command" nor "url"')
  return settings
}

function interpret(meaning: Meaning, value: unknown, expect: (what: string) => never): Partial<Settings> {
  const word = (): string => (typeof value === 'string' ? value : expect('text'))
  const text = (item: unknown): string =>
    ['boolean', 'number', 'string'].includes(typeof item) || item instanceof ExactNumber
      ? String(item)
      : expect('values that are text')
  const list = (): unknown[] => (Array.isArray(value) ? value : expect('a list'))
  const table = <T>(read: (item: unknown) => T): Record<string, T> =>
    Object.fromEntries(
      Object.entries(isObject(value) ? value : expect('an object')).map(([key, item]) => [key, read(item)]),
    )
  const amount = (): number => (typeof value === 'number' && value >= 0 ? value : expect(`a number of ${meaning}`))

  switch (meaning) {
    case 'allowedTools':
      return list().includes('*') ? {} : {allowedTools: list().map(text)}
    case 'args':
    case 'deniedTools':
      return {[meaning]: list().map(text)}
    case 'bearerVariable':
    case 'command':
    case 'cwd':
    case 'envFile':
    case 'url':
      // Settings pages write the fields that were left empty.
      return word() === '' ? {} : {[meaning]: value}
    case 'disabled':
    case 'enabled':
      return typeof value === 'boolean' ? {} : expect('true or false')
    case 'env':
      return {env: table((item) => (item === null ? null : text(item)))}
    case 'headers':
    case 'headerVariables':
      return {[meaning]: table(text)}
    case 'milliseconds':
      return {timeoutSeconds: amount() / 1000}
    case 'passedVariables':
      return {passedVariables: list().map((item) => text(isObject(item) ? item.name : item))}
    case 'seconds':
      return {timeoutSeconds: amount()}
    case 'transport':
      return {transport: /^streamable[_-]?http$/i.test(word()) ? 'http' : word()}
    case 'type':
      // Every other type shows in the command, in the URL's scheme or in how the server answers.
      return word() === 'sse' ? {transport: 'sse'} : {}
  }
}
