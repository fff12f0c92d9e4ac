// One trip through the browser: the authorisation code flow with PKCE, from the request to the tokens.
import {OAuthError, startAuthorization, validateAuthorizationResponseIssuer} from '@modelcontextprotocol/client'

import type {Remote} from '../http/remote.js'
import type {Context} from '../terminal/context.js'
import {authorizeInBrowser, type BrowserOptions} from './browser-authorization.js'
import type {Callback} from './callback.js'
import type {Discovery} from './discovery.js'
import {createDpopKey} from './dpop.js'
import {checkEndpoint} from './oauth-fetch.js'
import {bindSecret, type SecretUse} from './secret-binding.js'
import type {Client, Login, Scope} from './store.js'
import {requestTokens} from './token-request.js'

/** What stays the same when a login takes more than one trip. */
export interface Flow {
  browser: BrowserOptions
  callback: Callback
  context: Context
  discovery: Discovery
  isClientGiven: boolean
  remote: Remote
  /** Set if the client's secret is that of the entry. */
  secretUse?: SecretUse
}

export interface Trip extends Scope, Pick<Login, 'consent'> {
  client: Client
}

/** A provider's refusal is thrown as the SDK's `OAuthError`. */
export async function authorize(flow: Flow, trip: Trip): Promise<Login> {
  const {callback, discovery, remote} = flow
  const {authority, callbackPort, choices, metadata, resource} = discovery
  if (metadata && !URL.canParse(metadata.authorization_endpoint)) throw new Error('it has no login page for a person')
  const {authorizationUrl, codeVerifier} = await startAuthorization(authority.issuer, {
    clientInformation: {client_id: trip.client.id},
    metadata,
    redirectUrl: callback.url,
    resource,
    scope: trip.scope,
    skipOfflineAccessConsentPrompt: trip.consent !== 'needed',
    state: callback.expect(),
  })
  // Google gives a refresh token only for this, and others ignore it.
  for (const [name, value] of Object.entries({access_type: 'offline', ...choices.parameters}))
    if (value === '') authorizationUrl.searchParams.delete(name)
    else authorizationUrl.searchParams.set(name, value)
  for (const endpoint of [authorizationUrl, authority.tokenEndpoint]) checkEndpoint(remote, endpoint)

  const answer = await authorizeInBrowser(flow.context, authorizationUrl, callback, flow.browser)
  remote.owner.hide(...answer.getAll('code'))
  const code = readCode(answer, discovery)
  if (flow.secretUse) await bindSecret(remote, flow.secretUse)
  const target = {...authority, dpopKey: await createDpopKey(discovery), resource}
  const grant = {grant_type: 'authorization_code', code, code_verifier: codeVerifier, redirect_uri: callback.url}
  return {
    server: remote.url!.href,
    ...target,
    ...(await requestTokens(remote, target, trip.client, grant)),
    ...trip,
    callbackPort,
    choices,
    grant: 'authorization_code',
    isClientGiven: flow.isClientGiven,
    loggedInAt: new Date().toISOString(),
  }
}

/** The issuer is checked first: an error from anyone else is not to be believed either. */
function readCode(answer: URLSearchParams, {expectedIssuer, metadata}: Discovery): string {
  validateAuthorizationResponseIssuer({
    expectedIssuer,
    iss: answer.get('iss') || undefined,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  })
  const [code, error] = [answer.get('code'), answer.get('error')]
  if (error) throw new OAuthError(error, answer.get('error_description') || error)
  if (!code) throw new Error('the browser came back with no code')
  return code
}
