// Chooses the client that a person logs in through: one that the user names, a metadata document, or a new one.
import {registerClient} from '@modelcontextprotocol/client'

import {CliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import {VERSION} from '../package.js'
import type {Discovery} from './discovery.js'
import {oauthFailure, oauthFetch} from './oauth-fetch.js'
import {checkIssuer} from './renewal.js'
import type {Settings} from './settings.js'
import type {Client, Login} from './store.js'

const GIVE_CLIENT = 'Register a client with the provider, and name it with mcpcli auth login --client-id ID.'

/** The client that the user names, or named for the last login at this issuer. */
export function givenClient(
  {owner: {env}}: Remote,
  {authority, metadata}: Discovery,
  {clientId, clientMetadataUrl, clientSecret}: Settings,
  previous?: Login,
): Client | undefined {
  const remembered = previous?.isClientGiven ? previous.client : undefined
  if (clientId === undefined) {
    if (clientMetadataUrl === undefined) return remembered
    return metadata?.client_id_metadata_document_supported ? {id: clientMetadataUrl} : undefined
  }
  if (clientSecret) return {id: clientId, secret: clientSecret}
  // With another MCPCLI_CLIENT_ID, the secret is that client's.
  const secret = (env.MCPCLI_CLIENT_ID || clientId) === clientId ? env.MCPCLI_CLIENT_SECRET : undefined
  if (!secret) return remembered?.id === clientId ? remembered : {id: clientId}
  checkIssuer(env.MCPCLI_CLIENT_ISSUER || undefined, authority.issuer)
  return {id: clientId, secret}
}

/** Done for each login: a server that has forgotten a client says so only to the browser, and the login would hang. */
export async function register(
  remote: Remote,
  {authority, metadata}: Discovery,
  redirectUrl: string,
  scope?: string,
): Promise<Client> {
  if (metadata && !metadata.registration_endpoint)
    throw new CliError('AUTH_FAILED', `${authority.issuer} does not let a client register itself.`, GIVE_CLIENT)
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none']
  const refreshes = metadata?.grant_types_supported?.includes('refresh_token') ?? true
  try {
    const registered = await registerClient(authority.issuer, {
      clientMetadata: {
        application_type: 'native',
        client_name: 'mcpcli',
        grant_types: ['authorization_code', ...(refreshes ? ['refresh_token'] : [])],
        redirect_uris: [redirectUrl],
        response_types: ['code'],
        software_version: VERSION,
        token_endpoint_auth_method: ['none', 'client_secret_basic', 'client_secret_post'].find((method) =>
          methods.includes(method),
        ),
      },
      fetchFn: oauthFetch(remote),
      metadata,
      scope,
    })
    const {client_id: id, client_secret: secret, token_endpoint_auth_method: authMethod} = registered
    remote.owner.hide(secret)
    return {authMethod, id, secret}
  } catch (error) {
    if (metadata) throw oauthFailure(error, `register with ${authority.issuer}`, GIVE_CLIENT)
    const hint = 'If it takes an API key, pass that with -H "Authorization: Bearer KEY".'
    throw oauthFailure(error, `register with ${remote.url!.host}, which publishes no OAuth metadata`, hint)
  }
}
