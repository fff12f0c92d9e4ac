// What a process fixes when it starts, and passes on to its servers. Callers that differ get different processes.
import {readFileSync} from 'node:fs'
import {getPriority} from 'node:os'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {dataFolder} from '../files/folders.js'
import {statsOf} from '../files/stats.js'
import {ROOT} from '../package.js'
import {shortHash} from './hash.js'

/** Each key is how that fact is named to the user. */
export type Traits = Record<string, string>

export function processTraits(env: Environment): Traits {
  const build = versionOf(join(ROOT, 'dist', 'launcher.cjs'))
  return {
    'mcpcli’s build': `${ROOT} ${build} ${process.execPath} ${process.version}`,
    NODE_EXTRA_CA_CERTS: env.NODE_EXTRA_CA_CERTS ?? '',
    NODE_TLS_REJECT_UNAUTHORIZED: env.NODE_TLS_REJECT_UNAUTHORIZED ?? '',
    'the niceness': String(getPriority()),
    'the plugins': versionOf(join(dataFolder(env), 'package.json')),
    'the resource limits': resourceLimits(),
    'the umask': String(process.umask()),
    'your groups': `${process.getgid?.()} ${process.getgroups?.().join()}`,
  }
}

/** Changes when the file is written or replaced. */
export function versionOf(path: string): string {
  const {ino, mtimeMs, size} = statsOf(path) ?? {}
  return `${ino} ${size} ${mtimeMs}`
}

/** Only Linux tells them without the start of a program. */
function resourceLimits(): string {
  if (process.platform !== 'linux') return ''
  try {
    return shortHash(readFileSync('/proc/self/limits', 'utf8').replace(/ +/g, ' '))
  } catch {
    return ''
  }
}
