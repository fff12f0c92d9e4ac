// Who may use the port. Whoever does acts with the user's logins.
import {createHash, randomBytes, timingSafeEqual} from 'node:crypto'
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
  readonly #digest?: Buffer

  constructor(
    /** Undefined lets everybody in. */
    private readonly secret: string | undefined,
    /** Elsewhere, the names by which clients know this machine are unknown, and only the secret keeps a page out. */
    private readonly isOnLoopback: boolean,
  ) {
    if (secret !== undefined) this.#digest = digestOf(secret)
  }

  get path(): string {
    return this.secret === undefined ? '/mcp' : `/${encodeURIComponent(this.secret)}/mcp`
  }

  refusalOf(target: string, {authorization = '', host = '', origin}: IncomingHttpHeaders): Refusal | undefined {
    // A web page that has rebound its name to this machine still sends that name.
    const own = urlOf(`http://${host}`)
    if (!own || own.username || (this.isOnLoopback && !isLoopback(own)))
      return {message: 'This Host is not allowed.', status: 403}
    const page = origin === undefined ? own : urlOf(origin)
    if (!page || !(isLoopback(page) || page.host === own.host))
      return {message: 'This Origin is not allowed.', status: 403}

    const [endpoint, inPath] = ENDPOINT.exec(target.split('?')[0]!) ?? []
    if (!endpoint || (inPath && !this.#digest)) return {message: 'There is no MCP endpoint here.', status: 404}
    const given = inPath === undefined ? /^Bearer +(\S+)$/i.exec(authorization)?.[1] : decoded(inPath)
    if (!this.#digest || (given !== undefined && timingSafeEqual(digestOf(given), this.#digest))) return undefined
    // A 401 would send a client in search of an OAuth login, which does not mend a wrong URL.
    const status = inPath === undefined ? 401 : 403
    return {message: 'Use the URL that mcpcli serve printed, or send its secret as a bearer token.', status}
  }
}

/** Of equal length whatever the text, as a comparison in constant time needs. */
function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest()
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
