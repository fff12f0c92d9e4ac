// The flags that keep a server up after the command, and what they ask for.
import type {InferredFlags} from '@oclif/core/interfaces'

import type {Environment} from '../environment.js'
import {usageError} from '../errors.js'
import type {Keeping} from '../keep-alive/keeping.js'
import type {Server} from '../servers/server.js'
import {parseSeconds} from '../text/duration.js'
import {seconds} from './flag-kinds.js'

const helpGroup = 'SERVER'

export const keepFlags = {
  'keep-alive': seconds({
    helpGroup,
    summary: 'Keep the server up until it has been idle this long. Or MCPCLI_KEEP_ALIVE.',
  }),
}

export function readKeeping(
  flags: Partial<InferredFlags<typeof keepFlags>>,
  env: Environment,
  server: Server,
): Keeping {
  const variable = env.MCPCLI_KEEP_ALIVE
  const seconds = flags['keep-alive'] ?? (variable ? parseSeconds(variable) : (server.keepAliveSeconds ?? 0))
  if (seconds === undefined)
    throw usageError('MCPCLI_KEEP_ALIVE is not a number of seconds.', 'Set it to one, such as 300, or unset it.')
  return {seconds}
}
