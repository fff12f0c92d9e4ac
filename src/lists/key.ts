// Names the cache's file for one list of one server, as one entry and one login see it.
import {isAbsolute, join, resolve} from 'node:path'
import {crc32} from 'node:zlib'

import {tokenFile} from '../auth/location.js'
import type {Environment} from '../environment.js'
import {cacheFolder} from '../files/folders.js'
import {isFile} from '../files/stats.js'
import {stringifyJson} from '../json/exact.js'
import type {ListName} from '../mcp/list-kinds.js'
import type {Server} from '../servers/server.js'

const ANY_FOLDER = 'any'

/** What was asked of the server. */
export type Subject = ListName | 'completions'

export interface ListKey {
  path: string
  /** How the paths start that hold this list under any variables, headers or login. */
  relatives: string[]
}

/** `server` has been through `applyOverrides`. Its entry may hold secrets, so the name has only hashes. */
export async function keyOf(env: Environment, server: Server, subject: Subject): Promise<ListKey> {
  const identity = server.identity ?? server.entry
  const {args, command, cwd, url, ...settings} = identity
  const stem = join(cacheFolder(env), 'completion', `${checksum([url, command, args, cwd])}-${subject}`)
  const here = checksum(server.entry.cwd ?? '')
  const anywhere = runsFileOfFolder(server) ? here : ANY_FOLDER
  // What was only typed may be another program in each folder, as `python -m server` is.
  const folder = server.isKnown ? anywhere : here
  return {
    path: `${stem}-${folder}-${await hashOfSettings({...settings, login: await loginOf(env, server)})}`,
    relatives: [`${stem}-${folder}-`, `${stem}-${anywhere}-`],
  }
}

/** Whether the entry names a file by a relative path, as in `node server.js`. */
function runsFileOfFolder({entry: {args = [], command, cwd}}: Server): boolean {
  if (command === undefined || cwd === undefined) return false
  return [command, ...args].some((word) => !isAbsolute(word) && isFile(resolve(cwd, word)))
}

async function loginOf(env: Environment, {entry}: Server): Promise<string | undefined> {
  if (!/^https?:/i.test(entry.url ?? '')) return undefined
  const url = Object.assign(new URL(entry.url!), {hash: '', password: '', username: ''})
  if (!isFile(tokenFile(env, url))) return undefined
  const {currentLogin, identityOf} = await import('../auth/current-login.js')
  return identityOf(currentLogin(env, url))
}

/** Too short to give away a token in a URL or an argument. */
function checksum(value: unknown): string {
  return crc32(stringifyJson(value)).toString(16)
}

/** Variables, headers and the login. Loading node:crypto would slow the many calls that have none. */
async function hashOfSettings(settings: object): Promise<string> {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined && stringifyJson(value) !== '{}')
  if (given.length === 0) return 'plain'
  const {createHash} = await import('node:crypto')
  return createHash('sha256').update(stringifyJson(given)).digest('hex').slice(0, 12)
}
