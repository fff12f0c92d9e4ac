import assert from 'node:assert/strict'
import {generateKeyPairSync} from 'node:crypto'
import {fileURLToPath} from 'node:url'

import {calculateJwkThumbprint, EmbeddedJWK, jwtVerify} from 'jose'

import {freePort, stopListeners} from '../support/listeners.js'
import {
  assertHidden,
  auth,
  expireTokens,
  giveBrowser,
  protect,
  reply,
  storedLogins,
  tokenFiles,
} from '../support/oauth.js'
import {startProvider} from '../support/oidc.js'
import {needs, until} from '../support/processes.js'
import {json, ok, scenario} from '../support/sandbox.js'
import {User} from './user.js'

const MACHINE = {grant_types: ['client_credentials'], redirect_uris: [], response_types: []}
const PYTHON_SERVER = fileURLToPath(new URL('../fixtures/auth/python_server.py', import.meta.url))

describe('the Python SDK’s authorisation server', () => {
  scenario('logs in, calls, refreshes, widens the scope and logs out', async function (box) {
    const port = await freePort()
    const origin = `http://127.0.0.1:${port}`
    const env = {FASTMCP_CHECK_FOR_UPDATES: 'off', ORIGIN: origin, PYTHONDONTWRITEBYTECODE: '1'}
    const args = ['run', PYTHON_SERVER, '--transport', 'http', '--host', '127.0.0.1', '--port', String(port)]
    const {output} = box.launch(needs(this, 'fastmcp'), args, {env})
    await until(
      () => output().stderr.includes('Uvicorn running'),
      () => output().stderr,
      50_000,
    )
    const server = {target: `${origin}/mcp`}
    giveBrowser(box)

    ok(await auth(box, 'login', server, ['--scope', 'read']))
    ok(await box.call(server, ['a=1']), '2\n')
    const [before] = storedLogins(box)
    expireTokens(box)
    ok(await box.call(server, ['a=2']), '3\n')
    assert.notEqual(storedLogins(box)[0].refreshToken, before.refreshToken)
    assert.equal(json(await auth(box, 'login', server, ['--scope', 'read write', '--json'])).scope, 'read write')
    assert.match(ok(await auth(box, 'logout', server)).stderr, /Its tokens are revoked/)
  })
})

describe('oidc-provider', () => {
  afterEach(stopListeners)

  scenario('lets a person log in, call, refresh and log out', async (box) => {
    const issuer = await startProvider()
    const server = await protect(box, issuer)
    const lastPage = giveBrowser(box)
    const login = ok(await auth(box, 'login', server, ['-vv']), '')
    assert.match(login.stderr, /\[oauth\] POST http.*\/token: HTTP 200/)
    assert.match(await lastPage(), /Logged in to 127\.0\.0\.1/)
    expireTokens(box)
    const call = ok(await box.call(server, ['a=1', '-vv']), '{"a":1}\n')
    // It gives a refresh token only after a consent page.
    assert.deepEqual(issuer.grants, ['authorization_code', 'authorization_code', 'refresh_token'])

    const [{accessToken, refreshToken, tokenType}] = storedLogins(box)
    assert.deepEqual([(await issuer.find(accessToken)).aud, tokenType], [server.target, undefined])
    const logout = ok(await auth(box, 'logout', server))
    assert.match(logout.stderr, /Its tokens are revoked/)
    assert.equal(await issuer.find(accessToken), undefined)
    assert.equal(await issuer.provider.RefreshToken.find(refreshToken), undefined)
    assert.deepEqual(tokenFiles(box), [])
    assertHidden(issuer.secrets, login, call, logout)
  })

  scenario('binds the tokens to a key for a server that takes DPoP', async (box) => {
    const issuer = await startProvider()
    const server = await protect(box, issuer)
    server.document.dpop_bound_access_tokens_required = true
    const proofs = []
    server.intercept = async (response, _, {headers, method}) => {
      const [scheme, token] = headers.authorization?.split(' ') ?? []
      if (!token) return false
      const {payload, protectedHeader} = await jwtVerify(headers.dpop, EmbeddedJWK)
      const isBound = (await issuer.find(token)).jkt === (await calculateJwkThumbprint(protectedHeader.jwk))
      proofs.push({
        id: payload.jti,
        isRight: scheme === 'DPoP' && isBound && payload.htm === method && payload.htu === server.target,
      })
      const challenge = {'dpop-nonce': 'n-1', 'www-authenticate': 'DPoP error="use_dpop_nonce"'}
      return payload.nonce !== 'n-1' && reply(response, 401, {}, challenge)
    }
    await new User(box).logIn(server)
    expireTokens(box)
    ok(await box.call(server, ['a=1']), '{"a":1}\n')
    assert.deepEqual([issuer.grants.at(-1), server.puppet.calls.length], ['refresh_token', 1])
    assert.ok(proofs.length > 2 && proofs.every(({isRight}) => isRight))
    assert.equal(new Set(proofs.map(({id}) => id)).size, proofs.length)
  })

  async function machine(box, client, env) {
    const issuer = await startProvider({clients: [{...MACHINE, ...client}]})
    const user = new User(box)
    user.env = {MCPCLI_CLIENT_ID: client.client_id, MCPCLI_CLIENT_ISSUER: issuer.url, ...env}
    return {issuer, server: await protect(undefined, issuer), user}
  }

  scenario('takes a secret that needs encoding, from a file with a line end', async (box) => {
    const secret = 'p+q%41:r/s=t u'
    const env = {MCPCLI_CLIENT_SECRET_FILE: box.write('secret.txt', `\uFEFF${secret}\r\n`)}
    const {server, user} = await machine(box, {client_id: 'ci:bot', client_secret: secret}, env)
    await user.call(server)
    assert.ok(!JSON.stringify(user.logins).includes(secret))
    assert.equal((await user.logOut(server))[0].isRevoked, true)
  })

  for (const [type, options, encoding] of [
    ['rsa', {modulusLength: 2048}, {format: 'pem', type: 'pkcs1'}],
    ['ec', {namedCurve: 'P-256'}, {format: 'pem', type: 'sec1'}],
    ['ed25519', {}, {format: 'jwk'}],
  ])
    scenario(`takes an ${type} key as ${encoding.type ?? 'a JWK'}`, async (box) => {
      const {privateKey, publicKey} = generateKeyPairSync(type, options)
      const jwks = {keys: [publicKey.export({format: 'jwk'})]}
      const client = {client_id: 'bot', jwks, token_endpoint_auth_method: 'private_key_jwt'}
      const env = {MCPCLI_CLIENT_KEY_FILE: box.write('key', privateKey.export(encoding))}
      const {issuer, server, user} = await machine(box, client, env)
      await user.logIn(server)
      expireTokens(box)
      await user.call(server)
      assert.deepEqual(issuer.grants, ['client_credentials', 'client_credentials'])
    })
})
