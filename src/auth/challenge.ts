// What a server says when it turns a request down for want of a token, or of scope.
import {computeScopeUnion, extractWWWAuthenticateParams} from '@modelcontextprotocol/client'

import {type Challenge as BearerChallenge, CliError} from '../errors.js'
import type {Login} from './store.js'

export interface Challenge extends BearerChallenge {
  /** Set if the server takes DPoP, with the algorithms that it names. */
  dpopAlgorithms?: string[]
}

/** AWS's API Gateway renames the header. */
const HEADERS = ['www-authenticate', 'x-amzn-remapped-www-authenticate']

/** Undefined for a response that no OAuth login would change. */
export function readChallenge({headers, status}: Response): Challenge | undefined {
  if (status !== 401 && status !== 403) return undefined
  const header = HEADERS.flatMap((name) => headers.get(name) || []).join(', ')
  // The SDK reads only a challenge that comes first.
  const parameters = /(?:^|,\s*)(?:Bearer|DPoP)\b\s*(.*)/i.exec(header)?.[1]
  if (header && parameters === undefined) return undefined
  const dpop = /(?:^|,\s*)DPoP\b(?:.*?\balgs="([^"]*)")?/i.exec(header)
  const dpopAlgorithms = dpop ? (dpop[1]?.split(' ') ?? []) : undefined
  const {error, resourceMetadataUrl, scope} = extractWWWAuthenticateParams({
    headers: new Headers({'www-authenticate': `Bearer ${parameters ?? ''}`}),
  } as Response)
  const needsScope = error === 'insufficient_scope'
  return needsScope || status === 401 ? {dpopAlgorithms, needsScope, resourceMetadataUrl, scope} : undefined
}

/** The challenge in the error names the scope that the login had as well, which a new one must not lose. */
export function loginRequired(status: number, challenge: Challenge, login?: Login): CliError {
  const {needsScope, scope} = challenge
  const problem = needsScope
    ? `The server wants more scope than the login has${scope ? `: ${scope}` : ''}`
    : login
      ? 'The server no longer accepts the login'
      : 'The server wants a login'
  const message = `${problem} (HTTP ${status}).${needsScope ? '' : explainRefusal(login)}`
  return new CliError('AUTH_REQUIRED', message, 'Log in with: mcpcli auth login', {
    challenge: needsScope ? {...challenge, scope: computeScopeUnion(login?.scope, scope)} : challenge,
    httpStatus: status,
    unsent: true,
  })
}

function explainRefusal(login?: Login): string {
  if (!login?.refusal) return ''
  const isResource = login.refusal === 'invalid_target' && login.resource
  return ` Its refresh was refused (${login.refusal}).${isResource ? ' The provider may need --no-resource.' : ''}`
}

export async function credentialRefused(response: Response): Promise<CliError> {
  return new CliError(
    'AUTH_FAILED',
    'The server refused the credential in the Authorization header (HTTP 401).',
    'Check what you give with -H, in the config or in the URL. To log in with OAuth, leave it out.',
    {details: await detailsOf(response), httpStatus: 401, unsent: true},
  )
}

export async function detailsOf(response: Response): Promise<string | undefined> {
  const text = (await response.text().catch(() => '')).trim()
  // A long text is dropped whole: a token that was cut in two could not be masked.
  return text.startsWith('<') || text.length > 2000 ? undefined : text
}
