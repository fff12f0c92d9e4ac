// A remote server as HTTP sees it: follows redirects, and sends its credentials to its own origin only.
import type {Environment} from '../environment.js'
import {now} from '../now.js'
import {VERSION} from '../package.js'
import type {FetchInit, ServerEntry} from '../plugin-api.js'
import {basicCredentials} from '../text/secrets.js'
import type {Cookies} from './cookies.js'
import {follow, isHome} from './redirects.js'
import {type HttpRequest, Sockets} from './request.js'
import {NodeResponse} from './response.js'

/** Whoever the requests are made for: a connection, or one command. */
export interface Owner {
  /** Names proxies, client credentials and the place of tokens. */
  env: Environment
  /** Keeps these out of notices and errors. */
  hide(...secrets: Array<string | undefined>): void
  /** Asks that `signal` wait for work that is not safe to cut. */
  hold?(work: Promise<unknown>): void
  /** Told of each request, with its status and time. */
  onExchange?(line: string): void
  /** Ends every socket. */
  signal: AbortSignal
  /** Told of each request of a login. */
  trace?(line: string): void
}

export type Authorize = (request: HttpRequest) => Promise<Record<string, string>> | Record<string, string>

export class Remote {
  /** Without user or fragment. A plugin's server may have none. */
  readonly url?: URL
  #cookies?: Cookies
  readonly #headers: Record<string, string>
  readonly #sockets: Sockets

  constructor(
    readonly entry: ServerEntry,
    readonly owner: Owner,
  ) {
    // A WebSocket server's OAuth and discovery go over HTTP on the same host.
    const href = entry.url?.replace(/^ws/i, 'http') ?? ''
    const url = URL.canParse(href) ? new URL(href) : undefined
    this.#headers = headersOf(entry, url)
    this.#sockets = new Sockets(owner.env, owner.signal)
    if (url) url.username = url.password = url.hash = ''
    this.url = url
  }

  /** Whether the user gave the credential, as a header or in the URL. */
  get hasAuthorization(): boolean {
    return 'authorization' in this.#headers
  }

  isHome(url: string | URL): boolean {
    return isHome(typeof url === 'string' ? new URL(url) : url, this.url)
  }

  preconnect(url: URL, count: number): void {
    this.#sockets.preconnect(url, count)
  }

  /** Takes these in place of the entry's headers of the same names. */
  replaceHeaders(headers: Record<string, string>): void {
    Object.assign(this.#headers, inLowerCase(headers))
  }

  /** `authorize` gives the headers of a login. It is asked for each request to the server's own origin. */
  async send(first: HttpRequest, authorize?: Authorize): Promise<NodeResponse> {
    for (let [request, hops] = [first, 0]; ; hops++) {
      const {method, url} = request
      const atHome = this.isHome(url)
      const headers = atHome ? await this.#homeHeaders(request, authorize) : request.headers
      const startedAt = now()
      const response = new NodeResponse(await this.#sockets.send({...request, headers}), url.href, hops > 0)
      const ms = Math.round(now() - startedAt)
      this.owner.onExchange?.(`${method} ${url.origin}${url.pathname}: HTTP ${response.status} in ${ms} ms`)
      if (atHome && response.cookies.length > 0) {
        const {Cookies} = await import('./cookies.js')
        this.#cookies ??= new Cookies()
        this.#cookies.take(response.cookies, url)
      }

      const location = response.header('location')
      if (!location || response.status < 300 || response.status > 308 || !request.followsRedirects) return response
      await response.text()
      request = follow(request, response.status, location, hops)
    }
  }

  async #homeHeaders(request: HttpRequest, authorize?: Authorize): Promise<HttpRequest['headers']> {
    const headers = mergeHeaders(request.headers, {...this.#headers, ...(await authorize?.(request))})
    const cookie = this.#cookies?.headerFor(request.url, headers.cookie)
    return cookie ? {...headers, cookie} : headers
  }
}

function headersOf(entry: ServerEntry, url?: URL): Record<string, string> {
  const basic = url && (url.username || url.password) ? {authorization: `Basic ${basicCredentials(url)}`} : undefined
  return {...basic, ...inLowerCase(entry.headers)}
}

/** Headers are often pasted from a curl line. What they say of a body is not true of ours, such as a login's form. */
function mergeHeaders(own: HttpRequest['headers'], given: HttpRequest['headers']): HttpRequest['headers'] {
  if (!('accept' in given || 'content-length' in given || 'content-type' in given)) return Object.assign({}, own, given)
  const {accept, 'content-length': _length, 'content-type': type, ...others} = given
  const accepts = new Set([accept, own.accept].flatMap((list) => list?.split(/\s*,\s*/) ?? []))
  return {...(type && {'content-type': type}), ...own, ...others, ...(accept && {accept: [...accepts].join(', ')})}
}

export async function readRequest(input: Request | string | URL, init: FetchInit = {}): Promise<HttpRequest> {
  const isPlain =
    (typeof input === 'string' || input instanceof URL) && (init.body == null || typeof init.body === 'string')
  const standard = isPlain
    ? undefined
    : new Request(input, {...init, headers: init.headers && [...new Headers(init.headers)]})
  const url = new URL(standard?.url ?? (input as URL).toString())
  if (url.username || url.password) url.username = url.password = ''
  const method = standard?.method ?? init.method ?? 'GET'
  return {
    body: standard?.body
      ? new Uint8Array(await standard.arrayBuffer())
      : ((init.body ?? undefined) as string | undefined),
    followsRedirects: init.redirect !== 'manual',
    headers: {'user-agent': `mcpcli/${VERSION}`, ...inLowerCase(standard ? [...standard.headers] : init.headers)},
    isRepeatable: init.isRepeatable ?? ['DELETE', 'GET', 'HEAD'].includes(method),
    method,
    signal: standard?.signal ?? init.signal ?? undefined,
    staysAtOrigin: init.staysAtOrigin,
    url,
  }
}

function inLowerCase(headers: RequestInit['headers'] = {}): Record<string, string> {
  const pairs = Symbol.iterator in headers ? [...new Headers(headers)] : Object.entries(headers)
  const lower: Record<string, string> = {}
  for (const [name, value] of pairs) lower[name.toLowerCase()] = String(value)
  return lower
}
