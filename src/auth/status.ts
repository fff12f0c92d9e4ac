// What may be shown of a login.
import {Secrets} from '../text/secrets.js'
import {isExpired, isPersonal, type Login} from './store.js'

export interface Status {
  clientId: string
  expiresAt?: string
  grant: Login['grant']
  issuer: string
  scope?: string
  server: string
  /** `renewable` has run out, and the next command will get a new token by itself. */
  state: 'active' | 'expired' | 'renewable'
}

export function statusOf(login: Login, machineId?: string): Status {
  const {client, expiresAt, grant, grantedScope, issuer, refreshToken, scope} = login
  const canRenew = isPersonal(login) ? refreshToken !== undefined : client.id === machineId
  return {
    server: shownUrl(login.server),
    state: isExpired(login) ? (canRenew ? 'renewable' : 'expired') : 'active',
    issuer,
    grant,
    clientId: client.id,
    scope: grantedScope ?? scope,
    expiresAt,
  }
}

/** A server's URL may hold a key of its own. */
export function shownUrl(url: string): string {
  const secrets = new Secrets()
  secrets.addServer({url})
  return secrets.mask(url)
}

export function statusRows({clientId, expiresAt, grant, issuer, scope, server, state}: Status): string[][] {
  const states = {
    active: `logged in${expiresAt ? `; the token lasts until ${expiresAt}` : ''}`,
    expired: 'expired; log in again',
    renewable: 'logged in; the token is renewed on the next use',
  }
  const client = grant === 'client_credentials' ? `${clientId} (client credentials)` : clientId
  const rows = {Server: server, Status: states[state], Issuer: issuer, Client: client, Scope: scope}
  return Object.entries(rows).filter((row): row is [string, string] => row[1] !== undefined)
}
