// Resolves a server for a program as the command line would for a person, and connects to it.
import {resolve} from 'node:path'

import type {Environment} from '../environment.js'
import {usageError} from '../errors.js'
import type {ConnectedServer, ConnectOptions, Entry} from '../library-api.js'
import {REVISIONS} from '../mcp/revisions.js'
import {readPlugins} from '../plugins/installed.js'
import {open} from '../servers/open.js'
import {resolveServer, serverFromEntry} from '../servers/resolve.js'
import {applyOverrides} from '../servers/server.js'
import {checkRoots} from '../servers/target.js'
import {targetFor} from '../servers/target-for.js'
import type {User} from '../servers/user.js'
import {Secrets} from '../text/secrets.js'
import {publicError} from './errors.js'
import {contained} from './handlers.js'
import {LibraryServer} from './server.js'

export async function connectTo(
  choice: Entry | string | undefined,
  options: ConnectOptions & {cwd: string; env: Environment},
): Promise<ConnectedServer> {
  const {config, env, protocol, readOnly, roots, signal = new AbortController().signal} = options
  const secrets = new Secrets()
  // There is nowhere to report that onWarning itself has failed.
  const onWarning = contained(options.onWarning?.bind(options), () => {})
  const warn = (text: string): void => onWarning?.(secrets.mask(text))
  const user: User = {cwd: resolve(options.cwd), env, secrets, signal, warn}
  try {
    if (protocol !== undefined && !REVISIONS.includes(protocol))
      throw usageError(`There is no protocol revision ${protocol}.`, `Give one of ${REVISIONS.join(', ')}.`)
    const chosen = await (typeof choice === 'object' && choice !== null
      ? serverFromEntry(user, choice, undefined, config)
      : resolveServer(user, {config, server: choice ?? undefined, timeout: options.timeout}))
    const overrides = {protocol, 'read-only': readOnly, root: roots}
    const server = applyOverrides(chosen, overrides, user)
    secrets.addServer(server.entry, env)
    checkRoots(server.roots)

    const connection = open(await targetFor(user, server, readPlugins(env)))
    const connected = new LibraryServer(connection, server, user, options)
    await connected.start(signal)
    return connected
  } catch (error) {
    throw publicError(error, secrets)
  }
}
