// All that opening a resolved server takes: its transports, and the credentials that the environment names.
import type {Environment} from '../environment.js'
import {type Reader, readerOf} from '../files/read.js'
import type {Plugins} from '../plugins/installed.js'
import {chooseTransports} from '../transports/registry.js'
import type {Target} from './open.js'
import type {Server} from './server.js'
import type {User} from './user.js'

const CREDENTIAL_VARIABLE = /^MCPCLI_(?:CLIENT|IDP)_/
/** Read once for each user, since a secret's file may be a pipe. */
const environments = new WeakMap<User, Promise<Environment>>()

export async function targetFor(user: User & Partial<Reader>, server: Server, plugins: Plugins): Promise<Target> {
  const transports = chooseTransports(server.entry, plugins)
  const hasCredentials =
    server.entry.url !== undefined &&
    Object.keys(user.env).some((name) => CREDENTIAL_VARIABLE.test(name) && user.env[name])
  if (!hasCredentials) return {env: user.env, server, transports}
  if (!environments.has(user)) environments.set(user, readCredentials(user))
  return {env: await environments.get(user)!, server, transports}
}

async function readCredentials(user: User & Partial<Reader>): Promise<Environment> {
  const {withClientSecrets} = await import('../auth/client-credentials.js')
  return withClientSecrets({...readerOf(user), secrets: user.secrets})
}
