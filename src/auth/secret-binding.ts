// Keeps an entry's client secret with the authorisation server that it was first used at. The MCP server names its
// authorisation server, so it could otherwise have the secret sent anywhere.
import {CliError} from '../errors.js'
import type {Remote} from '../http/remote.js'
import {commandLine} from '../text/command-line.js'
import {tokenFile} from './location.js'
import {settingsOf} from './settings.js'
import {type AuthorityName, type Client, isSameAuthority, readTokenFile, type TokenFile} from './store.js'
import {updateTokenFile} from './store-update.js'

export interface SecretUse extends AuthorityName {
  clientId: string
  serverWords: string[]
}

/** Fails before the user is sent to the browser in vain. */
export function checkSecretBinding(remote: Remote, use: SecretUse): void {
  check(readTokenFile(tokenFile(remote.owner.env, remote.url!)), remote.url!.href, use)
}

/** Called just before the secret is sent, so that a login that then fails binds it too. */
export function bindSecret(remote: Remote, use: SecretUse): Promise<void> {
  const server = remote.url!.href
  const {clientId, issuer, listedUrl} = use
  return updateTokenFile(remote, (file) => {
    check(file, server, use)
    if (file.secretBindings.some((binding) => binding.server === server && binding.clientId === clientId)) return
    return {...file, secretBindings: [...file.secretBindings, {server, clientId, issuer, listedUrl}]}
  })
}

/** A stored client with its secret, which may be in the entry. */
export function withSecret({entry, owner}: Remote, client: Client): Client {
  if (!client.isSecretInEntry) return client
  const {clientId, clientSecret: secret} = settingsOf(entry)
  owner.hide(secret)
  if (secret && clientId === client.id) return {...client, secret}
  throw new CliError(
    'AUTH_FAILED',
    `The secret of the client ${client.id} comes from a command in a server’s entry, and is not stored.`,
    'Give --server the name of that entry, which mcpcli servers lists.',
    {unsent: true},
  )
}

function check({logins, secretBindings}: TokenFile, server: string, use: SecretUse): void {
  const first =
    secretBindings.find((binding) => binding.server === server && binding.clientId === use.clientId) ??
    logins.find((login) => login.server === server && login.client.id === use.clientId && login.client.secret)
  if (!first || isSameAuthority(first, use)) return
  const nameOf = ({issuer, listedUrl}: AuthorityName): string => (listedUrl ? `${issuer} (at ${listedUrl})` : issuer)
  throw new CliError(
    'AUTH_FAILED',
    `The entry’s client secret is for the issuer ${nameOf(first)}, and the server now names ${nameOf(use)}, so it was not sent.`,
    `If the provider has moved, run this and log in again: ${commandLine(['auth', 'logout', ...use.serverWords])}`,
    {unsent: true},
  )
}
