// All that must be the same for a kept server to serve another call.
import {resolve} from 'node:path'

import type {Target} from '../servers/open.js'
import {findProgram} from '../files/programs.js'
import {isScriptName} from '../files/scripts.js'
import {statsOf} from '../files/stats.js'
import type {Environment} from '../environment.js'

/** Each key is how that fact is named to the user. */
export type Fingerprint = Record<string, string>

const NAME = 'name'
// A shell or a terminal changes these from one command to the next.
const SHELL_NOISE = /^(?:_|SHLVL|PWD|OLDPWD|COLUMNS|LINES|PS\d|RANDOM|__fish.*|HYPERFINE_.*)$/
// What the shared fetch reads: proxies, the place of tokens, and client credentials.
const NETWORK_SETTING = /^(?:(?:https?|all|no)_proxy|HOME|XDG_STATE_HOME|MCPCLI_(?!KEEP_ALIVE$|SERVER$|CONFIG$).*)$/i

export function fingerprintOf({env: callerEnv, server, transports}: Target): Fingerprint {
  const {cwd = '', env = {}, headers, ...entry} = server.entry
  const isLocal = entry.command !== undefined
  const variables = isLocal
    ? Object.entries(env).filter(([name]) => !SHELL_NOISE.test(name))
    : Object.entries(callerEnv).filter(([name]) => NETWORK_SETTING.test(name))
  // Not every file among the arguments: a database or a log changes with each call.
  const files = isLocal ? [programOf(entry.command!, env), ...(entry.args ?? []).filter(isScriptName)] : []
  return {
    [NAME]: server.name,
    'the entry': JSON.stringify([entry, isLocal ? undefined : env]),
    'the headers': JSON.stringify(Object.entries(headers ?? {}).sort()),
    'the protocol revision': server.protocol ?? '',
    'the roots': JSON.stringify(server.roots),
    'the script file': files.map((file) => versionOf(resolve(cwd, file))).join(),
    'the transport’s plugin': transports.map((transport) => transport.stamp?.()).join(''),
    // A folder that was deleted and made again has the same path, and the server is still in the old one.
    'the working folder': `${cwd} ${cwd && statsOf(cwd)?.ino}`,
    ...Object.fromEntries(variables.sort().map(([name, value = '']) => [`the variable ${name}`, value])),
  }
}

/** What sets two copies of one server apart. Undefined for two different servers. */
export function differences(first: Fingerprint, second: Fingerprint): string[] | undefined {
  if (first[NAME] !== second[NAME] && first['the entry'] !== second['the entry']) return undefined
  const differing = Object.keys({...first, ...second}).filter((key) => first[key] !== second[key])
  return differing.map((key) => (key === NAME ? 'the name given to --server' : key))
}

function programOf(command: string, env: Environment): string {
  return command.includes('/') ? command : (findProgram(command, env) ?? command)
}

function versionOf(path: string): string {
  const {mtimeMs, size} = statsOf(path) ?? {}
  return `${size} ${mtimeMs}`
}
