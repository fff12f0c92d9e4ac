// Where keep-alive processes listen. A caller sends its whole environment there, so the folder must be the user's alone.
import {lstatSync, mkdirSync} from 'node:fs'
import {connect, type Socket} from 'node:net'
import {join, resolve} from 'node:path'

import {CliError, systemReason} from '../errors.js'
import {dataFolder} from '../files/folders.js'
import {statsOf} from '../files/stats.js'
import type {Environment} from '../environment.js'
import type {Fingerprint} from './fingerprint.js'

// The system allows about 104 bytes for a socket's path.
const LONGEST_FOLDER = 80

export function socketFolder(env: Environment): string {
  const name = `mcpcli-${process.getuid?.()}`
  const wanted = resolve(env.XDG_RUNTIME_DIR || env.TMPDIR || '/tmp', name)
  return Buffer.byteLength(wanted) <= LONGEST_FOLDER ? wanted : join('/tmp', `${name}-${shortHash(wanted)}`)
}

/** Whether the folder is there. Throws when it is not private. */
export function checkFolder(folder: string): boolean {
  const stats = statsOf(folder, lstatSync)
  if (!stats || (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0))
    return stats !== undefined
  const message = `${folder} is not a folder that only you can enter, so no server is kept there.`
  throw new CliError('START_FAILED', message, 'Remove it, or point XDG_RUNTIME_DIR at a folder of your own.')
}

export function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, {mode: 0o700, recursive: true})
  } catch (cause) {
    throw new CliError(
      'START_FAILED',
      `Cannot create ${folder}: ${systemReason(cause)}.`,
      'Point XDG_RUNTIME_DIR at a folder of your own.',
    )
  }
  checkFolder(folder)
}

/** What a process fixes when it starts. Callers that differ in one of these get different processes. */
export function processTraits(build: string, env: Environment): Fingerprint {
  const plugins = statsOf(join(dataFolder(env), 'package.json'))
  return {
    'mcpcli’s build': `${build} ${process.execPath} ${process.version}`,
    NODE_EXTRA_CA_CERTS: env.NODE_EXTRA_CA_CERTS ?? '',
    NODE_TLS_REJECT_UNAUTHORIZED: env.NODE_TLS_REJECT_UNAUTHORIZED ?? '',
    'the plugins': String(plugins?.mtimeMs),
    'the umask': String(process.umask()),
    'your groups': `${process.getgid?.()} ${process.getgroups?.().join()}`,
  }
}

export function socketPath(folder: string, traits: Fingerprint): string {
  return join(folder, `${shortHash(JSON.stringify(traits))}.sock`)
}

/** Undefined when nobody listens there. */
export function tryConnect(path: string): Promise<Socket | undefined> {
  return new Promise((settle) => {
    const socket = connect(path, () => settle(socket)).once('error', () => settle(undefined))
  })
}

/** FNV-1a. Loading node:crypto would take a tenth of a kept call's time. */
function shortHash(text: string): string {
  const hash = Buffer.from(text).reduce(
    (sum, byte) => BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n),
    0xcbf29ce484222325n,
  )
  return hash.toString(36)
}
