// Every configured server and its state. Nothing is started, asked or printed here.
import {basename} from 'node:path'

import {type CliError, toCliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {type CheckedEntry, checkEntry} from './check.js'
import {type Config, readConfig} from './config.js'
import type {ConfigFile, Entry} from './config-file.js'
import {splitPrefix} from './discover.js'
import {isDisabled} from './entry.js'
import {prepare} from './prepare.js'
import type {Server} from './server.js'
import {entriesOf} from './switches.js'
import {mayBeName} from './target.js'
import type {Trust} from './trust.js'
import type {User} from './user.js'

export interface KnownServer {
  entry: Entry
  /** What --server takes for it: its name, or `source:name` when that is shadowed. Undefined if nothing does. */
  id?: string
  /** Whether an earlier one is the same, as when one entry was pasted into several editors. */
  isCopy: boolean
  isShadowed: boolean
  name: string
  /** Why it is not ready. */
  reason?: string
  /** Asks nothing. With `skipsCommands` it runs nothing either, and gives a server to look up in a cache. */
  resolve(options?: {skipsCommands?: boolean}): Promise<Server>
  source: string
  state: 'broken' | 'disabled' | 'ready' | 'untrusted'
}

export interface Catalogue {
  /** The files that are there to hold servers, and hold none. */
  empty: ConfigFile[]
  /** One for each file that could not be read. */
  faults: CliError[]
  isLocked: boolean
  /** In the order of the search. The built-in demo is not among them. */
  servers: KnownServer[]
}

type TrustTest = (checked: CheckedEntry) => Trust

export async function readCatalogue(user: User, choice: {config?: string}): Promise<Catalogue> {
  const config = await readConfig(user, choice.config)
  const {isLocked} = config
  const files = await config.search()
  const trustOf = files.some(({needsTrust}) => needsTrust)
    ? (await import('./trust.js')).trustTest(user.env)
    : undefined
  const takenIds = new Set<string>()
  const seen = new Set<string>()
  const servers: KnownServer[] = []
  for (const entry of await entriesOf(user, files)) {
    const {file, name} = entry
    const isFoundByName =
      config.files.includes(file) || (name !== 'demo' && mayBeName(name) && !splitPrefix(name).prefix)
    const ids = [...(isFoundByName ? [name] : []), ...file.prefixes.map((prefix) => `${prefix}:${name}`)]
    const id = ids.find((word) => !takenIds.has(word))
    for (const word of ids) takenIds.add(word)

    const {checked, ...state} = await stateOf(user, entry, trustOf)
    const content = checked && stringifyJson([name, file.root, checked.settings])
    servers.push({
      entry,
      id,
      isCopy: content !== undefined && seen.has(content),
      isShadowed: id !== name,
      name,
      resolve: async (options) => ({...(await prepare(user, entry, {...options, name: id})), isLocked}),
      source: file.dialect.name,
      ...state,
    })
    if (content !== undefined) seen.add(content)
  }
  return {empty: emptyFiles(config, files), faults: files.flatMap(({fault}) => fault ?? []), isLocked, servers}
}

/** `checked` is set for one that is ready. */
async function stateOf(
  user: User,
  entry: Entry,
  trustOf?: TrustTest,
): Promise<Pick<KnownServer, 'reason' | 'state'> & {checked?: CheckedEntry}> {
  if (isDisabled(entry)) return {state: 'disabled'}
  try {
    const checked = await checkEntry(user, entry)
    const trust = entry.file.needsTrust ? trustOf!(checked) : 'trusted'
    if (trust === 'trusted') return {checked, state: 'ready'}
    return {reason: trust === 'changed' ? 'It has changed since it was trusted.' : undefined, state: 'untrusted'}
  } catch (error) {
    return {reason: toCliError(error).message, state: 'broken'}
  }
}

/** An editor's general settings rightly have no servers. The name of a file that is only for them says "mcp". */
function emptyFiles(config: Config, files: ConfigFile[]): ConfigFile[] {
  const yields = ({fault, servers}: ConfigFile): boolean => fault !== undefined || servers.size > 0
  if (config.isNamed) return files.some(yields) ? [] : files.slice(-1)
  const isForServers = (file: ConfigFile): boolean =>
    config.files.includes(file) ? file.text !== '' : basename(file.path).includes('mcp')
  return files.filter((file) => !yields(file) && isForServers(file))
}
