// Finds a server's authorisation server. It is asked anew for every login, since a server may change it.
import {checkResourceAllowed} from '@modelcontextprotocol/client'

import {CliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import type {Challenge} from './challenge.js'
import {loginAgainWith, type LoginWords} from './login-line.js'
import {fetchMetadata, fetchResourceMetadata, type Metadata, metadataUrlsOf, type ResourceMetadata} from './metadata.js'
import {checkEndpoint, oauthFailure} from './oauth-fetch.js'
import {type Choices, type EntrySettings, mergeChoices, settingsOf} from './settings.js'
import {type Authority, isSameAuthority, isSameUrl, type Login} from './store.js'

export interface Discovery extends Choices {
  authority: Authority
  /** Set if the server takes DPoP, with the algorithms that are named for it. */
  dpopAlgorithms?: string[]
  /** What the browser's `iss` must be. Undefined if nobody has named an issuer. */
  expectedIssuer?: string
  /** A server of revision 2025-03-26 may have none, and then has its endpoints at fixed paths. */
  metadata?: Metadata
  /** The account's last login, if that was at this authorisation server. */
  previous?: Login
  resource?: string
  /** Every scope that the server says it knows. */
  supportedScope?: string
}

export interface LoginRequest extends LoginWords {
  /** Undefined if the server has let a stranger in. */
  challenge?: Challenge
}

/** `last` is the account's stored login to this server. */
export async function discover(remote: Remote, request: LoginRequest, last?: Login): Promise<Discovery> {
  const url = remote.url!
  const entry = settingsOf(remote.entry)
  try {
    checkEndpoint(remote, url)
    const document = await fetchResourceMetadata(remote, request.challenge?.resourceMetadataUrl)
    const listedUrl = listedUrlOf(entry) ?? document?.authorizationServer ?? url.origin
    const isAtSameUrl = last !== undefined && isSameUrl(last.listedUrl ?? last.issuer, listedUrl)
    const {callbackPort, choices} = mergeChoices(request, entry, isAtSameUrl ? last : undefined)
    const resource = chooseResource(url, choices.resource, document)

    const configured = configuredMetadata(entry, choices.issuer)
    const candidates = entry.authServerMetadataUrl ? [listedUrl] : metadataUrlsOf(listedUrl)
    const metadata = configured ?? (await fetchMetadata(remote, candidates))
    if (!metadata && entry.authServerMetadataUrl) throw new Error(`there is no metadata at ${listedUrl}`)
    // A document that the user's own entry names is believed.
    if (metadata && (choices.issuer ?? !listedUrlOf(entry))) checkIssuer(metadata, listedUrl, choices.issuer, request)

    if (!metadata && !request.challenge)
      throw new CliError('AUTH_FAILED', 'it asks for no login, and offers none', 'Use it as it is.')

    const authority = authorityOf(listedUrl, metadata)
    const dpopAlgorithms = document?.dpopAlgorithms ?? request.challenge?.dpopAlgorithms
    return {
      authority,
      callbackPort,
      choices,
      dpopAlgorithms,
      expectedIssuer: choices.issuer ?? (configured ? undefined : metadata?.issuer),
      metadata,
      previous: last && isSameAuthority(last, authority) ? last : undefined,
      resource,
      supportedScope: document?.scope,
    }
  } catch (error) {
    throw oauthFailure(error, `find out how to log in to ${url.host}`, 'Check the URL, or tell the server’s operator.')
  }
}

/** The entry may name the authorisation server itself. */
function listedUrlOf({authorizationUrl, authServerMetadataUrl, tokenUrl}: EntrySettings): string | undefined {
  return authorizationUrl && tokenUrl ? tokenUrl : authServerMetadataUrl
}

function configuredMetadata({authorizationUrl, tokenUrl}: EntrySettings, issuer?: string): Metadata | undefined {
  if (!authorizationUrl || !tokenUrl) return undefined
  return {
    authorization_endpoint: authorizationUrl,
    issuer: issuer ?? new URL(tokenUrl).origin,
    response_types_supported: ['code'],
    token_endpoint: tokenUrl,
  }
}

function checkIssuer({issuer}: Metadata, listedUrl: string, chosen: string | undefined, words: LoginWords): void {
  if (chosen === undefined ? isSameUrl(issuer, listedUrl) : issuer === chosen) return
  throw new CliError(
    'AUTH_FAILED',
    `the authorisation server’s metadata names the issuer ${issuer}, not ${chosen ?? listedUrl}`,
    `If that is the provider’s own issuer, run: ${loginAgainWith(words, {issuer})}`,
  )
}

function chooseResource(url: URL, chosen?: string | false, document?: ResourceMetadata): string | undefined {
  // A document about another server would get this one a token for that one, which only the user may ask for.
  if (document && document.resource !== chosen && !isAbout(document, url))
    throw new Error(`its metadata is about ${document.resource}, which does not match ${url.origin}${url.pathname}`)
  // The query is left out, since it may hold a key.
  const own = url.origin + (url.pathname === '/' ? '' : url.pathname)
  return chosen === false ? undefined : (chosen ?? document?.resource ?? own)
}

function isAbout({resource}: ResourceMetadata, url: URL): boolean {
  const configuredResource = resource.replace(/\/$/, '')
  return URL.canParse(configuredResource) && checkResourceAllowed({configuredResource, requestedResource: url})
}

function authorityOf(listedUrl: string, metadata?: Metadata): Authority {
  const issuer = metadata?.issuer ?? listedUrl
  return {
    issuer,
    listedUrl: isSameUrl(issuer, listedUrl) ? undefined : listedUrl,
    tokenEndpoint: new URL(metadata?.token_endpoint ?? '/token', listedUrl).href,
    revocationEndpoint: metadata?.revocation_endpoint,
    authMethods: metadata?.token_endpoint_auth_methods_supported,
    signingAlgorithms: metadata?.token_endpoint_auth_signing_alg_values_supported,
  }
}
