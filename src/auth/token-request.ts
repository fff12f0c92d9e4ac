// Asks an authorisation server for tokens, by any grant.
import {type AuthorizationServerMetadata, fetchToken, type OAuthClientProvider} from '@modelcontextprotocol/client'

import type {Remote} from '../http/remote.js'
import {clientProof, type ProvingClient} from './client-proof.js'
import {oauthFetch} from './oauth-fetch.js'
import type {Authority, Login, Tokens} from './store.js'

export async function requestTokens(
  remote: Remote,
  authority: Authority & Pick<Login, 'dpopKey' | 'resource'>,
  client: ProvingClient,
  grant: Record<string, string>,
): Promise<Tokens> {
  const {dpopKey} = authority
  const provider: Partial<OAuthClientProvider> = {
    addClientAuthentication: clientProof(client, authority, remote.owner),
    clientInformation: () => undefined,
    clientMetadata: {redirect_uris: []},
    dpop: async () => dpopKey && (await import('./dpop.js')).openDpopSession(dpopKey),
    prepareTokenRequest: () => new URLSearchParams(grant),
  }
  const askedAt = Date.now()
  const answer = await fetchToken(provider as OAuthClientProvider, authority.issuer, {
    fetchFn: oauthFetch(remote, {token_type: 'Bearer'}),
    metadata: {issuer: authority.issuer, token_endpoint: authority.tokenEndpoint} as AuthorizationServerMetadata,
    resource: authority.resource,
  })
  const {access_token: accessToken, expires_in: seconds, refresh_token: refreshToken, scope: grantedScope} = answer
  remote.owner.hide(accessToken, refreshToken, answer.id_token)
  if (!/^[ -~]+$/.test(accessToken)) throw new Error('the token that came back cannot be sent in a header')
  // Some servers give 0, or more than a date can hold, for a token that does not expire.
  const expiry = new Date(seconds && seconds > 0 ? askedAt + seconds * 1000 : NaN)
  const tokenType = dpopKey && answer.token_type.toLowerCase() === 'dpop' ? 'DPoP' : undefined
  return {accessToken, expiresAt: expiry.toJSON() ?? undefined, grantedScope, refreshToken, tokenType}
}
