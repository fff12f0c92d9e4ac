import {CliError} from '../errors.js'

/** It says neither where the lock is nor how to lift it, since its reader is the one whom the lock holds. */
export function lockedError(refused: string, hint = 'See the servers that can be used: mcpcli servers'): CliError {
  return new CliError('LOCKED', `${refused} is not allowed under a locked config.`, hint)
}
