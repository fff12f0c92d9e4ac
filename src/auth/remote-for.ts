import {usageError} from '../errors.js'
import type {ServerEntry} from '../plugin-api.js'
import {Remote} from '../http/remote.js'
import type {Context} from '../terminal/context.js'

/** The server as one command reaches it to log in or out, apart from any connection. */
export function remoteFor(entry: ServerEntry, {env: given, signal, stderr}: Context, env = given): Remote {
  const remote = new Remote(entry, {env, hide: (...secrets) => stderr.secrets.add(...secrets), signal})
  if (/^https?:$/.test(remote.url?.protocol ?? '')) return remote
  throw usageError(
    'Only a server with an http or https URL has a login.',
    'Give a local one its key with -e NAME=value.',
  )
}
