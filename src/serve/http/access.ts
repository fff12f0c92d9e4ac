// Who may use the port. Whoever does acts with the user's logins.
import {randomBytes, timingSafeEqual} from 'node:crypto'
import type {IncomingHttpHeaders} from 'node:http'

import type {Environment} from '../../environment.js'
import {usageError} from '../../errors.js'
import {isLoopback} from '../../http/loopback.js'

export interface Refusal {
  message: string
  status: number
}

const ENDPOINT = /^(?:\/([^/]+))?\/mcp\/?$/

export function secretFrom({MCPCLI_SERVE_TOKEN: given}: Environment): string {
  if (!given) return randomBytes(16).toString('hex')
  if (/^(?!\.\.?$)[!-~]+$/.test(given)) return given
  throw usageError(
    'MCPCLI_SERVE_TOKEN must be printable ASCII with no spaces, to fit in a URL and a header.',
    'Make one with: openssl rand -hex 16',
  )
}

export class Access {
  /** A client sends the same one with each request. */
  #lastAllowedHost?: string

  constructor(
    /** Undefined lets everybody in. */
    private readonly secret: string | undefined,
    /** Elsewhere, the names by which clients know this machine are unknown, and only the secret keeps a page out. */
    private readonly isOnLoopback: boolean,
  ) {}

  get path(): string {
    return this.secret === undefined ? '/mcp' : `/${encodeURIComponent(this.secret)}/mcp`
  }

  refusalOf(target: string, {authorization = '', host = '', origin}: IncomingHttpHeaders): Refusal | undefined {
    if (host !== this.#lastAllowedHost && !this.#allowsHost(host))
      return {message: 'This Host is not allowed.', status: 403}
    this.#lastAllowedHost = host
    if (origin !== undefined && !allowsOrigin(origin, host))
      return {message: 'This Origin is not allowed.', status: 403}

    const {secret} = this
    const [endpoint, inPath] = ENDPOINT.exec(target.split('?')[0]!) ?? []
    if (!endpoint || (inPath && !secret)) return {message: 'There is no MCP endpoint here.', status: 404}
    const given = inPath === undefined ? /^Bearer +(\S+)$/i.exec(authorization)?.[1] : decoded(inPath)
    if (!secret || isSame(given ?? '', secret)) return undefined
    // A 401 would send a client in search of an OAuth login, which does not fix a wrong URL.
    const status = inPath === undefined ? 401 : 403
    return {message: 'Use the URL that mcpcli serve printed, or send its secret as a bearer token.', status}
  }

  /** A web page that has rebound its name to this machine still sends that name. */
  #allowsHost(host: string): boolean {
    const url = urlOf(`http://${host}`)
    return url !== undefined && !url.username && (!this.isOnLoopback || isLoopback(url))
  }
}

function allowsOrigin(origin: string, host: string): boolean {
  const page = urlOf(origin)
  return page !== undefined && (isLoopback(page) || page.host === host.toLowerCase())
}

/** Takes as long for a guess that is nearly right as for one that is all wrong. */
function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)]
  return a.length === b.length && timingSafeEqual(a, b)
}

function decoded(segment: string): string | undefined {
  try {
    return decodeURIComponent(segment)
  } catch {
    return undefined
  }
}

function urlOf(text: string): URL | undefined {
  try {
    return new URL(text)
  } catch {
    return undefined
  }
}
