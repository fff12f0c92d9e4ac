// The one reader of config files, whichever their dialect.
import {join} from 'node:path'

import {CliError, hasCode, messageOf} from '../errors.js'
import {configHome} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {isFile} from '../files/stats.js'
import {isBlankDocument, parseDocument} from '../json/document.js'
import {asArray, asObject, getOwn, isObject, type JsonObject} from '../json/values.js'
import type {Environment} from '../environment.js'
import type {Context} from '../terminal/context.js'
import {SIGNAL_CODES} from '../terminal/interrupts.js'
import {type Dialect, OWN} from './dialect.js'

/** Somewhere that servers may be written down. */
export interface Place {
  dialect: Dialect
  /** Its servers are someone else's code. */
  needsTrust?: boolean
  path: string
  /** What `-s PREFIX:NAME` finds it by, the broadest first. */
  prefixes: string[]
  /** The project that it belongs to. Its servers run there. */
  root?: string
}

/** A place, as it was read. */
export interface Source extends Place {
  document: JsonObject
  /** Why it could not be read. It then has no servers. */
  fault?: CliError
  servers: Map<string, unknown>
  text: string
}

/** One server in one source, unchecked. */
export interface Listing {
  name: string
  raw: unknown
  source: Source
  /** The file whose list turns it off. */
  turnedOffIn?: string
}

export interface ReadOptions {
  parse?(text: string): unknown
  read?(): Promise<string> | string
}

export function ownPlace(env: Environment): Place {
  return {dialect: OWN, path: join(configHome(env), 'mcp-cli', 'config.json'), prefixes: [OWN.name]}
}

/** The file that the user named, which is then the only one. */
export function namedConfig({env}: Context, flag?: string): string | undefined {
  return flag ?? (env.MCPCLI_CONFIG || undefined)
}

export function readOwn(env: Environment): Promise<Source> {
  const place = ownPlace(env)
  return readSource(place, isFile(place.path) ? {} : {read: () => ''})
}

/** A file that cannot be read or parsed gives a source with a `fault`. */
export async function readSource(place: Place, options: ReadOptions = {}): Promise<Source> {
  let text = ''
  try {
    text = await (options.read?.() ?? readTextSync(place.path))
    const document = await parse(text, place.path, options)
    if (!isObject(document)) throw new Error(`${place.path} does not hold an object.`)
    return sourceOf(place, document, text)
  } catch (error) {
    if (hasCode(error, ...Object.values(SIGNAL_CODES))) throw error
    const fault = new CliError('CONFIG', messageOf(error), 'Correct the file, or name another with --config.')
    return {...place, document: {}, fault, servers: new Map(), text}
  }
}

export function sourceOf(place: Place, document: JsonObject, text: string): Source {
  const servers = new Map<string, unknown>()
  for (const section of place.dialect.sections) {
    const members = valueAt(document, section) ?? {}
    if (!isObject(members)) throw new Error(`"${section}" in ${place.path} is not an object of servers by name.`)
    for (const [name, raw] of Object.entries(members)) if (!servers.has(name)) servers.set(name, raw)
  }
  return {...place, document, servers, text}
}

/** In the order of the sources. An editor's switches reach across its files. */
export function listingsOf(sources: Source[]): Listing[] {
  return sources.flatMap((source) =>
    [...source.servers].map(([name, raw]) => {
      const turnedOffIn = sources.find((other) => other.dialect === source.dialect && turnsOff(other, name))?.path
      return {name, raw, source, turnedOffIn}
    }),
  )
}

export function valueAt(document: JsonObject, dottedPath: string): unknown {
  return dottedPath.split('.').reduce<unknown>((value, key) => getOwn(asObject(value), key), document)
}

function turnsOff({dialect: {switches}, document}: Source, name: string): boolean {
  const listAt = (path?: string): unknown[] => asArray(path && valueAt(document, path))
  const allowed = listAt(switches?.on)
  return (allowed.length > 0 && !allowed.includes(name)) || !!switches?.off.some((path) => listAt(path).includes(name))
}

async function parse(text: string, path: string, options: ReadOptions): Promise<unknown> {
  const isToml = /\.toml$/i.test(path)
  try {
    if (isToml) return (await import('./toml.js')).parseToml(text)
    return isBlankDocument(text) ? {} : (options.parse ?? parseDocument)(text)
  } catch (error) {
    throw new Error(`${path} is not valid ${isToml ? 'TOML' : 'JSON'}: ${messageOf(error).replace(/\.$/, '')}.`)
  }
}
