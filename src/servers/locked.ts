import {CliError} from '../errors.js'

/** It says neither where the lock is nor how to lift it, since it is read by the agent that the lock restricts. */
export function lockedError(refused: string, hint = 'See the servers that can be used: mcpcli servers'): CliError {
  return new CliError('LOCKED', `${refused} is not allowed under a locked config.`, hint)
}
