// The one fetch that every HTTP transport shares: credentials and redirects.
import type {Target} from '../client/connection.js'
import {CliError} from '../errors.js'
import type {ServerEntry} from '../index.js'
import {MAX_REDIRECTS} from '../limits.js'
import {VERSION} from '../package.js'
import {basicCredentials} from '../terminal/secrets.js'
import {type HttpRequest, Sockets} from './request.js'
import {NodeResponse} from './response.js'

const CREDENTIAL_HEADERS = ['authorization', 'cookie', 'proxy-authorization']

export function createFetch({server}: Target, closed: AbortSignal): typeof fetch {
  const sockets = new Sockets(closed)
  const home = homeOf(server.entry)

  return async (input, init) => {
    let request = await readRequest(input, init)
    for (let hops = 0; ; hops++) {
      const headers = {...request.headers, ...(isHome(request.url, home.url) && home.headers)}
      const response = new NodeResponse(await sockets.send({...request, headers}), request.url.href, hops > 0)
      const location = response.headers.get('location')
      if (!location || response.status < 300 || response.status > 308 || init?.redirect === 'manual') return response
      await response.text()
      request = follow(request, response.status, location, hops)
    }
  }
}

/** The origin that the entry's credentials belong to, and those credentials. */
function homeOf(server: ServerEntry): {headers: Record<string, string>; url?: URL} {
  // A WebSocket server's OAuth and discovery go over HTTP on the same host.
  const href = server.url?.replace(/^ws/i, 'http') ?? ''
  const url = URL.canParse(href) ? new URL(href) : undefined
  const given = Object.entries(server.headers ?? {}).map(([name, value]): [string, string] => [
    name.toLowerCase(),
    value,
  ])
  const basic = url && (url.username || url.password) ? {authorization: `Basic ${basicCredentials(url)}`} : undefined
  return {headers: {...basic, ...Object.fromEntries(given)}, url}
}

/** The same origin, or its upgrade to https on the default ports. */
function isHome(url: URL, home?: URL): boolean {
  return (
    url.origin === home?.origin || (url.protocol === 'https:' && !url.port && home?.origin === `http://${url.host}`)
  )
}

async function readRequest(input: Request | string | URL, init: RequestInit = {}): Promise<HttpRequest> {
  const isPlain =
    (typeof input === 'string' || input instanceof URL) && (init.body == null || typeof init.body === 'string')
  const standard = isPlain
    ? undefined
    : new Request(input, {...init, headers: init.headers && [...new Headers(init.headers)]})
  const url = new URL(standard?.url ?? (input as string))
  url.username = url.password = ''
  return {
    body: standard?.body
      ? new Uint8Array(await standard.arrayBuffer())
      : ((init.body ?? undefined) as string | undefined),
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
