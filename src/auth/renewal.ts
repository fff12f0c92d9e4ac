// Gets a new token with no person's help. Whoever takes the lock first asks, and the others find its answer.
import {computeScopeUnion, OAuthError} from '@modelcontextprotocol/client'

import {CliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import type {Challenge} from './challenge.js'
import {discover, type Discovery} from './discovery.js'
import {isSameIssuer, type ClientCredentials} from './client-credentials.js'
import {oauthFailure} from './oauth-fetch.js'
import {isExpired, type Login, secretsOf} from './store.js'
import {replaceLogin} from './store-update.js'
import {requestTokens} from './token-request.js'

// The answers that say that a refresh token will never work again. The last is GitHub's.
const FINAL_REFUSALS = ['invalid_grant', 'invalid_client', 'unauthorized_client', 'bad_refresh_token']

/** The login as it now stands. It keeps its old access token if the refresh token is dead. */
export function refresh(remote: Remote, stale: Login): Promise<Login | undefined> {
  return replaceLogin(remote, stale, async (login) => {
    if (!login?.refreshToken || isNewer(login, stale)) return login
    remote.owner.hide(...secretsOf(login))
    const grant = {grant_type: 'refresh_token', refresh_token: login.refreshToken}
    const tokens = await requestTokens(remote, login, login.client, grant).catch((error: unknown) => {
      if (error instanceof OAuthError && FINAL_REFUSALS.includes(error.code)) return undefined
      throw oauthFailure(error, 'refresh the login', 'Try again, or log in anew with mcpcli auth login.')
    })
    if (!tokens) return {...login, refreshToken: undefined}
    const {grantedScope = login.grantedScope, refreshToken = login.refreshToken} = tokens
    return {...login, ...tokens, grantedScope, refreshToken}
  })
}

export function renewMachine(
  remote: Remote,
  machine: ClientCredentials,
  stale: Login,
  challenge?: Challenge,
): Promise<Login> {
  const wider = challenge?.needsScope ? computeScopeUnion(stale.scope, challenge.scope) : stale.scope
  return grantToMachine(remote, machine, {...stale, scope: machine.scope ?? wider}, true)
}

/** The first token for a server. */
export async function startMachine(remote: Remote, machine: ClientCredentials, challenge?: Challenge): Promise<Login> {
  const discovery = await discover(remote, challenge)
  return grantToMachine(remote, machine, draftLogin(remote, machine, discovery), true)
}

/** As `auth login` does it: the credentials are tried even if there is a token. */
export function logInMachine(remote: Remote, machine: ClientCredentials, discovery: Discovery): Promise<Login> {
  return grantToMachine(remote, machine, draftLogin(remote, machine, discovery), false)
}

export function checkIssuer(expected: string | undefined, issuer: string): void {
  if (expected === undefined || isSameIssuer(expected, issuer)) return
  throw new CliError(
    'AUTH_FAILED',
    `The server’s issuer is ${issuer}, and the client credentials are for ${expected}, so they were not sent.`,
    'Correct MCPCLI_CLIENT_ISSUER, or unset the MCPCLI_CLIENT_* variables for this server.',
    {unsent: true},
  )
}

function draftLogin(remote: Remote, machine: ClientCredentials, {authority, resource, scope}: Discovery): Login {
  checkIssuer(machine.issuer, authority.issuer)
  return {
    server: remote.url!.href,
    ...authority,
    accessToken: '',
    client: {id: machine.id},
    grant: 'client_credentials',
    loggedInAt: new Date().toISOString(),
    resource,
    scope: machine.scope ?? scope,
  }
}

function grantToMachine(
  remote: Remote,
  machine: ClientCredentials,
  wanted: Login,
  takesStored: boolean,
): Promise<Login> {
  return replaceLogin(remote, wanted, async (stored) => {
    const {issuer, scope} = wanted
    if (takesStored && stored?.issuer === issuer && stored.scope === scope && isNewer(stored, wanted)) return stored
    const grant = {grant_type: 'client_credentials', ...(scope && {scope})}
    const tokens = await requestTokens(remote, wanted, machine, grant).catch((error: unknown): never => {
      throw oauthFailure(error, `log in as the client ${machine.id}`, 'Check the MCPCLI_CLIENT_* variables.')
    })
    return {...wanted, ...tokens, refreshToken: undefined}
  })
}

function isNewer(login: Login, stale: Login): boolean {
  return login.accessToken !== stale.accessToken && !isExpired(login)
}
