// The one fetch that every HTTP transport shares. OAuth is loaded only once there is a token, or a call for one.
import type {Authorizer} from '../auth/authorizer.js'
import {tokenFile} from '../auth/location.js'
import {isFile} from '../files/stats.js'
import {readRequest, type Remote} from './remote.js'

export class SharedFetch {
  #authorizer?: Promise<Authorizer>

  constructor(
    private readonly remote: Remote,
    /** Sends no token, to learn what the server asks of a stranger. */
    private readonly isAnonymous = false,
  ) {}

  readonly fetch: typeof fetch = async (input, init) => {
    const request = await readRequest(input, init)
    if (!this.remote.isHome(request.url)) return this.remote.send(request)
    if (this.#hasTokens) return (await this.#load()).send(request)
    const response = await this.remote.send(request)
    return response.status === 401 || response.status === 403 ? (await this.#load()).send(request, response) : response
  }

  /** Whether someone has logged in or out since the last request. */
  async hasLoginChanged(): Promise<boolean> {
    return (this.#authorizer !== undefined || this.#hasTokens) && (await this.#load()).hasLoginChanged()
  }

  get #hasTokens(): boolean {
    const {owner, url} = this.remote
    return url !== undefined && isFile(tokenFile(owner.env, url))
  }

  #load(): Promise<Authorizer> {
    return (this.#authorizer ??= import('../auth/authorizer.js').then(
      ({Authorizer}) => new Authorizer(this.remote, this.isAnonymous),
    ))
  }
}
