// DPoP (RFC 9449): a token that is of use only with a private key, which signs a proof for each request.
import {createPublicKey} from 'node:crypto'

import {
  DPOP_SUPPORTED_ALGS,
  type DpopAlg,
  DpopSession,
  generateDpopKeyPair,
  isDpopNonceChallenge,
} from '@modelcontextprotocol/client'
import {calculateJwkThumbprint, type CryptoKey, exportJWK, importJWK, type JWK} from 'jose'

import type {Authorize, Remote} from '../http/remote.js'
import type {HttpRequest} from '../http/request.js'
import type {Discovery} from './discovery.js'

/** A nonce may change again while a request is being repeated with it. */
const MAX_SENDS = 3

/** Undefined unless the MCP server takes DPoP. Many authorisation servers offer it for servers that know only Bearer. */
export async function createDpopKey({dpopAlgorithms, metadata}: Discovery): Promise<JWK | undefined> {
  if (!dpopAlgorithms) return undefined
  const lists = [dpopAlgorithms, metadata?.dpop_signing_alg_values_supported ?? []]
  const alg = DPOP_SUPPORTED_ALGS.find((name) => lists.every((list) => list.length === 0 || list.includes(name)))
  if (!alg) return undefined
  const {privateKey} = await generateDpopKeyPair({alg, extractable: true})
  return {...(await exportJWK(privateKey)), alg}
}

export async function openDpopSession(key: JWK): Promise<DpopSession> {
  const alg = key.alg as DpopAlg
  const publicJwk = createPublicKey({format: 'jwk', key: {...key}}).export({format: 'jwk'}) as JWK
  const [privateKey, publicKey] = (await Promise.all([importJWK(key), importJWK(publicJwk, alg)])) as [
    CryptoKey,
    CryptoKey,
  ]
  const thumbprint = await calculateJwkThumbprint(publicJwk)
  return DpopSession.create({keyPair: {alg, privateKey, publicJwk, publicKey, thumbprint}})
}

/** A request that was refused for want of a nonce has not run, so it is safe to repeat. */
export async function sendWithProof(
  remote: Remote,
  request: HttpRequest,
  session: DpopSession,
  accessToken: string,
): Promise<Response> {
  const authorize: Authorize = async ({method, url}) => ({
    authorization: `DPoP ${accessToken}`,
    dpop: await session.buildProof({accessToken, htm: method, htu: url}),
  })
  for (let sends = 1; ; sends++) {
    const response = await remote.send(request, authorize)
    if (!remote.isHome(response.url)) return response
    session.observeNonce(response, response.url)
    if (sends === MAX_SENDS || !isDpopNonceChallenge(response) || !response.headers.has('dpop-nonce')) return response
    await response.text()
  }
}
