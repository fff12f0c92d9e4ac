// Changes the own config, or the file of --config. An editor's file is never written.
import {existsSync} from 'node:fs'
import {resolve} from 'node:path'

import {CliError, usageError} from '../errors.js'
import {absolutePath} from '../files/folders.js'
import {findProgram} from '../files/programs.js'
import {isScriptName} from '../files/scripts.js'
import {isFile} from '../files/stats.js'
import {refuseNewer, updateFile} from '../files/store.js'
import {addMember, removeMember} from '../json/edit.js'
import {isObject, type JsonObject, stringsIn} from '../json/values.js'
import type {ServerEntry} from '../plugin-api.js'
import {didYouMean} from '../text/suggest.js'
import {namedConfig, ownLocation, readConfig, readUsualConfig} from './config.js'
import {type ConfigFile, type Entry, readConfigFile, valueAt} from './config-file.js'
import {OWN} from './dialect.js'
import {recognise, splitPrefix} from './discover.js'
import {allowedByBoth} from './entry.js'
import {findEntry, unknownServer} from './resolve.js'
import {mergeIgnoringCase, type Overrides, parseHeaders, parseVariables, runsLocally} from './server.js'
import {commandLineEntry, DEMO, directEntry} from './target.js'
import type {User} from './user.js'

interface EntryFlags extends Overrides {
  allow?: string[]
  config?: string
  deny?: string[]
  timeout?: number
}

/** The format is the usual one, which has no "version". A file without one has this. */
const VERSION = 1
const RELATIVE_PATH = /^\.{1,2}[/\\]/

export function editedPath(user: User, flag?: string): string {
  const named = namedConfig(user, flag)
  if (named === undefined) return ownLocation(user.env).path
  if (named === '-' || /\.toml$/i.test(named) || recognise(user, named))
    throw usageError(
      `mcpcli only reads ${named === '-' ? 'stdin' : `an editor’s file, and ${named} is one`}.`,
      'Change it in the editor, or name a JSON file of your own with --config.',
    )
  return absolutePath(named, user)
}

/** `words` are a configured name, a URL, a script or a command line; or several, which are a split command line. */
export async function newEntry(user: User, words: string[], flags: EntryFlags, path: string): Promise<JsonObject> {
  const configured = words.length === 1 ? await findConfigured(user, words[0]!, flags.config) : undefined
  const copy = configured && (await (await import('./copy.js')).copyOf(user, configured, path))
  const given: ServerEntry = copy ?? typedEntry(user, words)
  const transport = flags.transport ?? given.transport
  if (!runsLocally({...given, transport}) && flags.env)
    throw usageError('-e is for a local server.', 'Use -H with a URL.')
  if (given.url === undefined && flags.header) throw usageError('-H is for a URL.', 'Use -e with a local server.')

  // The flags can only add to the guards of a copy.
  const denied = [...stringsIn(given.excludeTools), ...(flags.deny ?? [])]
  return {
    ...given,
    ...(flags.env && {env: {...given.env, ...parseVariables(flags.env)}}),
    ...(flags.header && {headers: mergeIgnoringCase(given.headers ?? {}, parseHeaders(flags.header))}),
    transport,
    timeout: flags.timeout ?? given.timeout,
    includeTools: allowedByBoth(given.includeTools as string[] | undefined, flags.allow),
    excludeTools: denied.length > 0 ? denied : undefined,
    readOnly: flags['read-only'] || given.readOnly,
  }
}

export function addServer(user: User, path: string, name: string, entry: JsonObject, replaces: boolean): Promise<void> {
  if (name.trim() === '' || /\p{Cc}|:\/\/|^[./~]/u.test(name))
    throw usageError('The name is empty, or looks like a path or a URL.', 'Write mcpcli servers add NAME TARGET.')
  return edit(user, path, ({document, servers, text}) => {
    if (servers.has(name) && !replaces)
      throw new CliError('CONFIG', `${path} has a server "${name}" already.`, 'Pass --force to replace it.')
    const section = OWN.sections.find((candidate) => isObject(valueAt(document, candidate))) ?? OWN.sections[0]!
    return addMember(without(text, name), [...section, name], entry)
  })
}

export async function removeServer(user: User, path: string, name: string): Promise<void> {
  const unknown = (known: string[]): CliError => {
    const next = 'mcpcli servers shows where each is. One in an editor’s file is removed in that editor.'
    return new CliError('UNKNOWN_SERVER', `${path} has no server "${name}".`, didYouMean(name, known, next))
  }
  if (!existsSync(path)) throw unknown([])
  await edit(user, path, ({servers, text}) => {
    if (!servers.has(name)) throw unknown([...servers.keys()])
    return without(text, name)
  })
}

/** A plain name that is also a program's is taken for the program, so that `add math math-server --force` replaces. */
async function findConfigured(user: User, target: string, flag?: string): Promise<Entry | undefined> {
  const {prefix} = splitPrefix(target)
  if (!prefix && (/[\s/\\]/.test(target) || directEntry(target, user) || findProgram(target, user.env)))
    return undefined
  // A named config is where the copy goes. It hides no editor's entry from being copied.
  const named = namedConfig(user, flag)
  const isInNamed = named !== undefined && (prefix ?? OWN.name) === OWN.name && isFile(editedPath(user, flag))
  const near = isInNamed ? await findEntry(user, await readConfig(user, named), target) : undefined
  const usual = await readUsualConfig(user)
  const found = near ?? (await findEntry(user, usual, target))
  // No program has a colon in its name, so this is a mistyped SOURCE:NAME.
  if (found || !/^[a-z-]{2,}:/i.test(target)) return found
  throw unknownServer(`No server is named "${target}".`, target.replace(/^.*:/, ''), await usual.search())
}

/** With its paths made absolute, so that it works from any folder. */
function typedEntry(user: User, words: string[]): ServerEntry {
  const absolute = (word: string): string => resolve(user.cwd, word)
  const isScript = (word: string): boolean => (RELATIVE_PATH.test(word) || isScriptName(word)) && isFile(absolute(word))
  const {args = [], command, env, url} = entryOf(user, words)
  return {
    url,
    command: command && /[/\\]/.test(command) && !command.includes('${') ? absolute(command) : command,
    args: args.length > 0 ? args.map((word) => (isScript(word) ? absolute(word) : word)) : undefined,
    env,
  }
}

function entryOf(user: User, [target = '', ...args]: string[]): ServerEntry {
  const isUrl = /^\w+:\/\//.test(target)
  if (isUrl && args.length > 0) throw usageError('A URL takes no arguments.', 'Give the URL alone.')
  if (args.length > 0) return {args, command: target}
  // It can be checked only once its variables are filled in.
  if (isUrl && target.includes('${')) return {url: target}
  return target === 'demo' ? DEMO.entry : (directEntry(target, user) ?? commandLineEntry(target, user))
}

function without(text: string, name: string): string {
  return OWN.sections.reduce((edited, section) => removeMember(edited, [...section, name]), text)
}

async function edit({signal}: User, path: string, change: (file: ConfigFile) => string): Promise<void> {
  const read = async (text: string): Promise<ConfigFile> => {
    const file = await readConfigFile({dialect: OWN, path, prefixes: []}, {read: () => text})
    if (file.fault) throw new CliError('CONFIG', file.fault.message, 'It is unchanged. Correct it first.')
    refuseNewer(path, file.document.version, VERSION)
    return file
  }
  // The result is read too, so that a faulty edit never reaches the disk.
  await updateFile(path, async (text) => (await read(change(await read(text)))).text, {signal})
}
