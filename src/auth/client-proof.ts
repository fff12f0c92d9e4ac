// How the client proves who it is to an authorisation server: by its id alone, a secret or a private key.
import {createPrivateKey, type JsonWebKey} from 'node:crypto'

import {
  type AddClientAuthentication,
  createPrivateKeyJwtAuth,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client'

import {CliError} from '../errors.js'
import type {Owner} from '../http/remote.js'
import type {Authority, Client} from './store.js'

export type ProvingClient = Client & {key?: string}

/** By curve, or else by key type. Best first. */
const ALGORITHMS: Record<string, string[]> = {
  Ed25519: ['EdDSA', 'Ed25519'],
  'P-256': ['ES256'],
  'P-384': ['ES384'],
  'P-521': ['ES512'],
  RSA: ['RS256', 'PS256', 'RS384', 'PS384', 'RS512', 'PS512'],
}

export function clientProof(client: ProvingClient, authority: Authority, owner: Owner): AddClientAuthentication {
  const {authMethod, id, key, secret} = client
  return async (headers, params, url) => {
    const method = selectClientAuthMethod(
      {client_id: id, client_secret: secret, token_endpoint_auth_method: authMethod},
      authority.authMethods ?? [],
    )
    if (method === 'client_secret_basic' && secret) {
      const credentials = btoa(`${escapeForBasic(id)}:${escapeForBasic(secret)}`)
      owner.hide(credentials)
      return headers.set('authorization', `Basic ${credentials}`)
    }
    if (id) params.set('client_id', id)
    if (method === 'client_secret_post' && secret) params.set('client_secret', secret)
    if (key) await keyProof(id, key, authority)(headers, params, url)
  }
}

/** RFC 6749 has both parts form-encoded, and many servers do not decode them. So only what must be is encoded. */
function escapeForBasic(text: string): string {
  return text.replace(/[%+:]|[^!-~]/gu, encodeURIComponent)
}

function keyProof(id: string, key: string, {issuer, signingAlgorithms}: Authority): AddClientAuthentication {
  const privateKey = readKey(key)
  const choices = ALGORITHMS[privateKey?.crv ?? privateKey?.kty ?? '']
  if (!privateKey || !choices)
    throw new CliError(
      'BAD_INPUT',
      'The client’s key is not an RSA, EC or Ed25519 private key.',
      'Give it as PEM with no passphrase, or as a JWK.',
    )
  const alg = choices.find((name) => signingAlgorithms?.includes(name)) ?? choices[0]!
  return createPrivateKeyJwtAuth({alg, audience: issuer, issuer: id, privateKey, subject: id})
}

function readKey(text: string): JsonWebKey | undefined {
  try {
    const source = text.startsWith('{') ? ({format: 'jwk', key: JSON.parse(text) as JsonWebKey} as const) : text
    return createPrivateKey(source).export({format: 'jwk'})
  } catch {
    return undefined
  }
}
