// Gets a token with no browser: by client credentials, a workload's JWT, or an enterprise's ID token.
import {computeScopeUnion, OAuthError, requestJwtAuthorizationGrant} from '@modelcontextprotocol/client'

import {CliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import {asString, getOwn} from '../json/values.js'
import {accountOf, checkIssuer, claimsOf, type ClientCredentials, latestJwt} from './client-credentials.js'
import {loginsOf} from './current-login.js'
import {discover, type LoginRequest} from './discovery.js'
import {createDpopKey} from './dpop.js'
import {fetchMetadata, metadataUrlsOf} from './metadata.js'
import {oauthFailure, oauthFetch} from './oauth-fetch.js'
import {settingsOf} from './settings.js'
import {isNewer, isSameAccount, isSameAuthority, isSameUrl, type Login} from './store.js'
import {replaceLogin} from './store-update.js'
import {requestTokens} from './token-request.js'

const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer'

/** The first token for a server. With `isForced`, the credentials are tried even if there is a token by now. */
export async function logInClient(
  remote: Remote,
  credentials: ClientCredentials,
  request: LoginRequest,
  isForced = false,
): Promise<Login> {
  const account = accountOf(credentials)
  const last = loginsOf(remote.owner.env, remote.url!).find((login) => isSameAccount(login, account))
  const discovery = await discover(remote, request, last)
  const {authority, choices, resource, supportedScope} = discovery
  checkIssuer(credentials.issuer, authority)
  const wanted: Login = {
    server: remote.url!.href,
    ...authority,
    ...account,
    accessToken: '',
    choices,
    dpopKey: await createDpopKey(discovery),
    isScopeGiven: request.scope !== undefined || undefined,
    loggedInAt: new Date().toISOString(),
    resource,
    scope:
      request.scope ??
      credentials.scope ??
      settingsOf(remote.entry).scope ??
      request.challenge?.scope ??
      supportedScope,
  }
  return grantToClient(remote, credentials, wanted, isForced).catch((error: unknown): never => {
    throw explain(error, credentials)
  })
}

export async function renewClient(
  remote: Remote,
  credentials: ClientCredentials,
  stale: Login,
  request: LoginRequest,
): Promise<Login> {
  const {challenge} = request
  const wider = challenge?.needsScope ? computeScopeUnion(stale.scope, challenge.scope) : stale.scope
  try {
    return await grantToClient(remote, credentials, {...stale, scope: credentials.scope ?? wider}, false)
  } catch (error) {
    const isRemembered = credentials.scope === undefined && !stale.isScopeGiven
    // A workload's JWT may be presented only once.
    const mayRetry = credentials.grant !== 'workload_identity'
    if (!(error instanceof OAuthError && error.code === 'invalid_scope' && isRemembered && mayRetry))
      throw explain(error, credentials)
    // The server may have renamed its scopes, so they are looked up again, at the same issuer only.
    return logInClient(remote, {...credentials, issuer: stale.listedUrl ?? stale.issuer}, request)
  }
}

function grantToClient(
  remote: Remote,
  credentials: ClientCredentials,
  wanted: Login,
  isForced: boolean,
): Promise<Login> {
  return replaceLogin(remote, wanted, async (stored) => {
    const {scope} = wanted
    const isAsGood = stored && isSameAuthority(stored, wanted) && stored.scope === scope && isNewer(stored, wanted)
    if (isAsGood && !isForced) return stored
    const grant = {...(await grantOf(remote, credentials, wanted)), ...(scope && {scope})}
    return {...wanted, ...(await requestTokens(remote, wanted, credentials, grant)), refreshToken: undefined}
  })
}

function explain(error: unknown, credentials: ClientCredentials): CliError {
  const who = accountOf(credentials).subject ?? `the client ${credentials.id}`
  const variables = credentials.grant === 'enterprise' ? 'MCPCLI_IDP_* and MCPCLI_CLIENT_*' : 'MCPCLI_CLIENT_*'
  const hints: Record<string, string> = {
    invalid_scope: 'Set MCPCLI_CLIENT_SCOPE, or take the server’s present scope with: mcpcli auth login',
    invalid_target: 'The provider may want another --resource. To send none, run: mcpcli auth login --no-resource',
  }
  const hint = error instanceof OAuthError ? asString(getOwn(hints, error.code)) : undefined
  return oauthFailure(error, `log in as ${who}`, hint ?? `Check the ${variables} variables.`)
}

async function grantOf(remote: Remote, {grant}: ClientCredentials, wanted: Login): Promise<Record<string, string>> {
  if (grant === 'client_credentials') return {grant_type: grant}
  const jwt = latestJwt(remote.owner.env, grant)
  remote.owner.hide(jwt)
  return {grant_type: JWT_BEARER, assertion: grant === 'enterprise' ? await exchangeIdToken(remote, jwt, wanted) : jwt}
}

/** The enterprise's identity provider decides whether the user may use the server, and says so in a JWT. */
async function exchangeIdToken(
  remote: Remote,
  idToken: string,
  {issuer, resource, scope, server}: Login,
): Promise<string> {
  const {env} = remote.owner
  const {aud, azp, iss} = claimsOf(idToken)
  const provider = env.MCPCLI_IDP_ISSUER || iss
  const clientId = env.MCPCLI_IDP_CLIENT_ID || (typeof azp === 'string' ? azp : [aud].flat()[0])
  if (!provider || !URL.canParse(provider) || !clientId)
    throw new CliError(
      'AUTH_FAILED',
      'the ID token does not name its identity provider and its client',
      'Check MCPCLI_IDP_ID_TOKEN, or set MCPCLI_IDP_ISSUER and MCPCLI_IDP_CLIENT_ID.',
    )
  const metadata = await fetchMetadata(remote, metadataUrlsOf(provider))
  if (!metadata || !isSameUrl(metadata.issuer, provider))
    throw new Error(`${provider} publishes no metadata of its own`)
  const {jwtAuthGrant} = await requestJwtAuthorizationGrant({
    audience: issuer,
    clientId,
    clientSecret: env.MCPCLI_IDP_CLIENT_SECRET,
    fetchFn: oauthFetch(remote),
    idToken,
    resource: resource ?? server.replace(/\?.*/, ''),
    scope,
    tokenEndpoint: metadata.token_endpoint,
  })
  return jwtAuthGrant
}
