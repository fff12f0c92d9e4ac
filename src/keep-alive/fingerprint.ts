// All that must be the same for a kept server to serve another command.
import {resolve} from 'node:path'

import {type Environment, variableKey} from '../environment.js'
import {findProgram} from '../files/programs.js'
import {isScriptName} from '../files/scripts.js'
import {statsOf} from '../files/stats.js'
import type {ServerEntry} from '../plugin-api.js'
import type {Target} from '../servers/open.js'

/** Each key is how that fact is named to the user. */
export type Fingerprint = Record<string, string>

const ENTRY = 'the entry'
const IS_CONFIGURED = 'whether it is configured'
const NAME = 'the name given to --server'
const SESSION = 'the session'
// A shell, a terminal or mcpcli itself changes these from one command to the next.
const NOISE = /^(?:_|SHLVL|PWD|OLDPWD|COLUMNS|LINES|PS\d|RANDOM|__fish.*|HYPERFINE_.*|MCPCLI_.*)$/
const PROXY = /^(?:https?|all|no)_proxy$/i
// The place of the tokens, and the credentials for a login with no browser.
const LOGIN = /^(?:HOME|USERPROFILE|XDG_STATE_HOME|MCPCLI_(?:CLIENT|IDP)_.*)$/

/** In a named session, the caller's folder and the variables that it merely passes on do not count. */
export function fingerprintOf(target: Target, callerFolder: string, session?: string): Fingerprint {
  const {bridged, env: callerEnv, isAnonymous, server, transports} = target
  const {entry, identity = entry} = server
  const {cwd: namedFolder, env: namedVariables, headers = {}, ...rest} = identity
  const isNamed = session !== undefined
  // What a secret command prints depends on where it runs, and with which variables: it may be another account's key.
  const place = server.commandOutputs && entry.cwd === undefined ? {cwd: callerFolder, env: callerEnv} : entry
  const folder = isNamed ? namedFolder : place.cwd
  const inherited = isNamed ? [] : pick(place.env, (name) => !NOISE.test(name))
  const network = pick(callerEnv, (name) => LOGIN.test(name) || (!isNamed && PROXY.test(name)))
  const variables = new Map([...(entry.url ? network : []), ...inherited, ...pick(namedVariables, () => true)])
  return {
    // A script has another relative path in each folder.
    [NAME]: isNamed && !server.isKnown ? JSON.stringify(rest) : server.name,
    [IS_CONFIGURED]: server.isKnown ? 'yes' : '',
    [SESSION]: session ?? '',
    [ENTRY]: JSON.stringify(rest),
    'the client that it was opened for': JSON.stringify([bridged, isAnonymous]),
    'the config file': (isNamed && server.configPath) || '',
    'the headers': JSON.stringify(Object.entries(headers).sort()),
    'the program': isNamed ? '' : programFiles(entry).join(),
    'the protocol revision': server.protocol ?? '',
    'the roots': JSON.stringify(server.roots),
    'the transport’s plugin': transports.map((transport) => transport.stamp?.()).join(''),
    // A folder that was deleted and made again has the same path, and the server is still in the old one.
    'the working folder': folder ? `${folder} ${statsOf(folder)?.ino}` : '',
    ...Object.fromEntries([...variables].sort().map(([name, value = '']) => [`the variable ${name}`, value])),
  }
}

/** The program, and the code among its arguments. Not every file there: a database changes with each call. */
export function programFiles({args = [], command, cwd = '', env = {}}: ServerEntry): string[] {
  if (command === undefined) return []
  const program = findProgram(command, env, cwd) ?? command
  return [program, ...args.filter(isScriptName)].map((file) => resolve(cwd, file))
}

/** Whether both are one program or URL, so that only one of them can have its port. */
export function isSameServer(first: Fingerprint, second: Fingerprint): boolean {
  return first[NAME] === second[NAME] || first[ENTRY] === second[ENTRY]
}

/** Why a new copy of a server is not the kept one. Undefined when it was asked to be another, by its name or a session's. */
export function differences(kept: Fingerprint, wanted: Fingerprint): string[] | undefined {
  if (kept[NAME] !== wanted[NAME] && kept[IS_CONFIGURED] && wanted[IS_CONFIGURED]) return undefined
  if (kept[SESSION] !== wanted[SESSION]) return wanted[SESSION] ? undefined : [SESSION]
  return Object.keys({...kept, ...wanted}).filter((key) => key !== IS_CONFIGURED && kept[key] !== wanted[key])
}

function pick(env: Environment = {}, isWanted: (name: string) => boolean): Array<[string, string | undefined]> {
  return Object.entries(env).flatMap(([name, value]) =>
    isWanted(variableKey(name)) ? [[variableKey(name), value]] : [],
  )
}
