// Forgets a server's logins, and revokes their tokens where the authorisation server can.
import {parseErrorResponse} from '@modelcontextprotocol/client'

import type {CliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import {clientCredentialsOf} from './client-credentials.js'
import {clientProof} from './client-proof.js'
import {tokenFile} from './location.js'
import {oauthFailure, oauthFetch} from './oauth-fetch.js'
import {withSecret} from './secret-binding.js'
import {isPersonal, type Login, readTokenFile, secretsOf} from './store.js'
import {updateTokenFile} from './store-update.js'

export interface Logout {
  /** Why the tokens were not revoked, if the server said that it could. */
  failure?: CliError
  isRevoked: boolean
  login: Login
}

export async function logOut(remote: Remote): Promise<Logout[]> {
  const isOurs = ({server}: {server: string}): boolean => server === remote.url!.href
  const isOthers = (record: {server: string}): boolean => !isOurs(record)
  const stored = readTokenFile(tokenFile(remote.owner.env, remote.url!))
  if (![...stored.logins, ...stored.secretBindings].some(isOurs)) return []
  let removed: Login[] = []
  await updateTokenFile(remote, ({logins, secretBindings}) => {
    removed = logins.filter(isOurs)
    return {logins: logins.filter(isOthers), secretBindings: secretBindings.filter(isOthers)}
  })
  return Promise.all(removed.map((login) => revoke(remote, login)))
}

async function revoke(remote: Remote, login: Login): Promise<Logout> {
  const {accessToken, refreshToken, revocationEndpoint} = login
  if (!revocationEndpoint) return {isRevoked: false, login}
  remote.owner.hide(...secretsOf(login))
  try {
    await revokeToken(remote, login, refreshToken ?? accessToken, refreshToken ? 'refresh_token' : 'access_token')
    // Many servers revoke only refresh tokens, and let the access token run out.
    if (refreshToken) await revokeToken(remote, login, accessToken, 'access_token').catch(() => {})
    return {isRevoked: true, login}
  } catch (error) {
    return {failure: oauthFailure(error, `revoke the tokens at ${login.issuer}`, ''), isRevoked: false, login}
  }
}

async function revokeToken(remote: Remote, login: Login, token: string, kind: string): Promise<void> {
  const credentials = clientCredentialsOf(remote.owner.env)
  const client =
    !isPersonal(login) && credentials?.id === login.client.id ? credentials : withSecret(remote, login.client)
  const [headers, body] = [new Headers(), new URLSearchParams({token, token_type_hint: kind})]
  await clientProof(client, login, remote.owner)(headers, body, login.revocationEndpoint!)
  const response = await oauthFetch(remote)(login.revocationEndpoint!, {
    body,
    headers,
    method: 'POST',
    redirect: 'manual',
  })
  if (!response.ok) throw await parseErrorResponse(response)
}
