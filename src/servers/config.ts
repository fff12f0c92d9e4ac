// The config that a command uses, which is the user's own or one that was named, and whether it is locked.
import {realpathSync} from 'node:fs'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {absolutePath, configHome} from '../files/folders.js'
import {isFile} from '../files/stats.js'
import {type ConfigFile, type ConfigLocation, readIfThere} from './config-file.js'
import {OWN} from './dialect.js'
import {lockedError} from './locked.js'
import type {User} from './user.js'

export interface Config {
  /** More than one when a named file has parts about this project. */
  files: ConfigFile[]
  isLocked: boolean
  isNamed: boolean
  /** Every file that a name is looked up in, in order. `wanted` is the one name sought, which may spare some work. */
  search(wanted?: string): Promise<ConfigFile[]>
}

export function ownLocation(env: Environment): ConfigLocation {
  return {dialect: OWN, path: join(configHome(env), 'mcp-cli', 'config.json'), prefixes: [OWN.name], scope: 'user'}
}

/** The file that the user named, which is then the only one. */
export function namedConfig({env}: User, flag?: string): string | undefined {
  return flag ?? (env.MCPCLI_CONFIG || undefined)
}

export async function readConfig(user: User, flag?: string): Promise<Config> {
  const named = namedConfig(user, flag)
  if (named === undefined) return readUsualConfig(user)
  const own = await readIfThere(ownLocation(user.env))
  const standing = [own, ...(flag === undefined ? [] : await standingConfig(user))]
  const isNamed = ({path}: ConfigFile): boolean => isSameFile(path, absolutePath(named, user))
  if (standing.some((file) => file.isLocked && !isNamed(file))) throw lockedError('Another config')
  const {projectSections, readNamed} = await import('./discover.js')
  const file = isNamed(own) ? own : await readNamed(user, named)
  if (file.fault) throw file.fault
  const files = [...projectSections(file, user.cwd), file]
  return {files, isLocked: file.isLocked, isNamed: true, search: () => Promise.resolve(files)}
}

/** The user's own config, with the editors' files behind it. */
export async function readUsualConfig(user: User): Promise<Config> {
  const own = await readIfThere(ownLocation(user.env))
  const search = async (wanted?: string): Promise<ConfigFile[]> =>
    own.isLocked ? [own] : [own, ...(await (await import('./discover.js')).searchEditors(user, wanted))]
  return {files: [own], isLocked: own.isLocked, isNamed: false, search}
}

/** Whether a lock holds for this user. Unlike `readConfig`, it minds no file that is missing or broken. */
export async function isLocked(user: User, flag?: string): Promise<boolean> {
  const named = namedConfig(user, flag)
  const standing = [await readIfThere(ownLocation(user.env)), ...(await standingConfig(user))]
  if (standing.some((file) => file.isLocked)) return true
  return named !== undefined && (await (await import('./discover.js')).readNamed(user, named)).isLocked
}

/** The file of MCPCLI_CONFIG. Whoever set that for an agent does not expect a flag to get around its lock. */
async function standingConfig(user: User): Promise<ConfigFile[]> {
  const named = namedConfig(user)
  if (named === undefined || !isFile(absolutePath(named, user))) return []
  return [await (await import('./discover.js')).readNamed(user, named)]
}

function isSameFile(a: string, b: string): boolean {
  return isFile(a) && isFile(b) && realpathSync.native(a) === realpathSync.native(b)
}
