// Writes an entry in another dialect, and says what is lost on the way. No variable is expanded.
import {asObject, type JsonObject, setOwn, withoutNulls} from '../json/values.js'
import type {Entry} from './config-file.js'
import {type Dialect, type Field, keysOf, type Meaning, type TransportKind} from './dialect.js'
import {isDisabled, type Settings} from './entry.js'
import {inputsOf} from './inputs.js'
import {editorRedirectUri} from './oauth-keys.js'
import {type RewriteOptions, rewriteText, writeVariable} from './rewrite-text.js'
import {mapTexts, parseTemplate} from './template.js'

export interface Translation {
  /** The declarations of the inputs that it uses. */
  inputs: JsonObject[]
  /** Each thing that the target cannot express, as a phrase. */
  losses: string[]
  raw: JsonObject
}

const PHRASES: Partial<Record<Meaning, string>> = {
  allowedTools: 'the list of allowed tools',
  cwd: 'the folder to run in',
  deniedTools: 'the list of excluded tools',
  disabled: 'that it is disabled',
  env: 'the variables',
  headers: 'the headers',
  inheritEnv: 'which variables it inherits',
  isReadOnly: 'that it is read-only',
  keepAliveSeconds: '"keepAlive"',
  startSeconds: 'the time limit on its start',
  timeoutSeconds: 'the timeout',
  url: 'a remote server',
}

export function translate(
  entry: Entry,
  settings: Settings,
  target: Dialect,
  options: RewriteOptions = {},
): Translation {
  const losses = new Set<string>()
  const source = entry.file.dialect
  const rewrite = <T>(value: T, field: Field = 'other', name?: string): T =>
    mapTexts(value, (text, key = name) => rewriteText({field, name: key, text}, entry, target, options, losses))

  const {others, transport, ...rest} = withVariableKeysFor(target, settings, source)
  const {args, command, cwd, env, envFile, headers, url} = rest
  const named = namedAsPlaceholders(settings, target, losses)
  const set = rewrite(env ?? {}, 'env')
  const kept = target.removesVariables ? set : withoutNulls(set)
  if (Object.keys(kept).length < Object.keys(set).length) losses.add('that a variable is taken away')
  const values: Partial<Record<Meaning, unknown>> = {
    ...rest,
    ...rewrite({command, cwd, envFile}),
    args: args?.length ? rewrite(args, 'args') : undefined,
    disabled: isDisabled(entry) || undefined,
    env: nonEmpty({...named.env, ...kept}),
    headers: nonEmpty({...rewrite(headers, 'headers'), ...named.headers}),
    inheritEnv: settings.inheritEnv === target.name ? undefined : settings.inheritEnv,
    url: rewrite(url, 'url'),
  }
  const hasPatterns = [...(rest.allowedTools ?? []), ...(rest.deniedTools ?? [])].some((name) => name.includes('*'))
  if (hasPatterns && !target.passesOtherKeys) losses.add('a * in the name of a tool')

  const isSse = transport === 'sse' || (transport === undefined && /\/sse\/?(?:$|\?)/.test(url ?? ''))
  const kind = url === undefined ? 'stdio' : isSse ? 'sse' : 'http'
  const isOwnTransport = transport !== undefined && (target.keys.transport ?? ![kind, 'script'].includes(transport))
  const raw = writeKeys({...values, transport: isOwnTransport ? transport : undefined}, kind, target, losses)
  const {oauth, ...unknown} = rewrite(others)
  if (target.passesOtherKeys) Object.assign(raw, unknown, oauth !== undefined && {oauth})
  else {
    for (const key of Object.keys(unknown)) losses.add(`"${key}"`)
    if (oauth !== undefined) writeOAuth(raw, oauth, target, losses)
  }
  const inputs = target.variables.includes('input') ? inputsOf(entry) : []
  return {inputs, losses: [...losses], raw: {...raw, ...omit(target.required ?? {}, Object.keys(raw))}}
}

export function setAt(target: JsonObject, [key = '', ...rest]: string[], value: unknown): JsonObject {
  setOwn(target, key, rest.length === 0 ? value : setAt(asObject(target[key]), rest, value))
  return target
}

function writeKeys(
  values: Partial<Record<Meaning, unknown>>,
  kind: TransportKind,
  target: Dialect,
  losses: Set<string>,
): JsonObject {
  const raw: JsonObject = {}
  const left = new Map(Object.entries(values).filter(([, value]) => value !== undefined) as Array<[Meaning, unknown]>)
  const take = (meaning: Meaning): unknown => {
    const value = left.get(meaning)
    left.delete(meaning)
    return value
  }
  const valueFor = (means: Meaning): unknown => {
    if (means === 'type') return target.types?.[kind]
    if (means === 'enabled') return take('disabled') && false
    if (means === 'commandAndArgs')
      return left.has('command') ? [take('command'), take('args') ?? []].flat() : undefined
    return take(means)
  }
  for (const [path, {isMilliseconds, means, writtenFor = kind}] of keysOf(target)) {
    const value = writtenFor !== kind || target.lacks?.includes(means) ? undefined : valueFor(means)
    if (value !== undefined) raw[path] = isMilliseconds ? Math.round((value as number) * 1000) : value
  }
  for (const meaning of left.keys()) losses.add(PHRASES[meaning] ?? `"${meaning}"`)
  // With no address there would be no entry at all.
  return left.has('url') ? {url: left.get('url'), ...raw} : raw
}

function writeOAuth(raw: JsonObject, oauth: unknown, target: Dialect, losses: Set<string>): void {
  if (oauth === false) {
    if (target.oauth?.canBeOff) raw.oauth = false
    else losses.add('that it takes no login')
  }
  const paths = Object.entries(target.oauth?.keys ?? {})
  for (const [key, value] of Object.entries(asObject(oauth))) {
    const path = paths.find(([, ours]) => ours === key)?.[0]
    const isList = key === 'scope' && target.oauth?.scopesAreList && typeof value === 'string'
    if (key === 'redirectUri' && value === editorRedirectUri(asObject(oauth), target)) continue
    if (path) setAt(raw, path.split('.'), isList ? value.split(/\s+/) : value)
    else losses.add(`"oauth.${key}"`)
  }
}

/** Codex has no placeholders. It has keys that name the variables of a server's environment and headers. */
function namesVariables(dialect: Dialect): boolean {
  return Object.values(dialect.keys).includes('passedVariables')
}

/** Moves each value that is just a variable into those keys where the target needs that, and drops them where it has none. */
function withVariableKeysFor(target: Dialect, settings: Settings, source: Dialect): Settings {
  if (!namesVariables(target))
    return {...settings, bearerVariable: undefined, headerVariables: undefined, passedVariables: undefined}
  if (target.variables.length > 0) return settings
  const soleVariable = (text: null | string): string | undefined => {
    const [part, ...more] = parseTemplate(text ?? '', source)
    const isSole = typeof part === 'object' && part.kind === 'variable' && !part.fallback && more.length === 0
    return isSole ? part.argument : undefined
  }

  const moved = {...settings, env: {...settings.env}, headers: {...settings.headers}}
  for (const [name, value] of Object.entries(moved.env)) {
    if (soleVariable(value) !== name) continue
    moved.passedVariables = [...(moved.passedVariables ?? []), name]
    delete moved.env[name]
  }
  for (const [name, value] of Object.entries(moved.headers)) {
    const isBearer = /^authorization$/i.test(name) && value.startsWith('Bearer ')
    const variable = soleVariable(isBearer ? value.slice('Bearer '.length) : value)
    if (variable === undefined) continue
    if (isBearer) moved.bearerVariable = variable
    else moved.headerVariables = {...moved.headerVariables, [name]: variable}
    delete moved.headers[name]
  }
  return moved
}

/** What those keys say, as placeholders, for a target that does not have them. */
function namedAsPlaceholders(
  settings: Settings,
  target: Dialect,
  losses: Set<string>,
): Pick<Settings, 'env' | 'headers'> {
  if (namesVariables(target)) return {}
  const {bearerVariable, headerVariables = {}, passedVariables = []} = settings
  const placeholder = (name: string): string => writeVariable(name, target, losses)
  return {
    env: Object.fromEntries(passedVariables.map((name) => [name, placeholder(name)])),
    headers: {
      ...mapTexts(headerVariables, placeholder),
      ...(bearerVariable && {Authorization: `Bearer ${placeholder(bearerVariable)}`}),
    },
  }
}

function nonEmpty(table: object): object | undefined {
  return Object.keys(table).length > 0 ? table : undefined
}

function omit(table: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)))
}
