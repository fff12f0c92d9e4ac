// The fetch that the SDK's OAuth code is given, and what its failures say.
import {type FetchLike, IssuerMismatchError, OAuthError, RegistrationRejectedError} from '@modelcontextprotocol/client'

import {CliError, findCliError, isInterrupt, messageOf} from '../errors.js'
import {isLoopback} from '../http/loopback.js'
import {readRequest, type Remote} from '../http/remote.js'
import {isObject, type JsonObject} from '../json/values.js'
import {oneLine} from '../text/escape.js'
import {hasHttpScheme} from '../text/url.js'
import {abortable} from '../waiting.js'

const REQUEST_SECONDS = 30
const LONGEST_REASON = 1000
const SECRET_PARAMETERS = [
  'assertion',
  'client_assertion',
  'client_secret',
  'code',
  'code_verifier',
  'refresh_token',
  'token',
]
const TRY_LATER = 'Try again later. No login was changed.'

/** `defaults` are members that the SDK requires of a successful answer, and that providers leave out. */
export function oauthFetch(remote: Remote, defaults?: JsonObject): FetchLike {
  return async (url, init) => {
    const {host, origin, pathname} = new URL(url)
    const timeout = new AbortController()
    const {signal} = timeout
    // Seconds are counted one by one, so that a suspension counts as one. The answer may hold the only refresh token.
    let seconds = 0
    const clock = setInterval(() => ++seconds >= REQUEST_SECONDS && timeout.abort(), 1000).unref()
    if (init?.body instanceof URLSearchParams) remote.owner.hide(...secretsIn(init.body))
    try {
      checkEndpoint(remote, url)
      const response = await abortable(remote.send(await readRequest(url, {...init, signal})), remote.owner.signal)
      remote.owner.trace?.(`${init?.method ?? 'GET'} ${origin}${pathname}: HTTP ${response.status}`)
      // Whatever its body says, such an answer is no verdict on a token.
      const outage = init?.method === 'POST' && tryLater(response.status, url)
      if (outage) throw outage
      const {headers, status} = response
      return new Response(normalize(await response.text(), response.ok ? defaults : undefined) || null, {
        headers: [...headers],
        status,
      })
    } catch (error) {
      throw signal.aborted
        ? new CliError('TIMEOUT', `${host} did not answer within ${REQUEST_SECONDS} s.`, TRY_LATER)
        : error
    } finally {
      clearInterval(clock)
    }
  }
}

/** The error for a status that says only that the server cannot answer now. */
export function tryLater(status: number, url: string | URL): CliError | undefined {
  if (status < 500 && status !== 408 && status !== 429) return undefined
  return new CliError('AUTH_FAILED', `${new URL(url).host} answered HTTP ${status}.`, TRY_LATER)
}

/** Many providers write null or "" for a member that is not set, which the SDK's schemas refuse or take for a value. */
function normalize(text: string, defaults?: JsonObject): string {
  try {
    const document: unknown = JSON.parse(text)
    if (!isObject(document)) return text
    const members = Object.entries(document).filter(([, value]) => value !== null && value !== '')
    return JSON.stringify({...defaults, ...Object.fromEntries(members)})
  } catch {
    return text
  }
}

/** Also as they are sent, since a server that quotes the request quotes it encoded. */
function secretsIn(form: URLSearchParams): string[] {
  const values = SECRET_PARAMETERS.flatMap((name) => form.getAll(name))
  return values.flatMap((value) => [value, String(new URLSearchParams({'': value})).slice(1)])
}

/** A server names these URLs, so a remote one must not be able to name a port of this machine. */
export function checkEndpoint(remote: Remote, endpoint: string | URL): void {
  const url = new URL(endpoint)
  if (isLoopback(url) ? isLoopback(remote.url!) && hasHttpScheme(url.protocol) : url.protocol === 'https:') return
  throw new CliError(
    'AUTH_FAILED',
    `OAuth is not safe with ${url.protocol}//${url.host}.`,
    'It needs https. Only a server on this machine may use http, or an address on this machine.',
  )
}

/** `doing` completes "Cannot …". Interrupts pass through, and so does a file that cannot be written. */
export function oauthFailure(cause: unknown, doing: string, hint: string): CliError {
  const own = findCliError(cause)
  if (own && (isInterrupt(own) || own.code === 'WRITE_FAILED')) return own
  const reason = own?.message ?? reasonOf(cause)
  // A long one is dropped whole: a token that was cut in two could not be masked.
  const shown = reason.length > LONGEST_REASON ? 'the answer was not understood' : oneLine(reason).replace(/\.$/, '')
  return new CliError('AUTH_FAILED', `Cannot ${doing}: ${shown}.`, own?.hint ?? hint, {unsent: true})
}

/** The HTTP status of an answer that held no OAuth error. The SDK gives it only in its message. */
export function bareStatusOf({message}: OAuthError): string | undefined {
  return /^(HTTP \d+): Invalid OAuth error/.exec(message)?.[1]
}

function reasonOf(error: unknown): string {
  if (error instanceof IssuerMismatchError) return `the answer is not from the expected issuer. ${error.message}`
  if (error instanceof RegistrationRejectedError)
    return `HTTP ${error.status} ${/^\s*</.test(error.body) ? '' : error.body}`
  if (error instanceof OAuthError) {
    const status = bareStatusOf(error)
    if (status) return `the authorisation server answered ${status}`
    return error.message && error.message !== String(error.code) ? `${error.message} (${error.code})` : error.code
  }
  // These two quote the answer, which may hold a token.
  if (error instanceof SyntaxError) return 'the answer is not JSON'
  const {issues} = error as {issues?: Array<{path: unknown[]}>}
  return issues ? `the answer has no valid ${issues.map(({path}) => path.join('.')).join(', ')}` : messageOf(error)
}
