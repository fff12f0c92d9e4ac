// The one reader of config files, whichever their dialect.
import {join} from 'node:path'

import {CliError, messageOf} from '../errors.js'
import {configHome} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {isFile} from '../files/stats.js'
import {isBlankDocument, parseDocument} from '../json/document.js'
import {asArray, asObject, getOwn, isObject, type JsonObject} from '../json/values.js'
import type {Environment} from '../environment.js'
import type {User} from './user.js'
import {type Dialect, OWN} from './dialect.js'

/** Somewhere that servers may be written down. */
export interface ConfigLocation {
  dialect: Dialect
  /** Its servers are someone else's code. */
  needsTrust?: boolean
  path: string
  /** What `-s PREFIX:NAME` finds it by, the broadest first. */
  prefixes: string[]
  /** The project that it belongs to. Its servers run there. */
  root?: string
}

/** A location, as it was read. */
export interface ConfigFile extends ConfigLocation {
  document: JsonObject
  /** Why it could not be read. It then has no servers. */
  fault?: CliError
  servers: Map<string, unknown>
  text: string
}

/** One server in one file, unchecked. */
export interface Entry {
  name: string
  raw: unknown
  file: ConfigFile
  /** The file whose list turns it off. */
  turnedOffIn?: string
}

export interface ReadOptions {
  parse?(text: string): unknown
  read?(): Promise<string> | string
}

export function ownLocation(env: Environment): ConfigLocation {
  return {dialect: OWN, path: join(configHome(env), 'mcp-cli', 'config.json'), prefixes: [OWN.name]}
}

/** The file that the user named, which is then the only one. */
export function namedConfig({env}: User, flag?: string): string | undefined {
  return flag ?? (env.MCPCLI_CONFIG || undefined)
}

export function readOwn(env: Environment): Promise<ConfigFile> {
  const location = ownLocation(env)
  return readConfigFile(location, isFile(location.path) ? {} : {read: () => ''})
}

/** A file that cannot be read or parsed gives a file with a `fault`. */
export async function readConfigFile(location: ConfigLocation, options: ReadOptions = {}): Promise<ConfigFile> {
  let text = ''
  try {
    text = await (options.read?.() ?? readTextSync(location.path))
    const document = await parse(text, location.path, options)
    if (!isObject(document)) throw new Error(`${location.path} does not hold an object.`)
    return configFileOf(location, document, text)
  } catch (error) {
    const fault = new CliError('CONFIG', messageOf(error), 'Correct the file, or name another with --config.')
    return {...location, document: {}, fault, servers: new Map(), text}
  }
}

export function configFileOf(location: ConfigLocation, document: JsonObject, text: string): ConfigFile {
  const servers = new Map<string, unknown>()
  for (const section of location.dialect.sections) {
    const members = valueAt(document, section) ?? {}
    if (!isObject(members)) throw new Error(`"${section}" in ${location.path} is not an object of servers by name.`)
    for (const [name, raw] of Object.entries(members)) if (!servers.has(name)) servers.set(name, raw)
  }
  return {...location, document, servers, text}
}

/** In the order of the files. An editor's switches reach across its files. */
export function entriesOf(files: ConfigFile[]): Entry[] {
  return files.flatMap((file) =>
    [...file.servers].map(([name, raw]) => {
      const turnedOffIn = files.find((other) => other.dialect === file.dialect && turnsOff(other, name))?.path
      return {name, raw, file, turnedOffIn}
    }),
  )
}

export function valueAt(document: JsonObject, dottedPath: string): unknown {
  return dottedPath.split('.').reduce<unknown>((value, key) => getOwn(asObject(value), key), document)
}

function turnsOff({dialect: {switches}, document}: ConfigFile, name: string): boolean {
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
