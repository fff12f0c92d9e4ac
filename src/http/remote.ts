// A remote server as HTTP sees it: follows redirects, and sends its credentials to its own origin only.
import {CliError} from '../errors.js'
import type {ServerEntry} from '../plugin-api.js'
import {MAX_REDIRECTS} from '../limits.js'
import {VERSION} from '../package.js'
import type {Environment} from '../environment.js'
import {basicCredentials} from '../text/secrets.js'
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
  /** Ends every socket. */
  signal: AbortSignal
  /** Told of each request of a login. */
  trace?(line: string): void
}

export type Authorize = (request: HttpRequest) => Promise<Record<string, string>> | Record<string, string>

const CREDENTIAL_HEADERS = ['authorization', 'cookie', 'proxy-authorization']

export class Remote {
  /** Without user or fragment. A plugin's server may have none. */
  readonly url?: URL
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
    return isHome(new URL(url), this.url)
  }

  /** `authorize` gives the headers of a login. It is asked for each request to the server's own origin. */
  async send(first: HttpRequest, authorize?: Authorize): Promise<NodeResponse> {
    for (let [request, hops] = [first, 0]; ; hops++) {
      const headers = this.isHome(request.url)
        ? mergeHeaders(request.headers, {...this.#headers, ...(await authorize?.(request))})
        : request.headers
      const response = new NodeResponse(await this.#sockets.send({...request, headers}), request.url.href, hops > 0)
      const location = response.headers.get('location')
      if (!location || response.status < 300 || response.status > 308 || !request.followsRedirects) return response
      await response.text()
      request = follow(request, response.status, location, hops)
    }
  }
}

function headersOf(entry: ServerEntry, url?: URL): Record<string, string> {
  const given = Object.entries(entry.headers ?? {}).map(([name, value]): [string, string] => [
    name.toLowerCase(),
    value,
  ])
  const basic = url && (url.username || url.password) ? {authorization: `Basic ${basicCredentials(url)}`} : undefined
  return {...basic, ...Object.fromEntries(given)}
}

/** Headers are often pasted from a curl line. What they say of a body is not true of ours, such as a login's form. */
function mergeHeaders(own: HttpRequest['headers'], given: HttpRequest['headers']): HttpRequest['headers'] {
  const {accept, 'content-length': _length, 'content-type': type, ...others} = given
  const accepts = new Set([accept, own.accept].flatMap((list) => list?.split(/\s*,\s*/) ?? []))
  return {...(type && {'content-type': type}), ...own, ...others, ...(accept && {accept: [...accepts].join(', ')})}
}

/** The same origin, or its upgrade to https on the default ports. */
function isHome(url: URL, home?: URL): boolean {
  return (
    url.origin === home?.origin || (url.protocol === 'https:' && !url.port && home?.origin === `http://${url.host}`)
  )
}

export async function readRequest(input: Request | string | URL, init: RequestInit = {}): Promise<HttpRequest> {
  const isPlain =
    (typeof input === 'string' || input instanceof URL) && (init.body == null || typeof init.body === 'string')
  const standard = isPlain
    ? undefined
    : new Request(input, {...init, headers: init.headers && [...new Headers(init.headers)]})
  const url = new URL(standard?.url ?? (input as URL).toString())
  url.username = url.password = ''
  return {
    body: standard?.body
      ? new Uint8Array(await standard.arrayBuffer())
      : ((init.body ?? undefined) as string | undefined),
    followsRedirects: init.redirect !== 'manual',
    headers: {
      'user-agent': `mcpcli/${VERSION}`,
      ...Object.fromEntries(new Headers(standard ? [...standard.headers] : init.headers)),
    },
    method: standard?.method ?? init.method ?? 'GET',
    signal: standard?.signal ?? init.signal ?? undefined,
    url,
  }
}

function follow(request: HttpRequest, status: number, location: string, hops: number): HttpRequest {
  const refuse = (why: string): never => {
    const message = `The server answered HTTP ${status}, a redirect to ${location.split('?')[0]}, ${why}.`
    throw new CliError('HTTP_STATUS', message, 'If that is the server that you mean, give its URL.', {
      httpStatus: status,
    })
  }
  if (!URL.canParse(location, request.url.href)) refuse('which is no URL')
  const url = new URL(location, request.url)
  url.username = url.password = ''
  if (hops >= MAX_REDIRECTS) refuse(`past the limit of ${MAX_REDIRECTS} redirects`)
  if (url.protocol !== 'https:' && url.protocol !== request.url.protocol)
    refuse('which is not followed because it is less safe')
  // These two may come after the server has acted on the request.
  if ((status === 302 || status === 303) && request.method !== 'GET')
    refuse(`which a ${request.method} does not follow`)

  const kept = Object.entries(request.headers).filter(
    ([name]) => isHome(url, request.url) || !CREDENTIAL_HEADERS.includes(name),
  )
  return {...request, headers: Object.fromEntries(kept), url}
}
