// A whole login, from discovery to stored tokens.
import {OAuthError} from '@modelcontextprotocol/client'

import {type CliError, findCliError, messageOf} from '../errors.js'
import type {Remote} from '../http/remote.js'
import {asObject} from '../json/values.js'
import type {ServerEntry} from '../plugin-api.js'
import type {Context} from '../terminal/context.js'
import {authorize, type Flow, type Trip} from './authorization-code.js'
import type {BrowserOptions} from './browser-authorization.js'
import {Callback, DEFAULT_REDIRECT_URI} from './callback.js'
import {clientCredentialsOf} from './client-credentials.js'
import {logInClient} from './client-grants.js'
import {loginsOf} from './current-login.js'
import {discover, type Discovery, type LoginRequest} from './discovery.js'
import {loginAgainWith, withLoginLine} from './login-line.js'
import {oauthFailure} from './oauth-fetch.js'
import {givenClient, register, reuseRegistration} from './registration.js'
import {chooseScope, OFFLINE_ACCESS, wordsOf} from './scope.js'
import {checkSecretBinding} from './secret-binding.js'
import {settingsOf} from './settings.js'
import {type Client, isPersonal, type Login, secretsOf} from './store.js'
import {replaceLogin} from './store-update.js'

export interface LoginOptions extends BrowserOptions, LoginRequest {
  /** The server's entry with each `${cmd:…}` in place of its output. */
  identity?: ServerEntry
}

export function logIn(context: Context, remote: Remote, given: LoginOptions): Promise<Login> {
  const options = {...given, serverWords: given.serverWords ?? ['-s', remote.url!.href]}
  return runLogin(context, remote, options).catch((error: unknown): never => {
    const own = findCliError(error)
    throw own ? withLoginLine(own, options) : error
  })
}

async function runLogin(
  context: Context,
  remote: Remote,
  options: LoginOptions & {serverWords: string[]},
): Promise<Login> {
  const {env} = remote.owner
  const url = remote.url!
  const entry = settingsOf(remote.entry)
  remote.owner.hide(entry.clientSecret)
  const credentials = (options.clientId ?? options.clientMetadataUrl) === undefined && clientCredentialsOf(env)
  if (credentials) return logInClient(remote, credentials, options, true)

  // Read first, so that nobody goes through a login that cannot be saved.
  const last = loginsOf(env, url).find(isPersonal)
  if (last) remote.owner.hide(...secretsOf(last))
  const discovery = await discover(remote, options, last)
  const {authority, callbackPort = 0, choices} = discovery
  const named = givenClient(env, discovery, options, entry)
  const usesEntrySecret = named?.secret !== undefined && named.id === entry.clientId
  const secretUse = usesEntrySecret ? {...authority, clientId: named.id, serverWords: options.serverWords} : undefined
  if (secretUse) checkSecretBinding(remote, secretUse)

  const reused = named ? undefined : await reuseRegistration(remote, discovery, options.challenge)
  const callback =
    reused?.callback ?? (await Callback.listen(choices.redirectUri ?? DEFAULT_REDIRECT_URI, callbackPort))
  const flow = {browser: options, callback, context, discovery, isClientGiven: named !== undefined, remote, secretUse}
  // A secret that the user keeps in a vault stays out of the token file.
  const isFromCommand =
    usesEntrySecret && asObject((options.identity ?? remote.entry).oauth).clientSecret !== named.secret
  const save = (login: Login): Promise<Login> =>
    replaceLogin(remote, login, () =>
      isFromCommand ? {...login, client: {id: named.id, isSecretInEntry: true}} : login,
    )
  try {
    context.signal.throwIfAborted()
    const first = await firstLogin(flow, options, named ?? reused?.client)
    await save(first)
    const login = await ensureRefreshToken(flow, first)
    if (login !== first) await save(login)
    await callback.close(`Logged in to ${url.host}`, 'You can close this tab and go back to the terminal.')
    return login
  } catch (thrown) {
    const error = explain(thrown, discovery, options)
    await callback.close('The login failed', `${context.stderr.secrets.mask(messageOf(error))} See the terminal.`)
    throw error
  }
}

/** If the provider refuses something that was only remembered, it is asked once more without that. */
async function firstLogin(flow: Flow, request: LoginRequest, known?: Client): Promise<Login> {
  const {callback, discovery, isClientGiven, remote} = flow
  const entryScope = settingsOf(remote.entry).scope
  const scope = chooseScope(discovery, request, entryScope)
  const client = known ?? (await register(remote, discovery, callback.url, scope.scope))
  const trip: Trip = {...scope, client, consent: discovery.previous?.consent}
  try {
    return await authorize(flow, trip)
  } catch (error) {
    const code = error instanceof OAuthError ? error.code : undefined
    if (code === 'consent_required' && trip.consent === 'needed') return authorize(flow, {...trip, consent: undefined})
    const fresh = chooseScope(discovery, request, entryScope, true)
    // Some providers hold a client to the scope that it was registered with.
    const isReused = known !== undefined && !isClientGiven
    if (code !== 'invalid_scope' || (fresh.scope === scope.scope && !isReused)) throw error
    const next = isClientGiven ? client : await register(remote, discovery, callback.url, fresh.scope)
    return authorize(flow, {...trip, isScopeGiven: undefined, scope: undefined, ...fresh, client: next})
  }
}

/** A strict OpenID provider honours `offline_access` only with a consent page, which other tenants forbid. */
async function ensureRefreshToken(flow: Flow, login: Login): Promise<Login> {
  const {client, consent, isScopeGiven, refreshToken, scope, serverScope} = login
  const isPromptGiven = login.choices?.parameters?.prompt !== undefined
  if (refreshToken || consent || isPromptGiven || !wordsOf(scope).includes(OFFLINE_ACCESS)) return login
  const {signal, stderr} = flow.context
  stderr.line('The provider gave no refresh token, so it is asked once more, with its consent page.')
  try {
    const second = await authorize(flow, {client, consent: 'needed', isScopeGiven, scope, serverScope})
    return second.refreshToken ? second : {...second, consent: 'useless'}
  } catch (error) {
    signal.throwIfAborted()
    const advice = error instanceof OAuthError ? '' : ' To ask at once, log in with --auth-param prompt=consent.'
    stderr.warn(
      `${oauthFailure(error, 'get a refresh token', '').message} The login lasts as long as its token.${advice}`,
    )
    return error instanceof OAuthError ? {...login, consent: 'useless'} : login
  }
}

function explain(error: unknown, {authority, resource}: Discovery, request: LoginRequest): CliError {
  const {code = '', message = ''} = error instanceof OAuthError ? error : {}
  let hint = 'Start the login again, or tell the server’s operator.'
  if (resource && (code === 'invalid_target' || /\bresource\b(?! owner)/i.test(message)))
    hint = `The provider may want another --resource than ${resource}. To send none, run: ${loginAgainWith(request, {resource: false})}`
  else if (code === 'invalid_scope')
    hint = 'Name the scopes that the provider knows with: mcpcli auth login --scope SCOPES'
  return findCliError(error) ?? oauthFailure(error, `log in at ${authority.issuer}`, hint)
}
