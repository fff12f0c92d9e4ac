// The one fetch that every HTTP transport shares. OAuth is loaded only once there is a token, or a call for one.
import type {FetchInit, FetchResponse} from '../plugin-api.js'
import {readRequest, type Remote} from './remote.js'
import type {HttpRequest} from './request.js'
import type {NodeResponse} from './response.js'

/** Attaches and renews a login's token. */
export interface RequestAuthorizer {
  hasLoginChanged(): boolean
  loginIdentity(): string | undefined
  /** `refusal` is the answer that the request has had already, without a token. */
  send(request: HttpRequest, refusal?: NodeResponse): Promise<Response>
}

export interface Credentials {
  hasTokens(): boolean
  loadAuthorizer(): Promise<RequestAuthorizer>
  /** Runs the entry's `headersHelper` again. */
  refreshHeaders?(): Promise<Record<string, string>>
}

export class SharedFetch {
  #authorizer?: Promise<RequestAuthorizer>
  /** The latest run of the helper, which the requests that were refused together share. */
  #refreshed?: Promise<void>

  constructor(
    readonly remote: Remote,
    private readonly credentials: Credentials,
  ) {}

  async fetch(input: Request | string | URL, init?: FetchInit): Promise<FetchResponse> {
    const request = await readRequest(input, init)
    if (!this.remote.isHome(request.url)) return this.remote.send(request)
    if (this.credentials.hasTokens() && !this.remote.hasAuthorization) return this.#authorize(request)
    const response = await this.#sendWithHeaders(request)
    return response.status === 401 || response.status === 403 ? this.#authorize(request, response) : response
  }

  /** Whether someone has logged in or out since the last request. */
  async hasLoginChanged(): Promise<boolean> {
    return (this.#authorizer !== undefined || this.credentials.hasTokens()) && (await this.#load()).hasLoginChanged()
  }

  /** Tells one login from another, and holds no secret. Undefined for none. */
  async loginIdentity(): Promise<string | undefined> {
    return this.credentials.hasTokens() ? (await this.#load()).loginIdentity() : undefined
  }

  async #authorize(request: HttpRequest, refusal?: NodeResponse): Promise<FetchResponse> {
    return (await (await this.#load()).send(request, refusal)) as NodeResponse
  }

  #load(): Promise<RequestAuthorizer> {
    return (this.#authorizer ??= this.credentials.loadAuthorizer())
  }

  async #sendWithHeaders(request: HttpRequest): Promise<NodeResponse> {
    const {credentials, remote} = this
    const before = this.#refreshed
    const response = await remote.send(request)
    // A tool's own handler may answer 403, and must not run twice.
    const isRefused = response.status === 401 || (response.status === 403 && request.isRepeatable)
    if (!isRefused || !credentials.refreshHeaders || !remote.isHome(response.url)) return response
    await response.text()
    if (this.#refreshed === before)
      this.#refreshed = credentials.refreshHeaders().then((headers) => {
        remote.owner.hide(...Object.values(headers).flatMap((value) => [value, value.replace(/^\S+ +/, '')]))
        remote.replaceHeaders(headers)
      })
    await this.#refreshed
    return remote.send(request)
  }
}
