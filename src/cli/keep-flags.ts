// The flags that keep a server up after the command, and what they ask for.
import * as Flags from '@oclif/core/flags'
import type {InferredFlags} from '@oclif/core/interfaces'

import type {Environment} from '../environment.js'
import {usageError} from '../errors.js'
import {HandOver} from '../keep-alive/hand-over.js'
import {type Connections, isKept, type Keeping} from '../keep-alive/keeping.js'
import type {Server} from '../servers/server.js'
import {parseSeconds} from '../text/duration.js'
import {seconds} from './flag-kinds.js'

const helpGroup = 'SERVER'
const SESSION_SECONDS = 600

export const keepFlags = {
  'keep-alive': seconds({
    helpGroup,
    summary: 'Keep the server up until it has been idle this long. Or MCPCLI_KEEP_ALIVE.',
  }),
  session: Flags.string({
    helpGroup,
    helpValue: 'NAME',
    summary: 'Keep the server under this name, and reach it from any folder. Or MCPCLI_SESSION.',
  }),
}

/** For a command that always starts a fresh server. A script may give every command the same flags. */
export const ignoredKeepFlags = {
  'keep-alive': {...keepFlags['keep-alive'], hidden: true},
  session: {...keepFlags.session, hidden: true},
}

/** A command that has --detach may leave a task behind, so its server must be able to stay. */
type KeepFlags = Partial<InferredFlags<typeof keepFlags>> & {detach?: boolean}
type Entry = Pick<Server, 'keepAliveSeconds'>

/** Flags come before variables, and variables before the entry. */
export function readKeeping(flags: KeepFlags, env: Environment, {keepAliveSeconds}: Entry = {}): Keeping {
  const session = readSession(flags.session, env)
  const time = flags['keep-alive'] ?? readVariable(env)
  const isOverruled = time === 0 && flags['keep-alive'] === undefined && flags.session !== undefined
  const keeping: Keeping =
    time !== undefined && !isOverruled
      ? {seconds: time, session}
      : session === undefined
        ? {askedBy: keepAliveSeconds === undefined ? 'nobody' : 'entry', seconds: keepAliveSeconds ?? 0}
        : {seconds: Math.max(SESSION_SECONDS, keepAliveSeconds ?? 0), session}
  return flags.detach && !isKept(keeping) ? {askedBy: 'task', seconds: 0} : keeping
}

/** Throws a HandOver when the server is to be kept, and the command runs where nothing outlasts it. */
export function moveIfKept(
  {connections, context}: {connections?: Connections; context: {env: Environment}},
  flags: KeepFlags,
  entry?: Entry,
): void {
  if (!connections && isKept(readKeeping(flags, context.env, entry))) throw new HandOver()
}

export function readSession(flag: string | undefined, env: Environment): string | undefined {
  const name = flag ?? (env.MCPCLI_SESSION || undefined)
  if (name === undefined || /^[^\s\p{Cc}-]\P{Cc}{0,99}$/u.test(name)) return name
  throw usageError(
    'A session’s name must be one line of 1 to 100 characters, and not start with a space or a dash.',
    flag === undefined ? 'Set MCPCLI_SESSION to a name such as job, or unset it.' : 'Write it as in --session job.',
  )
}

function readVariable({MCPCLI_KEEP_ALIVE: text}: Environment): number | undefined {
  const time = text ? parseSeconds(text) : undefined
  if (text && time === undefined)
    throw usageError('MCPCLI_KEEP_ALIVE is not a time.', 'Set it to one, such as 300 or 5m, or unset it.')
  return time
}
