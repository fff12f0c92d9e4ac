// What a server says when it turns a request down for want of a token, or of scope.
import {computeScopeUnion, extractWWWAuthenticateParams} from '@modelcontextprotocol/client'

import {type Challenge, CliError} from '../errors.js'
import type {Login} from './store.js'

export type {Challenge}

/** Undefined for a response that no OAuth login would change. */
export function readChallenge({headers, status}: Response): Challenge | undefined {
  if (status !== 401 && status !== 403) return undefined
  const header = headers.get('www-authenticate')
  // The SDK reads only a challenge that comes first.
  const bearer = /(?:^|,\s*)(Bearer\b.*)/i.exec(header ?? '')?.[1]
  if (header && !bearer) return undefined
  const {error, resourceMetadataUrl, scope} = extractWWWAuthenticateParams({
    headers: new Headers({'www-authenticate': bearer ?? ''}),
  } as Response)
  const needsScope = error === 'insufficient_scope'
  return needsScope || status === 401 ? {needsScope, resourceMetadataUrl, scope} : undefined
}

/** The challenge in the error names the scope that the login had as well, which a new one must not lose. */
export async function loginRequired(response: Response, challenge: Challenge, login?: Login): Promise<CliError> {
  const {needsScope, scope} = challenge
  const problem = needsScope
    ? `The server wants more scope than the login has${scope ? `: ${scope}` : ''}`
    : login
      ? 'The server no longer accepts the login'
      : 'The server wants a login'
  return new CliError('AUTH_REQUIRED', `${problem} (HTTP ${response.status}).`, 'Log in with mcpcli auth login.', {
    challenge: needsScope ? {...challenge, scope: computeScopeUnion(login?.scope, scope)} : challenge,
    details: await detailsOf(response),
    httpStatus: response.status,
    unsent: true,
  })
}

export async function credentialRefused(response: Response): Promise<CliError> {
  return new CliError(
    'AUTH_FAILED',
    'The server refused the credential in the Authorization header (HTTP 401).',
    'Check what you give with -H, in the config or in the URL. To log in with OAuth, leave it out.',
    {details: await detailsOf(response), httpStatus: 401, unsent: true},
  )
}

async function detailsOf(response: Response): Promise<string | undefined> {
  const text = (await response.text().catch(() => '')).trim()
  // A long text is dropped whole: a token that was cut in two could not be masked.
  return text.startsWith('<') || text.length > 2000 ? undefined : text
}
