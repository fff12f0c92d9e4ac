// Chooses the client that a person logs in through: one that the user names, the last registered one, or a new one.
import {registerClient} from '@modelcontextprotocol/client'

import type {Environment} from '../environment.js'
import {CliError, hasCode} from '../errors.js'
import type {Remote} from '../http/remote.js'
import {VERSION} from '../package.js'
import {Callback, DEFAULT_REDIRECT_URI} from './callback.js'
import type {Challenge} from './challenge.js'
import {checkIssuer} from './client-credentials.js'
import type {Discovery} from './discovery.js'
import {oauthFailure, oauthFetch} from './oauth-fetch.js'
import {refresh} from './refresh.js'
import {type EntrySettings, portOf, type Settings, withPort} from './settings.js'
import type {Client, Login} from './store.js'

const GIVE_CLIENT = 'Register a client with the provider, and name it with: mcpcli auth login --client-id ID'
/** Best first. Providers disagree on whether `client_id` belongs in the body beside Basic. */
const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic']

/** The client that the user names, or named for the last login at this issuer. */
export function givenClient(
  env: Environment,
  {authority, metadata, previous}: Discovery,
  flags: Settings,
  entry: EntrySettings,
): Client | undefined {
  const {clientId, clientMetadataUrl} = (flags.clientId ?? flags.clientMetadataUrl) === undefined ? entry : flags
  const remembered = previous?.isClientGiven && !previous.client.isSecretInEntry ? previous.client : undefined
  if (clientId === undefined) {
    if (clientMetadataUrl === undefined) return remembered
    return metadata?.client_id_metadata_document_supported ? {id: clientMetadataUrl} : undefined
  }
  if (clientId === entry.clientId && entry.clientSecret) return {id: clientId, secret: entry.clientSecret}
  // With another MCPCLI_CLIENT_ID, the secret is that client's.
  const secret = (env.MCPCLI_CLIENT_ID || clientId) === clientId ? env.MCPCLI_CLIENT_SECRET : undefined
  if (!secret) return remembered?.id === clientId ? remembered : {id: clientId}
  checkIssuer(env.MCPCLI_CLIENT_ISSUER || undefined, authority)
  return {id: clientId, secret}
}

/**
 * Providers cap registrations, so the last one serves again, with a listener on its port. It must be known to live: a
 * provider that has forgotten a client says so only to the browser, and the login would hang.
 */
export async function reuseRegistration(
  remote: Remote,
  {callbackPort, choices, previous}: Discovery,
  challenge?: Challenge,
): Promise<{callback: Callback; client: Client} | undefined> {
  const port = callbackPort || portOf(previous?.client.redirectUri)
  const redirectUri = choices.redirectUri ?? DEFAULT_REDIRECT_URI
  if (!port || previous?.client.redirectUri !== withPort(redirectUri, port)) return undefined
  if (!challenge?.needsScope && !(await canRefresh(remote, previous))) return undefined
  const callback = await Callback.listen(redirectUri, port).catch(() => undefined)
  return callback && {callback, client: previous.client}
}

async function canRefresh(remote: Remote, previous: Login): Promise<boolean> {
  try {
    const login = await refresh(remote, previous)
    return login?.client.id === previous.client.id && login.accessToken !== previous.accessToken
  } catch (error) {
    if (hasCode(error, 'AUTH_FAILED')) return false
    throw error
  }
}

export async function register(
  remote: Remote,
  {authority, metadata}: Discovery,
  redirectUri: string,
  scope?: string,
): Promise<Client> {
  if (metadata && !metadata.registration_endpoint)
    throw new CliError('AUTH_FAILED', `${authority.issuer} does not let a client register itself.`, GIVE_CLIENT)
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none']
  const asked = AUTH_METHODS.find((method) => methods.includes(method))
  const refreshes = metadata?.grant_types_supported?.includes('refresh_token') ?? true
  try {
    const registered = await registerClient(authority.issuer, {
      clientMetadata: {
        application_type: 'native',
        client_name: 'mcpcli',
        grant_types: ['authorization_code', ...(refreshes ? ['refresh_token'] : [])],
        redirect_uris: [redirectUri],
        response_types: ['code'],
        software_version: VERSION,
        token_endpoint_auth_method: asked,
      },
      fetchFn: oauthFetch(remote, {redirect_uris: [redirectUri]}),
      metadata,
      scope,
    })
    const {client_id: id, client_secret: secret, token_endpoint_auth_method: authMethod} = registered
    remote.owner.hide(secret)
    return {authMethod: authMethod ?? (asked === 'none' ? undefined : asked), id, redirectUri, secret}
  } catch (error) {
    if (metadata) throw oauthFailure(error, `register with ${authority.issuer}`, GIVE_CLIENT)
    const hint = 'If it takes an API key, pass that with -H "Authorization: Bearer KEY".'
    throw oauthFailure(error, `register with ${remote.url!.host}, which publishes no OAuth metadata`, hint)
  }
}
