// A real authorisation server, oidc-provider, with its own login and consent pages.
import {generateKeyPairSync, randomBytes} from 'node:crypto'

import {listen} from './listeners.js'

let key

export async function startProvider({clients = [], ...options} = {}) {
  const server = await listen(undefined, options)
  key ??= generateKeyPairSync('rsa', {modulusLength: 2048}).privateKey.export({format: 'jwk'})
  const provider = await quietly(async () => {
    const {default: Provider} = await import('oidc-provider')
    return new Provider(server.origin, {
      clients,
      cookies: {keys: ['for tests only']},
      features: {
        clientCredentials: {enabled: true},
        dPoP: {enabled: true, nonceSecret: randomBytes(32), requireNonce: () => true},
        registration: {enabled: true},
        resourceIndicators: {
          enabled: true,
          getResourceServerInfo: (_, audience) => ({accessTokenFormat: 'opaque', audience, scope: 'read write'}),
        },
        revocation: {enabled: true},
      },
      findAccount: (_, accountId) => ({accountId, claims: () => ({sub: accountId})}),
      jwks: {keys: [key]},
      rotateRefreshToken: true,
      scopes: ['openid', 'offline_access', 'read', 'write'],
      ttl: {AccessToken: 600, ClientCredentials: 600, Grant: 600, Interaction: 600, RefreshToken: 600, Session: 600},
    })
  })
  server.on('request', provider.callback())

  const [grants, secrets] = [[], []]
  provider.on('grant.success', ({body, oidc: {params}}) => {
    grants.push(params.grant_type)
    secrets.push(...[body.access_token, body.refresh_token, params.code, params.client_assertion].filter(Boolean))
  })
  const find = async (token) =>
    token && ((await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token))
  return {find, grants, provider, scopeOf: async (token) => (await find(token))?.scope, secrets, url: server.origin}
}

/** It warns that its in-memory store and its login page are for development only. */
async function quietly(work) {
  const {warn} = console
  console.warn = () => {}
  try {
    return await work()
  } finally {
    console.warn = warn
  }
}
