// Trades a refresh token for new tokens. Whoever takes the lock first asks, and the others find its answer.
import {OAuthError} from '@modelcontextprotocol/client'

import type {Remote} from '../http/remote.js'
import {bareStatusOf, oauthFailure} from './oauth-fetch.js'
import {withSecret} from './secret-binding.js'
import {isNewer, type Login, secretsOf} from './store.js'
import {replaceLogin} from './store-update.js'
import {requestTokens} from './token-request.js'

/** The SDK also gives `server_error` for an answer that holds no OAuth error, such as a firewall's page. */
const PASSING_ERRORS = ['server_error', 'temporarily_unavailable']
const LONGEST_CODE = 60

/**
 * The login as it now stands: after a refusal, with its old access token and the `refusal`.
 * `isRejected` says that the server has turned that access token down.
 */
export function refresh(remote: Remote, stale: Login, isRejected = false): Promise<Login | undefined> {
  return replaceLogin(remote, stale, async (login, reserve) => {
    if (!login?.refreshToken || isNewer(login, stale)) return login
    remote.owner.hide(...secretsOf(login))
    // To ask for more than was granted is an error.
    const scope = login.grantedScope || login.scope
    const grant = {grant_type: 'refresh_token', refresh_token: login.refreshToken, ...(scope && {scope})}
    // The request spends the token, so there must be room for the next one first.
    reserve()
    try {
      const tokens = await requestTokens(remote, login, withSecret(remote, login.client), grant)
      const {grantedScope = login.grantedScope, refreshToken = login.refreshToken} = tokens
      return {...login, ...tokens, grantedScope, refreshToken, refusal: undefined}
    } catch (error) {
      if (error instanceof OAuthError) return refused(login, error, isRejected)
      throw oauthFailure(error, 'refresh the login', 'Try again, or log in anew with: mcpcli auth login')
    }
  })
}

/** The refresh token is kept for another try unless the provider itself has judged it. */
function refused(login: Login, error: OAuthError, isRejected: boolean): Login {
  return {
    ...login,
    expiresAt: isRejected ? new Date().toISOString() : login.expiresAt,
    refreshToken: PASSING_ERRORS.includes(error.code) ? login.refreshToken : undefined,
    refusal: bareStatusOf(error) ?? (error.code.length > LONGEST_CODE ? 'an unknown error' : error.code),
  }
}
