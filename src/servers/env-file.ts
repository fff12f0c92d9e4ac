// The variables in an entry's `envFile`, and in the `.env` file that its editor loads by itself.
import {join} from 'node:path'

import {parse} from 'dotenv'

import {type CliError, findCliError, messageOf} from '../errors.js'
import {ancestorsOf} from '../files/ancestors.js'
import {homeFolder} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {isFile} from '../files/stats.js'
import type {Entry} from './config-file.js'
import type {Inheritance} from './dialect.js'
import {entryError} from './entry.js'
import type {User} from './user.js'
import {Variables} from './variables.js'

export interface EnvFile {
  /** Why it could not be read. That matters only once the server is to start. */
  fault?: CliError
  /** It is in the home folder, so trust need not cover it. */
  isUsers?: boolean
  /** As the entry writes it, or as it was found. */
  path: string
  variables: Record<string, string>
}

// A # with no space before it, unless it follows a whole quoted value.
const HASH_IN_VALUE = /(?<=\S)#(?<!=[ \t]*(?:"[^"\r\n]*"|'[^'\r\n]*')#)/g

/** As in a shell, a comment starts only after a space. */
export function parseEnvFile(text: string): Record<string, string> {
  // A text file holds no NUL, so one can stand in for the # that the parser would cut at.
  const pairs = Object.entries(parse(text.replace(HASH_IN_VALUE, '\0')))
  return Object.fromEntries(pairs.map(([name, value]) => [name, value.replaceAll('\0', '#')]))
}

/** Asks nothing and runs nothing, because it is read before its entry is trusted. */
export function readEnvFile(user: User, entry: Entry, written: string): Promise<EnvFile> {
  const variables = new Variables(user, entry, user.env, false)
  variables.runCommand = () => Promise.reject(new Error('The path of an envFile cannot come from a command.'))
  return read(entry, written, async () => variables.path(await variables.expand(written)))
}

/** The first of the files that exists. A project's counts only for that project's entries. */
export async function findEnvFile(
  {env}: User,
  entry: Entry,
  {envFiles = [], homeVariable}: Inheritance,
): Promise<EnvFile | undefined> {
  const {root} = entry.file
  const home = (homeVariable && env[homeVariable]) || homeFolder(env)
  for (const folder of [...(root === undefined ? [] : ancestorsOf(root)), home]) {
    const path = envFiles.map((name) => join(folder, name)).find(isFile)
    if (path) return {...(await read(entry, path, () => path)), isUsers: folder === home}
  }
  return undefined
}

async function read(entry: Entry, path: string, locate: () => Promise<string> | string): Promise<EnvFile> {
  try {
    return {path, variables: parseEnvFile(readTextSync(await locate()))}
  } catch (error) {
    const fault = findCliError(error)
    const unread = entryError(entry, `needs its envFile ${path}`, messageOf(error))
    return {fault: fault?.code === 'CONFIG' ? fault : unread, path, variables: {}}
  }
}
