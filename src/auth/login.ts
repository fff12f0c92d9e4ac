// A whole login, from discovery to stored tokens.
import {
  computeScopeUnion,
  OAuthError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'

import {CliError, messageOf} from '../errors.js'
import type {Remote} from '../http/remote.js'
import type {Context} from '../terminal/context.js'
import {Callback} from './callback.js'
import type {Challenge} from './challenge.js'
import {discover, type Discovery} from './discovery.js'
import {tokenFile} from './location.js'
import {clientCredentialsOf} from './client-credentials.js'
import {checkEndpoint, oauthFailure} from './oauth-fetch.js'
import {givenClient, register} from './registration.js'
import {logInMachine} from './renewal.js'
import {type Settings, settingsOf} from './settings.js'
import {isPersonal, type Login, readLogins, secretsOf} from './store.js'
import {replaceLogin} from './store-update.js'
import {requestTokens} from './token-request.js'
import {authorizeInBrowser, type BrowserOptions} from './browser-authorization.js'

export interface LoginOptions extends Settings, BrowserOptions {
  /** Undefined if the server has let a stranger in. */
  challenge?: Challenge
}

/** `given` comes before the settings in the server's entry, and those before what the last login had. */
export async function logIn(context: Context, remote: Remote, given: LoginOptions): Promise<Login> {
  const options = withSettings(given, settingsOf(remote.entry))
  remote.owner.hide(options.clientSecret)
  const {env} = remote.owner
  const url = remote.url!
  // Read first, so that nobody goes through a login that cannot be saved.
  const stored = readLogins(tokenFile(env, url))
  const discovery = await discover(remote, options.challenge)
  if (!options.challenge && !discovery.metadata)
    throw new CliError('AUTH_FAILED', `${url.host} asks for no login, and offers none.`, 'Use it as it is.')

  const machine = (given.clientId ?? given.clientMetadataUrl) === undefined ? clientCredentialsOf(env) : undefined
  if (machine)
    return logInMachine(remote, {...machine, scope: given.scope ?? machine.scope ?? options.scope}, discovery)

  const previous = stored.find(
    (login) => isPersonal(login) && login.server === url.href && login.issuer === discovery.authority.issuer,
  )
  if (previous) remote.owner.hide(...secretsOf(previous))
  const callbackPort = options.callbackPort ?? previous?.callbackPort
  const callback = await Callback.listen(callbackPort)
  try {
    const login = await authorize({callback, context, discovery, previous, remote}, {...options, callbackPort})
    await replaceLogin(remote, login, () => login)
    await callback.close(`Logged in to ${url.host}`, 'You can close this tab and go back to the terminal.')
    return login
  } catch (error) {
    await callback.close('The login failed', `${context.stderr.secrets.mask(messageOf(error))} See the terminal.`)
    throw error
  }
}

function withSettings(given: LoginOptions, settings: Settings): LoginOptions {
  const {callbackPort = settings.callbackPort, challenge, clientId, clientMetadataUrl} = given
  const namesClient = clientMetadataUrl !== undefined || (clientId !== undefined && clientId !== settings.clientId)
  const wanted = challenge?.needsScope ? challenge.scope : undefined
  const scope = given.scope ?? (settings.scope && computeScopeUnion(settings.scope, wanted))
  return {...given, ...(!namesClient && settings), callbackPort, scope}
}

interface Attempt {
  callback: Callback
  context: Context
  discovery: Discovery
  /** The last login to this server at this issuer. */
  previous?: Login
  remote: Remote
}

async function authorize(attempt: Attempt, options: LoginOptions): Promise<Login> {
  const {callback, context, discovery, previous, remote} = attempt
  const {authority, metadata, resource} = discovery
  const fail = (error: unknown): never => {
    throw oauthFailure(error, `log in at ${authority.issuer}`, 'Start the login again, or tell the server’s operator.')
  }
  const scope = chooseScope(attempt, options)
  const given = givenClient(remote, discovery, options, previous)
  const client = given ?? (await register(remote, discovery, callback.url, scope))
  const {authorizationUrl, codeVerifier} = await startAuthorization(authority.issuer, {
    clientInformation: {client_id: client.id},
    metadata,
    redirectUrl: callback.url,
    resource,
    scope,
    state: callback.state,
  }).catch(fail)
  for (const endpoint of [authorizationUrl, authority.tokenEndpoint]) checkEndpoint(remote, endpoint)

  const answer = await authorizeInBrowser(context, authorizationUrl, callback, options)
  remote.owner.hide(...answer.getAll('code'))
  try {
    const tokens = await requestTokens(remote, {...authority, resource}, client, {
      grant_type: 'authorization_code',
      code: readCode(answer, discovery),
      code_verifier: codeVerifier,
      redirect_uri: callback.url,
    })
    return {
      server: remote.url!.href,
      ...authority,
      ...tokens,
      callbackPort: options.callbackPort,
      client,
      grant: 'authorization_code',
      isClientGiven: given !== undefined,
      loggedInAt: new Date().toISOString(),
      resource,
      scope,
    }
  } catch (error) {
    return fail(error)
  }
}

function chooseScope({discovery, previous}: Attempt, options: LoginOptions): string | undefined {
  const asked = previous?.scope ? computeScopeUnion(previous.scope, options.challenge?.scope) : discovery.scope
  const scope = options.scope ?? asked
  // An OpenID provider gives a refresh token only for this scope. Alone, it would replace the default ones.
  const needsOffline = scope && discovery.metadata?.scopes_supported?.includes('offline_access')
  return computeScopeUnion(scope, needsOffline ? 'offline_access' : undefined)
}

/** The issuer is checked first: an error from anyone else is not to be believed either. */
function readCode(answer: URLSearchParams, {metadata}: Discovery): string {
  validateAuthorizationResponseIssuer({
    expectedIssuer: metadata?.issuer,
    iss: answer.get('iss') ?? undefined,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  })
  const [code, error] = [answer.get('code'), answer.get('error')]
  if (error) throw new OAuthError(error, answer.get('error_description') ?? error)
  if (!code) throw new Error('the browser came back with no code')
  return code
}
