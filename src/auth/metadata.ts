// Fetches the two documents of a login: the server's (RFC 9728) and its authorisation server's (RFC 8414, OpenID).
import {
  type AuthorizationServerMetadata,
  buildDiscoveryUrls,
  LATEST_PROTOCOL_VERSION,
} from '@modelcontextprotocol/client'

import type {Remote} from '../http/remote.js'
import {asObject, asString, type JsonObject, stringsIn} from '../json/values.js'
import {MAX_REDIRECTS} from '../limits.js'
import {oauthFetch, tryLater} from './oauth-fetch.js'

export interface ResourceMetadata {
  /** The first that it lists. */
  authorizationServer?: string
  /** Set if it takes DPoP, with the algorithms that it names. */
  dpopAlgorithms?: string[]
  resource: string
  scope?: string
}

export type Metadata = AuthorizationServerMetadata & {
  dpop_signing_alg_values_supported?: string[]
  revocation_endpoint?: string
}

const HEADERS = {accept: 'application/json', 'mcp-protocol-version': LATEST_PROTOCOL_VERSION}

/** `named` is where the server's challenge says that it is. */
export async function fetchResourceMetadata(remote: Remote, named?: URL): Promise<ResourceMetadata | undefined> {
  const {origin, pathname, search} = remote.url!
  const root = `${origin}/.well-known/oauth-protected-resource`
  const candidates = [...(named ? [named.href] : []), root + pathname.replace(/\/$/, '') + search, root]
  const {document} = await findDocument(remote, candidates, 'resource')
  if (!document) return undefined
  const dpopAlgorithms = stringsIn(document.dpop_signing_alg_values_supported)
  return {
    authorizationServer: stringsIn(document.authorization_servers).find(Boolean),
    dpopAlgorithms:
      dpopAlgorithms.length > 0 || document.dpop_bound_access_tokens_required ? dpopAlgorithms : undefined,
    resource: document.resource as string,
    scope: stringsIn(document.scopes_supported).join(' ') || undefined,
  }
}

export function metadataUrlsOf(authorizationServer: string): string[] {
  return buildDiscoveryUrls(authorizationServer).map(({url}) => url.href)
}

/** Only what a login uses is read, so that no odd member elsewhere stops it. The caller checks the issuer. */
export async function fetchMetadata(remote: Remote, candidates: string[]): Promise<Metadata | undefined> {
  const {document, outage} = await findDocument(remote, candidates, 'token_endpoint')
  if (!document && outage) throw outage
  if (!document) return undefined
  if (typeof document.issuer !== 'string') throw new Error('its metadata names no issuer')
  const list = (name: string): string[] | undefined => {
    const values = stringsIn(document[name]).filter(Boolean)
    return values.length > 0 ? values : undefined
  }
  return {
    authorization_endpoint: asString(document.authorization_endpoint) ?? '',
    authorization_response_iss_parameter_supported: document.authorization_response_iss_parameter_supported === true,
    client_id_metadata_document_supported: document.client_id_metadata_document_supported === true,
    code_challenge_methods_supported: list('code_challenge_methods_supported'),
    dpop_signing_alg_values_supported: list('dpop_signing_alg_values_supported'),
    grant_types_supported: list('grant_types_supported'),
    issuer: document.issuer,
    registration_endpoint: asString(document.registration_endpoint),
    response_types_supported: list('response_types_supported') ?? ['code'],
    revocation_endpoint: asString(document.revocation_endpoint),
    scopes_supported: list('scopes_supported'),
    token_endpoint: document.token_endpoint as string,
    token_endpoint_auth_methods_supported: list('token_endpoint_auth_methods_supported'),
    token_endpoint_auth_signing_alg_values_supported: list('token_endpoint_auth_signing_alg_values_supported'),
  }
}

/** The first JSON object with the member `mark`. Many sites answer every unknown path, with a web page or otherwise. */
async function findDocument(
  remote: Remote,
  candidates: string[],
  mark: string,
): Promise<{document?: JsonObject; outage?: Error}> {
  let outage: Error | undefined
  for (const url of new Set(candidates)) {
    const response = await get(remote, new URL(url))
    const document = asObject(response.ok && (await response.json().catch(() => undefined)))
    if (typeof document[mark] === 'string') return {document}
    // A gateway answers 502 for a path that it has no route for.
    if (response.status !== 502) outage ??= tryLater(response.status, url)
  }
  return {outage}
}

/** A redirect is followed within the origin only, since the origin is what vouches for the document. */
async function get(remote: Remote, url: URL, hops = 0): Promise<Response> {
  const response = await oauthFetch(remote)(url, {headers: HEADERS, redirect: 'manual'})
  const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null
  const next = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined
  return next?.origin === url.origin && hops < MAX_REDIRECTS ? get(remote, next, hops + 1) : response
}
