// The part of OAuth that needs no person: attaches the token, renews it, and says when only a login will do.
import type {DpopSession} from '@modelcontextprotocol/client'
import type {JWK} from 'jose'

import {toCliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import type {HttpRequest} from '../http/request.js'
import {type Challenge, credentialRefused, detailsOf, loginRequired, readChallenge} from './challenge.js'
import {type ClientCredentials, clientCredentialsOf} from './client-credentials.js'
import {currentLogin, identityOf} from './current-login.js'
import {withLoginLine} from './login-line.js'
import {isExpired, isPersonal, type Login, secretsOf} from './store.js'

const MAX_SENDS = 4

export class Authorizer {
  /** Holds the server's nonce. */
  #dpop?: {key: JWK; session: Promise<DpopSession>}
  #lastUsed?: string
  readonly #credentials?: ClientCredentials

  constructor(
    private readonly remote: Remote,
    private readonly isAnonymous: boolean,
  ) {
    this.#credentials = isAnonymous ? undefined : clientCredentialsOf(remote.owner.env)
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
      throw withLoginLine(toCliError(error), {serverWords: ['-s', remote.url!.href]}).with({
        unsent: !isResuming(request),
      })
    }
    let login = refusal ? undefined : this.#currentLogin()
    let mayRenew = true
    if (login && this.#needsRenewal(login)) {
      const renewed = await this.#renew(login).catch((error: unknown) => (isAside(request) ? undefined : unsent(error)))
      mayRenew = renewed?.accessToken !== login.accessToken
      login = renewed ?? login
    }
    let response = refusal ?? (await this.#sendAs(request, login))
    for (let sends = 1; ; sends++) {
      const challenge = remote.isHome(response.url) ? readChallenge(response) : undefined
      if (!challenge || (isAside(request) && !isResuming(request))) return response
      const details = await detailsOf(response)

      let next = this.#currentLogin()
      if (next?.accessToken === login?.accessToken && mayRenew) {
        mayRenew = false
        next = await this.#renew(login, challenge).catch(unsent)
      }
      if (!next || next.accessToken === login?.accessToken || sends === MAX_SENDS)
        return unsent(loginRequired(response.status, challenge, next ?? login).with({details}))
      login = next
      response = await this.#sendAs(request, login)
    }
  }

  /** Read anew for each request, since any process may have changed it. */
  #currentLogin(): Login | undefined {
    const {hasAuthorization, owner, url} = this.remote
    if (this.isAnonymous || hasAuthorization) return undefined
    return this.#use(currentLogin(owner.env, url!))
  }

  #needsRenewal(login: Login): boolean {
    const scope = isPersonal(login) ? undefined : this.#credentials?.scope
    return isExpired(login) || (scope !== undefined && scope !== login.scope)
  }

  /** Undefined when there is no silent way to a better token. */
  async #renew(login?: Login, challenge?: Challenge): Promise<Login | undefined> {
    const [remote, credentials] = [this.remote, this.#credentials]
    if (login && isPersonal(login)) {
      if (!login.refreshToken || challenge?.needsScope) return undefined
      const {refresh} = await import('./refresh.js')
      return this.#use(await refresh(remote, login, challenge !== undefined))
    }
    if (!credentials || (login ? challenge?.needsScope && credentials.scope : !credentials.issuer)) return undefined
    const {logInClient, renewClient} = await import('./client-grants.js')
    const request = {challenge, serverWords: ['-s', remote.url!.href]}
    return this.#use(
      await (login ? renewClient(remote, credentials, login, request) : logInClient(remote, credentials, request)),
    )
  }

  async #sendAs(request: HttpRequest, login?: Login): Promise<Response> {
    if (!login) return this.remote.send(request)
    const {accessToken, dpopKey, tokenType} = login
    if (!tokenType || !dpopKey) return this.remote.send(request, () => ({authorization: `Bearer ${accessToken}`}))
    const {openDpopSession, sendWithProof} = await import('./dpop.js')
    if (!this.#dpop || this.#dpop.key.d !== dpopKey.d) this.#dpop = {key: dpopKey, session: openDpopSession(dpopKey)}
    return sendWithProof(this.remote, request, await this.#dpop.session, accessToken)
  }

  #use(login?: Login): Login | undefined {
    this.#lastUsed = login?.loggedInAt
    if (login) this.remote.owner.hide(...secretsOf(login))
    return login
  }
}

/** Streamable HTTP's streams and its closing DELETE. The GET that opens HTTP+SSE names no revision yet. */
function isAside({headers, method}: HttpRequest): boolean {
  return method === 'DELETE' || (method === 'GET' && 'mcp-protocol-version' in headers)
}

function isResuming({headers}: HttpRequest): boolean {
  return 'last-event-id' in headers
}
