// Every configured server and its state. Nothing is started, asked or printed here.
import {type CliError, toCliError} from '../errors.js'
import type {User} from './user.js'
import {isDisabled, readEntry} from './entry.js'
import {checkEntry, prepare} from './prepare.js'
import {readNamed, searchEditors, splitPrefix} from './discover.js'
import {stringifyJson} from '../json/exact.js'
import type {Server} from './server.js'
import {type ConfigFile, type Entry, entriesOf, namedConfig, readOwn} from './config-file.js'
import {mayBeName} from './target.js'

export interface KnownServer {
  /** What --server takes for it: its name, or `source:name` when that is shadowed. Undefined if nothing does. */
  id?: string
  isShadowed: boolean
  entry: Entry
  /** Whether an earlier one is the same, as when one entry was pasted into several editors. */
  isCopy: boolean
  listing: Entry & {source: ConfigFile}
  /** Asks nothing. With `skipsCommands` it runs nothing either, and gives a server to look up in a cache. */
  resolve(options?: {skipsCommands?: boolean}): Promise<Server>
  name: string
  /** Why it is not ready. */
  reason?: string
  source: string
  state: 'broken' | 'disabled' | 'ready' | 'untrusted'
}

export interface Catalogue {
  /** Of the files that could not be read. */
  faults: CliError[]
  /** In the order of the search. The built-in demo is not among them. */
  servers: KnownServer[]
}

export async function knownServers(user: User, choice: {config?: string}): Promise<KnownServer[]> {
  return (await readCatalogue(user, choice)).servers
}

export async function readCatalogue(user: User, {config}: {config?: string}): Promise<Catalogue> {
  const named = namedConfig(user, config)
  const own = named === undefined ? [await readOwn(user.env)] : await readNamed(user, named)
  const files = named === undefined ? [...own, ...(await searchEditors(user))] : own
  const taken = new Set<string>()
  const seen = new Set<string | undefined>()
  const servers: KnownServer[] = []
  for (const entry of entriesOf(files)) {
    const {name, file} = entry
    const isFoundByName = own.includes(file) || (name !== 'demo' && mayBeName(name) && !splitPrefix(name).prefix)
    const ids = [...(isFoundByName ? [name] : []), ...file.prefixes.map((prefix) => `${prefix}:${name}`)]
    const id = ids.find((word) => !taken.has(word))
    for (const word of ids) taken.add(word)
    const state = await stateOf(user, entry)
    const key = state.state === 'ready' ? stringifyJson([name, file.root, readEntry(entry)]) : undefined
    const isCopy = key !== undefined && seen.has(key)
    seen.add(key)
    servers.push({
      isCopy,
      listing: {...entry, source: file},
      resolve: () => prepare(user, entry, id ?? name, false),
      id,
      isShadowed: id !== name,
      entry,
      name,
      source: file.dialect.name,
      ...state,
    })
  }
  return {faults: files.flatMap(({fault}) => fault ?? []), servers}
}

async function stateOf(user: User, entry: Entry): Promise<Pick<KnownServer, 'reason' | 'state'>> {
  try {
    const checked = await checkEntry(user, entry)
    const trust = entry.file.needsTrust ? (await import('./trust.js')).trustIn(user.env, checked) : 'trusted'
    if (trust === 'trusted') return {state: 'ready'}
    return {reason: trust === 'changed' ? 'It has changed since it was trusted.' : undefined, state: 'untrusted'}
  } catch (error) {
    return isDisabled(entry) ? {state: 'disabled'} : {reason: toCliError(error).message, state: 'broken'}
  }
}
