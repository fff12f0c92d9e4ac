// Every configured server and its state. Nothing is started, asked or printed here.
import {type CliError, toCliError} from '../errors.js'
import type {Context} from '../terminal/context.js'
import {isDisabled} from './entry.js'
import {readRecipe} from './prepare.js'
import {readNamed, searchEditors, splitPrefix} from './search.js'
import {type Listing, listingsOf, namedConfig, readOwn} from './source.js'
import {mayBeName} from './target.js'

export interface KnownServer {
  /** What --server takes for it: its name, or `source:name` when that is shadowed. Undefined if nothing does. */
  id?: string
  isShadowed: boolean
  listing: Listing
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

export async function knownServers(context: Context, choice: {config?: string}): Promise<KnownServer[]> {
  return (await readCatalogue(context, choice)).servers
}

export async function readCatalogue(context: Context, {config}: {config?: string}): Promise<Catalogue> {
  const named = namedConfig(context, config)
  const own = named === undefined ? [await readOwn(context.env)] : await readNamed(context, named)
  const sources = named === undefined ? [...own, ...(await searchEditors(context))] : own
  const taken = new Set<string>()
  const servers: KnownServer[] = []
  for (const listing of listingsOf(sources)) {
    const {name, source} = listing
    const isFoundByName = own.includes(source) || (name !== 'demo' && mayBeName(name) && !splitPrefix(name).prefix)
    const ids = [...(isFoundByName ? [name] : []), ...source.prefixes.map((prefix) => `${prefix}:${name}`)]
    const id = ids.find((word) => !taken.has(word))
    for (const word of ids) taken.add(word)
    servers.push({
      id,
      isShadowed: id !== name,
      listing,
      name,
      source: source.dialect.name,
      ...(await stateOf(context, listing)),
    })
  }
  return {faults: sources.flatMap(({fault}) => fault ?? []), servers}
}

async function stateOf(context: Context, listing: Listing): Promise<Pick<KnownServer, 'reason' | 'state'>> {
  try {
    const recipe = await readRecipe(context, listing)
    const trust = listing.source.needsTrust ? (await import('./trust.js')).trustIn(context.env, recipe) : 'trusted'
    if (trust === 'trusted') return {state: 'ready'}
    return {reason: trust === 'changed' ? 'It has changed since it was trusted.' : undefined, state: 'untrusted'}
  } catch (error) {
    return isDisabled(listing) ? {state: 'disabled'} : {reason: toCliError(error).message, state: 'broken'}
  }
}
