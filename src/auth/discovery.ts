// Finds a server's authorisation server. It is asked anew for every login, since a server may change it.
import {
  type AuthorizationServerMetadata,
  discoverOAuthServerInfo,
  type FetchLike,
  type OAuthClientProvider,
  selectResourceURL,
} from '@modelcontextprotocol/client'

import {asObject, asString} from '../json/values.js'
import type {Remote} from '../http/remote.js'
import type {Challenge} from './challenge.js'
import {checkEndpoint, oauthFailure, oauthFetch} from './oauth-fetch.js'
import type {Authority} from './store.js'

export interface Discovery {
  authority: Authority
  /** A server of revision 2025-03-26 may have none, and then has its endpoints at fixed paths. */
  metadata?: AuthorizationServerMetadata
  resource?: string
  /** The scope that the server asks for, or else all that it knows. */
  scope?: string
}

export async function discover(remote: Remote, challenge?: Challenge): Promise<Discovery> {
  const url = remote.url!
  // The SDK drops revocation_endpoint from an OpenID document, which is the last one that it fetches.
  let lastDocument: unknown
  const fetchFn: FetchLike = async (...request) => {
    const response = await oauthFetch(remote)(...request)
    lastDocument = response.ok
      ? await response
          .clone()
          .json()
          .catch(() => undefined)
      : undefined
    return response
  }
  try {
    checkEndpoint(remote, url)
    const found = await discoverOAuthServerInfo(url, {
      fetchFn,
      resourceMetadataUrl: challenge?.resourceMetadataUrl,
    })
    const {authorizationServerMetadata: metadata, authorizationServerUrl, resourceMetadata} = found
    // Throws if the document is about another server, whose token this one would then be given.
    await selectResourceURL(url, {} as OAuthClientProvider, resourceMetadata)
    return {
      authority: {
        issuer: metadata?.issuer ?? authorizationServerUrl,
        tokenEndpoint: metadata?.token_endpoint ?? new URL('/token', authorizationServerUrl).href,
        revocationEndpoint: asString(asObject(lastDocument).revocation_endpoint),
        authMethods: metadata?.token_endpoint_auth_methods_supported,
        signingAlgorithms: metadata?.token_endpoint_auth_signing_alg_values_supported,
      },
      metadata,
      resource: resourceMetadata?.resource,
      scope: challenge?.scope ?? (resourceMetadata?.scopes_supported?.join(' ') || undefined),
    }
  } catch (error) {
    throw oauthFailure(error, `find out how to log in to ${url.host}`, 'Check the URL, or tell the server’s operator.')
  }
}
