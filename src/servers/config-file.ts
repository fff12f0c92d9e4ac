// The one reader of config files, whichever their dialect.
import {readFileSync} from 'node:fs'

import {CliError, hasCode, messageOf} from '../errors.js'
import {readTextSync} from '../files/read.js'
import {isFile} from '../files/stats.js'
import {isBlankDocument, parseDocument} from '../json/document.js'
import {asObject, getOwn, isObject, type JsonObject} from '../json/values.js'
import type {Dialect} from './dialect.js'
import {findMisspeltLock} from './guard-keys.js'

/** Somewhere that servers may be written down. */
export interface ConfigLocation {
  dialect: Dialect
  /** Other ways in which it may be written, for when it has no servers in its dialect's own way. */
  forms?: Array<Partial<Dialect>>
  /** Its servers are someone else's code. */
  needsTrust?: boolean
  path: string
  plugin?: ClaudePlugin
  /** What `-s PREFIX:NAME` finds it by, the broadest first. */
  prefixes: string[]
  /** The project that it belongs to. Its servers run there. */
  root?: string
  /** `local` is the part of a user's file that is about one project. A file that is merely named has none. */
  scope?: 'local' | 'plugin' | 'project' | 'user'
}

/** The plugin of Claude Code that a file came with. */
export interface ClaudePlugin {
  /** What the names of its servers start with. */
  namePrefix: string
  /** The values of `${user_config.KEY}` that are known. */
  options: JsonObject
  /** The settings file that turns it off. */
  turnedOffIn?: string
  variables: {CLAUDE_PLUGIN_DATA: string; CLAUDE_PLUGIN_ROOT: string}
}

/** A location, as it was read. */
export interface ConfigFile extends ConfigLocation {
  document: JsonObject
  /** Why it could not be read. It then has no servers. */
  fault?: CliError
  isLocked: boolean
  servers: Map<string, unknown>
  text: string
}

/** One server in one file, as it is written. */
export interface Entry {
  file: ConfigFile
  name: string
  raw: unknown
  /** The tools that are turned on and off for it from outside the entry. */
  toolSwitches?: {allowedTools?: string[]; deniedTools?: string[]}
  /** The file whose list turns it off. */
  turnedOffIn?: string
}

export interface ReadOptions {
  parse?(text: string): unknown
  read?(): Promise<string> | string
}

// A lock must hold while its file has a typo, or is saved in an encoding that cannot be read.
const LOCK_IN_TEXT = /\block(?:ed)?["']?\s*[:=](?!\s*false)/i

/** One that cannot be read or parsed has a `fault`. */
export async function readConfigFile(location: ConfigLocation, options: ReadOptions = {}): Promise<ConfigFile> {
  let text: string | undefined
  try {
    text = await (options.read?.() ?? readTextSync(location.path))
    const document = await parse(text, location.path, options)
    if (!isObject(document)) throw new Error(`${location.path} does not hold an object.`)
    return configFileOf(location, document, text)
  } catch (error) {
    const fault = new CliError('CONFIG', messageOf(error), 'Correct the file, or name another with --config.')
    const isLocked = LOCK_IN_TEXT.test(text ?? (hasCode(error, 'LIMIT') ? '' : asciiIn(location.path)))
    return {...location, document: {}, fault, isLocked, servers: new Map(), text: text ?? ''}
  }
}

/** A file that is not there reads as an empty one. */
export function readIfThere(location: ConfigLocation): Promise<ConfigFile> {
  return readConfigFile(location, isFile(location.path) ? {} : {read: () => ''})
}

export function configFileOf(location: ConfigLocation, document: JsonObject, text = ''): ConfigFile {
  const misspelt = location.dialect.passesOtherKeys && findMisspeltLock(document)
  if (misspelt) throw new Error(`${location.path} ${misspelt}.`)
  const isLocked = (document.locked ?? false) !== false
  for (const form of [{}, ...(location.forms ?? [])]) {
    const read = {
      ...location,
      dialect: Object.keys(form).length > 0 ? {...location.dialect, ...form} : location.dialect,
    }
    const servers = serversIn(document, read)
    if (servers.size > 0) return {...read, document, isLocked, servers, text}
  }
  return {...location, document, isLocked, servers: new Map(), text}
}

export function valueAt(document: unknown, path: string[]): unknown {
  return path.reduce((value, key) => getOwn(asObject(value), key), document)
}

function serversIn(document: JsonObject, {dialect, path, plugin}: ConfigLocation): Map<string, unknown> {
  const servers = new Map<string, unknown>()
  for (const section of dialect.sections) {
    const members = valueAt(document, section) ?? {}
    if (!isObject(members)) throw new Error(`"${section.join('.')}" in ${path} is not an object of servers by name.`)
    for (const [key, raw] of Object.entries(members)) {
      const name = (plugin?.namePrefix ?? '') + key
      // At the top of a file, servers stand among other settings.
      const isServer = section.length > 0 || ['command', 'url'].some((member) => member in asObject(raw))
      if (isServer && !servers.has(name)) servers.set(name, raw)
    }
  }
  return servers
}

function asciiIn(path: string): string {
  try {
    return isFile(path) ? readFileSync(path, 'latin1').replaceAll('\0', '') : ''
  } catch {
    return ''
  }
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
