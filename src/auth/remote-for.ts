import {usageError} from '../errors.js'
import {Remote} from '../http/remote.js'
import type {ServerEntry} from '../plugin-api.js'
import type {Context} from '../terminal/context.js'
import {hasHttpScheme} from '../text/url.js'
import {settlesWithin} from '../waiting.js'

const HOLD_MS = 5000

/** The server as one command reaches it to log in or out, apart from any connection. */
export function remoteFor(entry: ServerEntry, {env: given, signal, stderr}: Context, env = given): Remote {
  const held: Array<Promise<unknown>> = []
  const ended = new AbortController()
  // An interrupt waits for a refresh that is under way, whose answer holds the only token that still works.
  const end = (): void => void settlesWithin(Promise.allSettled(held), HOLD_MS).then(() => ended.abort(signal.reason))
  if (signal.aborted) ended.abort(signal.reason)
  else signal.addEventListener('abort', end, {once: true})

  const remote = new Remote(entry, {
    env,
    hide: (...secrets) => stderr.secrets.add(...secrets),
    hold: (work) => void held.push(work),
    signal: ended.signal,
  })
  if (hasHttpScheme(remote.url?.protocol ?? '')) return remote
  throw usageError(
    'Only a server with an http or https URL has a login.',
    'Give a local one its key with -e NAME=value.',
  )
}
