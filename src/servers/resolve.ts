// Resolves --server: a name in the own config, demo, a URL, a path, a name in an editor's file, or a command line.
import {isAbsolute} from 'node:path'

import {CliError} from '../errors.js'
import {findProgram} from '../files/programs.js'
import {oneLine} from '../text/escape.js'
import {didYouMean} from '../text/suggest.js'
import {type Config, isLocked, readConfig} from './config.js'
import {type ConfigFile, configFileOf, type Entry} from './config-file.js'
import {OWN} from './dialect.js'
import {lockedError} from './locked.js'
import type {Server} from './server.js'
import {entriesOf} from './switches.js'
import {commandLineEntry, DEMO, directEntry, mayBeName} from './target.js'
import type {User} from './user.js'

export interface Choice {
  config?: string
  /** Nothing is asked or run, and a file is not trusted for being named: its servers are then not `isKnown`. */
  isForTab?: boolean
  'no-input'?: boolean
  /** Hears of the chosen entry before anything is asked or run for it. It may throw. */
  onEntry?: (entry: {keepAliveSeconds?: number}) => void
  server?: string
  /** Runs no `${cmd:…}` and no `headersHelper`, for a server that is only to be looked up in a cache. */
  skipsCommands?: boolean
  timeout?: number
}

export async function resolveServer(user: User, choice: Choice): Promise<Server> {
  const {isForTab, onEntry, skipsCommands = isForTab, timeout} = choice
  const config = await readConfig(user, choice.config)
  const target = choice.server ?? (user.env.MCPCLI_SERVER || undefined)
  const entry = target === undefined ? await onlyEntry(user, config) : await findEntry(user, config, target)
  if (!entry) return unconfigured(user, config, target!)

  // The usual error names the file in which to turn it on.
  if (config.isLocked && (await import('./entry.js')).isDisabled(entry))
    throw lockedError('A server that is turned off')

  const mayAsk = !choice['no-input'] && !isForTab
  const {prepare} = await import('./prepare.js')
  const server = await prepare(user, entry, {mayAsk, name: target, onEntry, skipsCommands, timeout})
  const isKnown = !isForTab || !config.isNamed || (await isTrustedUnnamed(user, config, entry, choice))
  return {...server, isKnown, isLocked: config.isLocked}
}

/** A server from an entry that a program hands over, which is read like one in mcpcli's own config. */
export async function serverFromEntry(user: User, raw: unknown, name = 'entry', config?: string): Promise<Server> {
  if (await isLocked(user, config)) throw lockedError('A server that is not configured')
  const file = configFileOf({dialect: OWN, path: 'the call of connect()', prefixes: []}, {})
  return (await import('./prepare.js')).prepare(user, {file, name, raw}, {mayAsk: true})
}

/** The entry that a --server names. Undefined for demo, a URL, a script or a command line. */
export async function findEntry(user: User, config: Config, target: string): Promise<Entry | undefined> {
  const [mine] = await entriesOf(user, config.files, target)
  if (mine) return mine
  if (config.isLocked) return findLocked(user, config, target)
  if (target === 'demo' || !mayBeName(target, directEntry(target, user))) return undefined

  const {name, prefix} = (await import('./discover.js')).splitPrefix(target)
  const all = await config.search(name)
  const isAsked = (file: ConfigFile): boolean => !prefix || file.prefixes.includes(prefix)
  const files = all.filter(isAsked)
  const found = (await entriesOf(user, all, name)).find(({file}) => isAsked(file))

  const passedOver = found ? files.slice(0, files.indexOf(found.file)) : files
  const suspect = passedOver.find((file) => file.fault && ((prefix && !found) || mentions(file, name)))?.fault
  // Without this, a typo in a file would run whichever program has the server's name.
  if (suspect && !found) throw suspect
  if (suspect) user.warn(`${oneLine(suspect.message)} Using "${oneLine(name)}" from ${found!.file.path}.`)
  if (prefix && !found) throw unknownServer(`No file of ${prefix} has a server "${name}".`, name, await config.search())
  return found
}

export function unknownServer(message: string, name: string, files: ConfigFile[]): CliError {
  const next = 'Give a name that mcpcli servers lists, a URL, a script or a command line.'
  const details = files.flatMap(({fault}) => (fault ? `Not searched: ${oneLine(fault.message)}` : [])).join('\n')
  const hint = didYouMean(name, [...new Set([...namesIn(files), 'demo'])], next)
  return new CliError('UNKNOWN_SERVER', message, hint, {details})
}

async function findLocked(user: User, {files}: Config, target: string): Promise<Entry> {
  const fault = files.find((file) => file.fault)?.fault
  if (fault) throw new CliError('CONFIG', fault.message, 'Correct the file.')
  const {name, prefix} = (await import('./discover.js')).splitPrefix(target)
  const found = (await entriesOf(user, files, name)).find(({file}) => file.prefixes.includes(prefix ?? ''))
  if (found) return found
  // The target is not quoted: a URL or a command line may hold a credential.
  const hint = didYouMean(
    target,
    namesIn(files),
    `The servers that can be used: ${oneLine(namesIn(files).join(', ') || 'none')}.`,
  )
  throw lockedError('That server', hint)
}

async function unconfigured(user: User, config: Config, target: string): Promise<Server> {
  if (target === 'demo') return DEMO
  const direct = directEntry(target, user)
  const entry = direct ?? commandLineEntry(target, user)
  if (!direct && /^[\w.-]+(?::\d+(?:\/\S*)?|\.[a-z]{2,}\/(?:\S*\/)?(?:mcp|sse))$/i.test(target))
    throw new CliError(
      'UNKNOWN_SERVER',
      'The server looks like a URL with no scheme.',
      'Put http:// or https:// before it.',
    )
  const isOneWord = !direct && entry.command === target && !/[/\\]/.test(target)
  if (isOneWord && !findProgram(target, user.env, user.cwd))
    throw unknownServer(
      `No server is named "${target}", and it is no file or program either.`,
      target,
      await config.search(),
    )
  return {entry, isKnown: false, name: target}
}

/** Whether an entry of a named file could run even if that file had not been named. */
async function isTrustedUnnamed(user: User, {files}: Config, entry: Entry, choice: Choice): Promise<boolean> {
  const {scope} = files.at(-1)!
  // A relative MCPCLI_CONFIG names whatever each folder brings.
  const isStanding = choice.config === undefined && isAbsolute(user.env.MCPCLI_CONFIG ?? '')
  if (scope === 'user' || (isStanding && scope !== 'project')) return true
  const [{checkEntry}, {trustTest}] = await Promise.all([import('./check.js'), import('./trust.js')])
  return trustTest(user.env)(await checkEntry(user, entry)) === 'trusted'
}

/** Whether a file that does not parse has the name where a key would be. An unread own config may have any. */
function mentions({dialect, text}: ConfigFile, name: string): boolean {
  if (text === '') return dialect === OWN && !/\s/.test(name)
  const pattern = name.replace(/[^\w ]/g, (character) => (character < '\x80' ? `\\${character}` : character))
  return new RegExp(`["'.\\s{]${pattern}["']?\\s*[:\\]{=]`).test(text)
}

/** The one server of the own config or, if that has none, of the project. */
async function onlyEntry(user: User, config: Config): Promise<Entry> {
  const hasOwn = config.files.some(({fault, servers}) => fault ?? servers.size > 0)
  const all = hasOwn ? config.files : await config.search()
  const near = all.filter(({root}) => hasOwn || root !== undefined)
  const [only, ...more] = namesIn(near)
  if (only !== undefined && more.length === 0)
    return (await entriesOf(user, all, only)).find(({file}) => near.includes(file))!
  const fault = near.find((file) => file.fault)?.fault
  if (fault && only === undefined) throw fault

  const names = namesIn(only === undefined ? all : near).map(oneLine)
  const message =
    names.length > 0
      ? `No server was named. ${names.length > 1 ? 'Several are configured' : 'An editor has'}: ${names.join(', ')}.`
      : 'No server was named, and none is configured.'
  throw new CliError('UNKNOWN_SERVER', message, `Choose one with --server, as in --server ${names[0] ?? 'demo'}.`)
}

function namesIn(files: ConfigFile[]): string[] {
  return [...new Set(files.flatMap(({servers}) => [...servers.keys()]))]
}
