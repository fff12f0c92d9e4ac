// What a locked config allows. Whatever is not listed here is refused, so a new command or flag starts out refused.
import {isLocked} from '../servers/config.js'
import {lockedError} from '../servers/locked.js'
import type {User} from '../servers/user.js'

/** A command is safe if it changes no config, trust or plugin, and reaches servers only by resolving their names. */
const SAFE_COMMANDS = `
  auth:login auth:status autocomplete batch call check demo describe diff extensions help info list plugins plugins:inspect
  prompts:get prompts:list request resources:list resources:read resources:watch search serve servers servers:list
  servers:show sessions:list sessions:serve sessions:stop shell skill skills:get skills:list tasks:cancel tasks:get tasks:list
  tasks:wait test version`

/** A flag is safe if it changes no entry, opens no port and writes no file that the caller names. */
const SAFE_FLAGS = `
  accept-defaults answer coerce concurrency config decline detach dry-run fail-fast format ignore input json keep-alive
  keep-going limit login max-output meta no-browser no-input raw read-only refresh server session snapshot stats strict
  structured timeout tool validate verbose watch list:all sessions:stop:all`

const has = (list: string, word: string): boolean => list.trim().split(/\s+/).includes(word)

/**
 * Throws LOCKED for a command or a flag that is not safe, if a lock holds. `flags` are the long names of those that
 * were given, and `config` is the value of --config. No file is read unless something is unsafe.
 */
export async function enforceLock(user: User, id: string, flags: string[], config?: unknown): Promise<void> {
  const isSafe = has(SAFE_COMMANDS, id)
  const flag = flags.find((name) => !has(SAFE_FLAGS, name) && !has(SAFE_FLAGS, `${id}:${name}`))
  if (isSafe && flag === undefined) return
  if (!(await isLocked(user, typeof config === 'string' ? config : undefined))) return
  throw isSafe
    ? lockedError(`--${flag}`, 'Run the command without it.')
    : lockedError(`mcpcli ${id.replaceAll(':', ' ')}`)
}
