// Changes the own config, or the file of --config. An editor's file is never written.
import {existsSync} from 'node:fs'
import {resolve} from 'node:path'

import {CliError, usageError} from '../errors.js'
import {isScriptName} from '../files/scripts.js'
import {isFile} from '../files/stats.js'
import {refuseNewer, updateFile} from '../files/store.js'
import type {ServerEntry} from '../plugin-api.js'
import {addMember, removeMember} from '../json/edit.js'
import {isObject} from '../json/values.js'
import type {User} from './user.js'
import {didYouMean} from '../text/suggest.js'
import {OWN} from './dialect.js'
import {recognise} from './discover.js'
import {type Overrides, parseHeaders, parseVariables, runsLocally} from './server.js'
import {namedConfig, ownLocation, readConfigFile, type ConfigFile, valueAt} from './config-file.js'
import {commandLineEntry, DEMO, directEntry} from './target.js'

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
  return resolve(user.cwd, named)
}

/** `words` are a URL, a script or a command line; or several words, which are a command line that is split already. */
export function newEntry(user: User, words: string[], flags: Overrides & {timeout?: number}): ServerEntry {
  const given = entryOf(user, words)
  const [env, headers] = [{...given.env, ...parseVariables(flags.env)}, parseHeaders(flags.header)]
  if (!runsLocally({...given, transport: flags.transport}) && flags.env)
    throw usageError('-e is for a local server.', 'Use -H with a URL.')
  if (given.url === undefined && flags.header) throw usageError('-H is for a URL.', 'Use -e with a local server.')

  // The entry must work from any folder.
  const absolute = (word: string): string => resolve(user.cwd, word)
  const isScript = (word: string): boolean => (RELATIVE_PATH.test(word) || isScriptName(word)) && isFile(absolute(word))
  const {args = [], command, url} = given
  return {
    url,
    command: command && /[/\\]/.test(command) && !command.includes('${') ? absolute(command) : command,
    args: args.length > 0 ? args.map((word) => (isScript(word) ? absolute(word) : word)) : undefined,
    env: Object.keys(env).length > 0 ? env : undefined,
    headers: flags.header && headers,
    transport: flags.transport,
    timeout: flags.timeout,
  }
}

export function addServer(path: string, name: string, entry: ServerEntry, replaces: boolean): Promise<void> {
  if (name.trim() === '' || /\p{Cc}|:\/\/|^[./~]/u.test(name))
    throw usageError('The name is empty, or looks like a path or a URL.', 'Write mcpcli servers add NAME TARGET.')
  return edit(path, ({document, servers, text}) => {
    if (servers.has(name) && !replaces)
      throw new CliError('CONFIG', `${path} has a server "${name}" already.`, 'Pass --force to replace it.')
    const section = OWN.sections.find((candidate) => isObject(valueAt(document, candidate))) ?? OWN.sections[0]!
    return addMember(without(text, name), [...section.split('.'), name], entry)
  })
}

export async function removeServer(path: string, name: string): Promise<void> {
  const unknown = (known: string[]): CliError => {
    const next = 'mcpcli servers shows where each is. One in an editor’s file is removed in that editor.'
    return new CliError('UNKNOWN_SERVER', `${path} has no server "${name}".`, didYouMean(name, known, next))
  }
  if (!existsSync(path)) throw unknown([])
  await edit(path, ({servers, text}) => {
    if (!servers.has(name)) throw unknown([...servers.keys()])
    return without(text, name)
  })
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
  return OWN.sections.reduce((edited, section) => removeMember(edited, [...section.split('.'), name]), text)
}

async function edit(path: string, change: (file: ConfigFile) => string): Promise<void> {
  const read = async (text: string): Promise<ConfigFile> => {
    const file = await readConfigFile({dialect: OWN, path, prefixes: []}, {read: () => text})
    if (file.fault) throw new CliError('CONFIG', file.fault.message, 'It is unchanged. Correct it first.')
    refuseNewer(path, file.document.version, VERSION)
    return file
  }
  // The result is read too, so that no slip of the editing can reach the disk.
  await updateFile(path, async (text) => (await read(change(await read(text)))).text)
}
