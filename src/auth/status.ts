// What may be shown of a login.
import {Secrets} from '../text/secrets.js'
import type {ClientCredentials} from './client-credentials.js'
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
  subject?: string
  tokenType: 'Bearer' | 'DPoP'
}

export function statusOf(login: Login, credentials?: ClientCredentials): Status {
  const {client, expiresAt, grant, grantedScope, issuer, refreshToken, refusal, scope, subject, tokenType} = login
  const canRenew = isPersonal(login)
    ? Boolean(refreshToken) && !refusal
    : grant === credentials?.grant && client.id === credentials.id
  return {
    server: shownUrl(login.server),
    state: isExpired(login) ? (canRenew ? 'renewable' : 'expired') : 'active',
    issuer,
    grant,
    clientId: client.id,
    scope: grantedScope ?? scope,
    subject,
    tokenType: tokenType ?? 'Bearer',
    expiresAt,
  }
}

/** A server's URL may hold a key of its own. */
export function shownUrl(url: string): string {
  const secrets = new Secrets()
  secrets.addServer({url})
  return secrets.mask(url)
}

export function statusRows({clientId, expiresAt, grant, issuer, scope, server, state, subject}: Status): string[][] {
  const states = {
    active: `logged in${expiresAt ? `; the token lasts until ${expiresAt}` : ''}`,
    expired: 'expired; log in again',
    renewable: 'logged in; the token is renewed on the next use',
  }
  const client = isPersonal({grant}) ? clientId : `${clientId} (${grant.replace('_', ' ')})`.trim()
  const rows = {Server: server, Status: states[state], Issuer: issuer, Client: client, Subject: subject, Scope: scope}
  return Object.entries(rows).filter((row): row is [string, string] => row[1] !== undefined)
}
