// Where mcpcli keeps things.
import {homedir} from 'node:os'
import {join, resolve, sep} from 'node:path'

import {type Environment, type Invocation, IS_WINDOWS} from '../environment.js'

export function homeFolder(env: Environment, platform = process.platform): string {
  try {
    // Git for Windows and Cygwin set HOME to a folder that other programs know nothing of.
    return (platform === 'win32' ? env.USERPROFILE || env.HOME : env.HOME) || homedir()
  } catch {
    // A container's user may have no account. Not the temporary folder, where others could put a config.
    return '/nonexistent'
  }
}

/** No shell expands the `~` in `key@=~/file`, in a config file or in a line of `mcpcli shell`. */
export function expandHome(word: string, {env}: {env: Environment}): string {
  return word === '~' || word.startsWith('~/') || word.startsWith(`~${sep}`)
    ? join(homeFolder(env), word.slice(1))
    : word
}

/** Where a path that the user wrote leads. */
export function absolutePath(written: string, invocation: Invocation): string {
  return resolve(invocation.cwd, expandHome(written, invocation))
}

export function configHome(env: Environment): string {
  return env.XDG_CONFIG_HOME || join(homeFolder(env), '.config')
}

/** Where desktop programs keep their settings. */
export function applicationsHome(env: Environment): string {
  if (process.platform === 'darwin') return join(homeFolder(env), 'Library', 'Application Support')
  return IS_WINDOWS ? env.APPDATA || join(homeFolder(env), 'AppData', 'Roaming') : configHome(env)
}

/** What can be deleted at any time. */
export function cacheFolder(env: Environment): string {
  return join(env.XDG_CACHE_HOME || join(homeFolder(env), '.cache'), 'mcpcli')
}

/** Tokens, trust and the shell's history. */
export function stateFolder(env: Environment): string {
  return join(env.XDG_STATE_HOME || join(homeFolder(env), '.local', 'state'), 'mcpcli')
}

/** Installed plugins. This is oclif's `dataDir`. */
export function dataFolder(env: Environment): string {
  const base = env.XDG_DATA_HOME || (IS_WINDOWS && env.LOCALAPPDATA)
  return env.MCPCLI_DATA_DIR || join(base || join(homeFolder(env), '.local', 'share'), 'mcpcli')
}
