// Resolves --server: a name in the own config, demo, a URL, a path, a name in an editor's file, or a command line.
import {CliError} from '../errors.js'
import type {User} from './user.js'
import {oneLine} from '../text/escape.js'
import {didYouMean} from '../text/suggest.js'
import {OWN} from './dialect.js'
import type {Server} from './server.js'
import {configFileOf, type Entry, entriesOf, namedConfig, readOwn, type ConfigFile} from './config-file.js'
import {commandLineEntry, DEMO, directEntry, mayBeName} from './target.js'

export interface Choice {
  config?: string
  /** Nothing is asked or run, and a file is not trusted for being named. */
  isForTab?: boolean
  'no-input'?: boolean
  server?: string
}

export async function resolveServer(user: User, choice: Choice): Promise<Server> {
  const named = namedConfig(user, choice.config)
  const own =
    named === undefined ? [await readOwn(user.env)] : await (await import('./discover.js')).readNamed(user, named)
  const search = async (wanted?: string): Promise<ConfigFile[]> =>
    named === undefined ? [...own, ...(await (await import('./discover.js')).searchEditors(user, wanted))] : own
  const use = async (entry: Entry, name = entry.name): Promise<Server> =>
    (await import('./prepare.js')).prepare(user, entry, name, !choice['no-input'] && !choice.isForTab)

  const target = choice.server ?? (user.env.MCPCLI_SERVER || undefined)
  if (target === undefined) return use(await onlyServer(own, search))
  const mine = entriesOf(own).find(({name}) => name === target)
  if (mine) return use(mine)
  if (target === 'demo') return DEMO

  const direct = directEntry(target, user)
  const found = mayBeName(target, direct) ? await findByName(user, target, search) : undefined
  if (found) return use(found, target)
  const entry = direct ?? commandLineEntry(target, user)
  if (!direct && /^[\w.-]+(?::\d+(?:\/\S*)?|\.[a-z]{2,}\/(?:\S*\/)?(?:mcp|sse))$/i.test(target))
    throw new CliError(
      'UNKNOWN_SERVER',
      'The server looks like a URL with no scheme.',
      'Put http:// or https:// before it.',
    )
  const isOneWord = !direct && entry.command === target && !/[/\\]/.test(target)
  if (isOneWord && !(await import('../files/programs.js')).findProgram(target, user.env))
    throw unknownServer(`No server is named "${target}", and it is no file or program either.`, target, await search())
  return {entry, isKnown: false, name: target}
}

/** A server from an entry that a program hands over, which is read like one in mcpcli's own config. */
export async function serverFromEntry(user: User, raw: unknown, name = 'entry'): Promise<Server> {
  const file = configFileOf({dialect: OWN, path: 'the call of connect()', prefixes: []}, {}, '')
  return (await import('./prepare.js')).prepare(user, {file, name, raw}, name, true)
}

type Search = (wanted?: string) => Promise<ConfigFile[]>

async function findByName(user: User, target: string, search: Search): Promise<Entry | undefined> {
  const {name, prefix} = (await import('./discover.js')).splitPrefix(target)
  const all = await search(name)
  const isAsked = (file: ConfigFile): boolean => !prefix || file.prefixes.includes(prefix)
  const files = all.filter(isAsked)
  const found = entriesOf(all).find((entry) => entry.name === name && isAsked(entry.file))

  const passedOver = found ? files.slice(0, files.indexOf(found.file)) : files
  const suspect = passedOver.find((file) => file.fault && ((prefix && !found) || mentions(file, name)))?.fault
  // Without this, a typo in a file would run whichever program has the server's name.
  if (suspect && !found) throw suspect
  if (suspect) user.warn(`${oneLine(suspect.message)} Using "${oneLine(name)}" from ${found!.file.path}.`)
  if (prefix && !found) throw unknownServer(`No file of ${prefix} has a server "${name}".`, name, await search())
  return found
}

/** Whether a file that does not parse has the name where a key would be. An unread own config may have any. */
function mentions({dialect, text}: ConfigFile, name: string): boolean {
  if (text === '') return dialect === OWN && !/\s/.test(name)
  const pattern = name.replace(/[^\w ]/g, (character) => (character < '\x80' ? `\\${character}` : character))
  return new RegExp(`["'.\\s{]${pattern}["']?\\s*[:\\]{=]`).test(text)
}

/** The one server of the own config or, if that has none, of the project. */
async function onlyServer(own: ConfigFile[], search: Search): Promise<Entry> {
  const hasOwn = own.some(({fault, servers}) => fault ?? servers.size > 0)
  const all = hasOwn ? own : await search()
  const isNear = (file: ConfigFile): boolean => hasOwn || file.root !== undefined
  const fault = all.find((file) => isNear(file) && file.fault)?.fault
  const entries = entriesOf(all)
  const near = entries.filter(({file}) => isNear(file))
  if (namesOf(near).length === 1) return near[0]!
  if (fault && near.length === 0) throw fault

  const names = namesOf(near.length > 0 ? near : entries).map(oneLine)
  const message =
    names.length > 0
      ? `No server was named. ${names.length > 1 ? 'Several are configured' : 'An editor has'}: ${names.join(', ')}.`
      : 'No server was named, and none is configured.'
  throw new CliError('UNKNOWN_SERVER', message, `Choose one with --server, as in --server ${names[0] ?? 'demo'}.`)
}

function unknownServer(message: string, name: string, files: ConfigFile[]): CliError {
  const next = 'Give a name that mcpcli servers lists, a URL, a script or a command line.'
  const details = files.flatMap(({fault}) => (fault ? `Not searched: ${oneLine(fault.message)}` : [])).join('\n')
  const hint = didYouMean(name, [...new Set([...namesOf(entriesOf(files)), 'demo'])], next)
  return new CliError('UNKNOWN_SERVER', message, hint, {details})
}

function namesOf(entries: Entry[]): string[] {
  return [...new Set(entries.map(({name}) => name))]
}
