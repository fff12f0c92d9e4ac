// Which redirects are followed, and what a request loses on its way to another origin.
import {CliError} from '../errors.js'
import {MAX_REDIRECTS} from '../limits.js'
import type {HttpRequest} from './request.js'

const FOR_ONE_ORIGIN = /^(?:(?:proxy-)?authorization|cookie|dpop|last-event-id|mcp-session-id|mcp-param-.*)$/

/** The same origin, or its upgrade to https on the default ports. */
export function isHome(url: URL, home?: URL): boolean {
  return (
    url.origin === home?.origin || (url.protocol === 'https:' && !url.port && home?.origin === `http://${url.host}`)
  )
}

/** The request to send next. Throws for a redirect that is not followed. */
export function follow(request: HttpRequest, status: number, location: string, hops: number): HttpRequest {
  const from = request.url
  const url = URL.canParse(location, from.href) ? new URL(location, from) : undefined
  const refuse = (why: string, hint = 'If that is the server that you mean, give its URL.'): never => {
    const to = url ? shown(url) : location.split('?')[0]
    const message = `${shown(from)} answered HTTP ${status}, a redirect to ${to}, ${why}.`
    throw new CliError('HTTP_STATUS', message, hint, {httpStatus: status, unsent: status === 307 || status === 308})
  }
  if (!url) return refuse('which is no URL', 'Tell the server’s operator.')
  url.username = url.password = ''
  if (hops >= MAX_REDIRECTS) refuse(`past the limit of ${MAX_REDIRECTS} redirects`)
  if (url.protocol !== 'https:' && url.protocol !== from.protocol)
    refuse('which is not followed because it is less safe', downgradeHint(from, url))
  // These two may come after the server has acted on the request.
  if ((status === 302 || status === 303) && request.method !== 'GET')
    refuse(`which a ${request.method} does not follow`)
  if (isHome(url, from)) return {...request, url}

  if (request.staysAtOrigin) refuse('which would carry your arguments to another origin')
  const kept = Object.entries(request.headers).filter(([name]) => !FOR_ONE_ORIGIN.test(name))
  return {...request, headers: Object.fromEntries(kept), url}
}

/** A server behind a TLS proxy often adds a slash, and does not know that it is reached by https. */
function downgradeHint(from: URL, to: URL): string {
  return to.hostname === from.hostname && to.pathname !== from.pathname
    ? `Try ${from.origin}${to.pathname}, which needs no redirect.`
    : 'Tell the server’s operator: it may not know that it is behind https.'
}

function shown({host, pathname, protocol}: URL): string {
  return `${protocol}//${host}${pathname}`
}
