// Resolves --server: a name in the own config, demo, a URL, a path, a name in an editor's file, or a command line.
import {CliError} from '../errors.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'
import {didYouMean} from '../text/suggest.js'
import {OWN} from './dialect.js'
import type {Server} from './server.js'
import {type Listing, listingsOf, namedConfig, readOwn, type Source} from './source.js'
import {commandLineEntry, DEMO, directEntry, mayBeName} from './target.js'

export interface Choice {
  config?: string
  'no-input'?: boolean
  server?: string
}

export async function resolveServer(context: Context, choice: Choice): Promise<Server> {
  const named = namedConfig(context, choice.config)
  const own =
    named === undefined ? [await readOwn(context.env)] : await (await import('./search.js')).readNamed(context, named)
  const search = async (wanted?: string): Promise<Source[]> =>
    named === undefined ? [...own, ...(await (await import('./search.js')).searchEditors(context, wanted))] : own
  const use = async (listing: Listing, name = listing.name): Promise<Server> =>
    (await import('./prepare.js')).prepare(context, listing, name, !choice['no-input'])

  const target = choice.server ?? (context.env.MCPCLI_SERVER || undefined)
  if (target === undefined) return use(await onlyServer(own, search))
  const mine = listingsOf(own).find(({name}) => name === target)
  if (mine) return use(mine)
  if (target === 'demo') return DEMO

  const direct = directEntry(target, context)
  const found = mayBeName(target, direct) ? await findByName(context, target, search) : undefined
  if (found) return use(found, target)
  const entry = direct ?? commandLineEntry(target, context)
  if (!direct && /^[\w.-]+(?::\d+(?:\/\S*)?|\.[a-z]{2,}\/(?:\S*\/)?(?:mcp|sse))$/i.test(target))
    throw new CliError(
      'UNKNOWN_SERVER',
      'The server looks like a URL with no scheme.',
      'Put http:// or https:// before it.',
    )
  const isOneWord = !direct && entry.command === target && !/[/\\]/.test(target)
  if (isOneWord && !(await import('../files/programs.js')).findProgram(target, context.env))
    throw unknownServer(`No server is named "${target}", and it is no file or program either.`, target, await search())
  return {entry, isKnown: false, name: target}
}

type Search = (wanted?: string) => Promise<Source[]>

async function findByName(context: Context, target: string, search: Search): Promise<Listing | undefined> {
  const {name, prefix} = (await import('./search.js')).splitPrefix(target)
  const all = await search(name)
  const isAsked = (source: Source): boolean => !prefix || source.prefixes.includes(prefix)
  const sources = all.filter(isAsked)
  const found = listingsOf(all).find((listing) => listing.name === name && isAsked(listing.source))

  const passedOver = found ? sources.slice(0, sources.indexOf(found.source)) : sources
  const suspect = passedOver.find((source) => source.fault && ((prefix && !found) || mentions(source, name)))?.fault
  // Without this, a typo in a file would run whichever program has the server's name.
  if (suspect && !found) throw suspect
  if (suspect) context.stderr.warn(`${oneLine(suspect.message)} Using "${oneLine(name)}" from ${found!.source.path}.`)
  if (prefix && !found) throw unknownServer(`No file of ${prefix} has a server "${name}".`, name, await search())
  return found
}

/** Whether a file that does not parse has the name where a key would be. An unread own config may have any. */
function mentions({dialect, text}: Source, name: string): boolean {
  if (text === '') return dialect === OWN && !/\s/.test(name)
  const pattern = name.replace(/[^\w ]/g, (character) => (character < '\x80' ? `\\${character}` : character))
  return new RegExp(`["'.\\s{]${pattern}["']?\\s*[:\\]{=]`).test(text)
}

/** The one server of the own config or, if that has none, of the project. */
async function onlyServer(own: Source[], search: Search): Promise<Listing> {
  const hasOwn = own.some(({fault, servers}) => fault ?? servers.size > 0)
  const all = hasOwn ? own : await search()
  const isNear = (source: Source): boolean => hasOwn || source.root !== undefined
  const fault = all.find((source) => isNear(source) && source.fault)?.fault
  const listings = listingsOf(all)
  const near = listings.filter(({source}) => isNear(source))
  if (namesOf(near).length === 1) return near[0]!
  if (fault && near.length === 0) throw fault

  const names = namesOf(near.length > 0 ? near : listings).map(oneLine)
  const message =
    names.length > 0
      ? `No server was named. ${names.length > 1 ? 'Several are configured' : 'An editor has'}: ${names.join(', ')}.`
      : 'No server was named, and none is configured.'
  throw new CliError('UNKNOWN_SERVER', message, `Choose one with --server, as in --server ${names[0] ?? 'demo'}.`)
}

function unknownServer(message: string, name: string, sources: Source[]): CliError {
  const next = 'Give a name that mcpcli servers lists, a URL, a script or a command line.'
  const details = sources.flatMap(({fault}) => (fault ? `Not searched: ${oneLine(fault.message)}` : [])).join('\n')
  const hint = didYouMean(name, [...new Set([...namesOf(listingsOf(sources)), 'demo'])], next)
  return new CliError('UNKNOWN_SERVER', message, hint, {details})
}

function namesOf(listings: Listing[]): string[] {
  return [...new Set(listings.map(({name}) => name))]
}
