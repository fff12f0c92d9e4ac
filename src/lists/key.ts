// Names the cache's file for one list of one server, as one entry and one login see it.
import {isAbsolute, join, resolve} from 'node:path'

import {tokenFile} from '../auth/location.js'
import type {Environment} from '../environment.js'
import {cacheFolder} from '../files/folders.js'
import {isFile} from '../files/stats.js'
import {stringifyJson} from '../json/exact.js'
import {checksum, sha256} from '../json/hash.js'
import type {ListName} from '../mcp/list-kinds.js'
import type {Server} from '../servers/server.js'
import {hasHttpScheme} from '../text/url.js'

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
    path: `${stem}-${folder}-${hashOfSettings({...settings, login: await loginOf(env, server)})}`,
    relatives: [`${stem}-${folder}-`, `${stem}-${anywhere}-`],
  }
}

/** Whether the entry names a file by a relative path, as in `node server.js`. */
function runsFileOfFolder({entry: {args = [], command, cwd}}: Server): boolean {
  if (command === undefined || cwd === undefined) return false
  return [command, ...args].some((word) => !isAbsolute(word) && isFile(resolve(cwd, word)))
}

async function loginOf(env: Environment, {entry}: Server): Promise<string | undefined> {
  if (!hasHttpScheme(entry.url ?? '')) return undefined
  const url = Object.assign(new URL(entry.url!), {hash: '', password: '', username: ''})
  if (!isFile(tokenFile(env, url))) return undefined
  const {currentLogin, identityOf} = await import('../auth/current-login.js')
  return identityOf(currentLogin(env, url))
}

/** Variables, headers and the login. Most calls have none, and are spared the hashing. */
function hashOfSettings(settings: object): string {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined && stringifyJson(value) !== '{}')
  return given.length === 0 ? 'plain' : sha256(stringifyJson(given)).slice(0, 12)
}
