// Every configured server and its state. Nothing is started, asked or printed here.
import {join} from 'shlex'

import {type CliError, toCliError} from '../errors.js'
import {asArray, asObject, asString} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {Secrets} from '../terminal/secrets.js'
import {isDisabled} from './entry.js'
import {readRecipe} from './prepare.js'
import {readNamed, searchEditors} from './search.js'
import {type Listing, listingsOf, namedConfig, readOwn, type Source} from './source.js'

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
  const stateOf = await stateReader(context, sources)
  for (const listing of listingsOf(sources)) {
    const {name, source} = listing
    const ids = [name, ...source.prefixes.map((prefix) => `${prefix}:${name}`)]
    const id = ids.find((word) => !taken.has(word) && (word !== 'demo' || own.includes(source)))
    for (const word of ids) taken.add(word)
    servers.push({id, isShadowed: id !== name, listing, name, source: source.dialect.name, ...(await stateOf(listing))})
  }
  return {faults: sources.flatMap(({fault}) => fault ?? []), servers}
}

/** The URL or the command line as it is written, less its secrets. It is shown for a broken entry too. */
export function targetOf({raw, source}: Listing): string {
  const members = asObject(raw)
  const urlKeys = Object.keys(source.dialect.keys).filter((key) => source.dialect.keys[key] === 'url')
  const url = urlKeys.map((key) => asString(members[key])).find(Boolean)
  const words = [members.command ?? [], ...asArray(members.args)].flat().map(String)

  const secrets = new Secrets()
  const env = Object.entries(asObject(members.env)).filter(
    (pair): pair is [string, string] => typeof pair[1] === 'string',
  )
  // A command that holds a whole command line is a common slip, and its secrets are secrets all the same.
  const args = [...words, ...words.flatMap((word) => word.split(/\s+/))]
  secrets.addServer({args, env: Object.fromEntries(env), url}, Object.fromEntries(env))
  if (url) return secrets.mask(url)
  return words
    .map((word) => secrets.mask(word))
    .map((word) => (/^$|[\s'"]/.test(word) ? join([word]) : word))
    .join(' ')
}

async function stateReader(
  context: Context,
  sources: Source[],
): Promise<(listing: Listing) => Promise<Pick<KnownServer, 'reason' | 'state'>>> {
  const trust = sources.some(({needsTrust}) => needsTrust) ? await import('./trust.js') : undefined
  let trustOf: ReturnType<NonNullable<typeof trust>['readTrust']> | undefined
  return async (listing) => {
    try {
      const recipe = await readRecipe(context, listing)
      const given = listing.source.needsTrust ? (trustOf ??= trust!.readTrust(context.env))(recipe) : 'trusted'
      if (given === 'trusted') return {state: 'ready'}
      return {reason: given === 'changed' ? 'It has changed since it was trusted.' : undefined, state: 'untrusted'}
    } catch (error) {
      return isDisabled(listing) ? {state: 'disabled'} : {reason: toCliError(error).message, state: 'broken'}
    }
  }
}
