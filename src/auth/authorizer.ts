// The part of OAuth that needs no person: attaches the token, renews it, and says when only a login will do.
import {toCliError} from '../errors.js'
import type {Authorize, Remote} from '../http/remote.js'
import type {HttpRequest} from '../http/request.js'
import {type Challenge, credentialRefused, loginRequired, readChallenge} from './challenge.js'
import {currentLogin, identityOf} from './current-login.js'
import {type ClientCredentials, clientCredentialsOf} from './client-credentials.js'
import {isExpired, isPersonal, type Login, secretsOf} from './store.js'

const MAX_SENDS = 4

export class Authorizer {
  #lastUsed?: string
  readonly #machine?: ClientCredentials

  constructor(
    private readonly remote: Remote,
    private readonly isAnonymous: boolean,
  ) {
    this.#machine = isAnonymous ? undefined : clientCredentialsOf(remote.owner.env)
  }

  /** Identifies the login that the next request would use. Undefined for none. */
  loginIdentity(): string | undefined {
    const {hasAuthorization, owner, url} = this.remote
    return this.isAnonymous || hasAuthorization ? undefined : identityOf(currentLogin(owner.env, url!))
  }

  hasLoginChanged(): boolean {
    const lastUsed = this.#lastUsed
    return this.#currentLogin()?.loggedInAt !== lastUsed
  }

  /** `refusal` is the answer that the request has had already, without a token. */
  async send(request: HttpRequest, refusal?: Response): Promise<Response> {
    const {remote} = this
    if (remote.hasAuthorization || 'authorization' in request.headers) {
      const response = refusal ?? (await remote.send(request))
      if (response.status === 401 && remote.isHome(response.url) && !isAside(request))
        throw await credentialRefused(response)
      return response
    }

    // A stream is resumed for a request that has run, which no login may send again.
    const unsent = (error: unknown): never => {
      throw toCliError(error).with({unsent: !isResuming(request)})
    }
    let login = refusal ? undefined : await this.#liveLogin(request).catch(unsent)
    let response = refusal ?? (await remote.send(request, login && bearerOf(login)))
    let hasRenewed = false
    for (let sends = 1; ; sends++) {
      const challenge = remote.isHome(response.url) ? readChallenge(response) : undefined
      if (!challenge || (isAside(request) && !isResuming(request))) return response
      const failure = await loginRequired(response, challenge, login)

      let next = this.#currentLogin()
      if (next?.accessToken === login?.accessToken && !hasRenewed) {
        hasRenewed = true
        next = await this.#renew(login, challenge).catch(unsent)
      }
      if (!next || next.accessToken === login?.accessToken || sends === MAX_SENDS) return unsent(failure)
      login = next
      response = await remote.send(request, bearerOf(login))
    }
  }

  /** Read anew for each request, since any process may have changed it. */
  #currentLogin(): Login | undefined {
    const {hasAuthorization, owner, url} = this.remote
    if (this.isAnonymous || hasAuthorization) return undefined
    return this.#use(currentLogin(owner.env, url!))
  }

  async #liveLogin(request: HttpRequest): Promise<Login | undefined> {
    const login = this.#currentLogin()
    if (!login || !(isExpired(login) || this.#hasOtherScope(login))) return login
    const renewal = this.#renew(login)
    return (await (isAside(request) ? renewal.catch(() => login) : renewal)) ?? login
  }

  #hasOtherScope(login: Login): boolean {
    return !isPersonal(login) && this.#machine?.scope !== undefined && this.#machine.scope !== login.scope
  }

  /** Undefined when there is no silent way to a better token. */
  async #renew(login?: Login, challenge?: Challenge): Promise<Login | undefined> {
    const machine = this.#machine
    const load = (): Promise<typeof import('./renewal.js')> => import('./renewal.js')
    if (login && isPersonal(login))
      return login.refreshToken && !challenge?.needsScope
        ? this.#use(await (await load()).refresh(this.remote, login))
        : undefined
    if (challenge?.needsScope && machine?.scope && login) return undefined
    if (login && machine) return this.#use(await (await load()).renewMachine(this.remote, machine, login, challenge))
    if (!login && machine?.issuer) return this.#use(await (await load()).startMachine(this.remote, machine, challenge))
    return undefined
  }

  #use(login?: Login): Login | undefined {
    this.#lastUsed = login?.loggedInAt
    if (login) this.remote.owner.hide(...secretsOf(login))
    return login
  }
}

function bearerOf({accessToken}: Login): Authorize {
  return () => ({authorization: `Bearer ${accessToken}`})
}

/** Streamable HTTP's streams and its closing DELETE. The GET that opens HTTP+SSE names no revision yet. */
function isAside({headers, method}: HttpRequest): boolean {
  return method === 'DELETE' || (method === 'GET' && 'mcp-protocol-version' in headers)
}

function isResuming({headers}: HttpRequest): boolean {
  return 'last-event-id' in headers
}
