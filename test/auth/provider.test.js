import assert from 'node:assert/strict'
import {generateKeyPairSync} from 'node:crypto'

import {bothWays} from '../support/both-ways.js'
import {stopListeners} from '../support/listeners.js'
import {assertHidden, auth, expireTokens, giveBrowser, protect, storedLogins, tokenFiles} from '../support/oauth.js'
import {startProvider} from '../support/oidc.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const MACHINE = {grant_types: ['client_credentials'], redirect_uris: [], response_types: []}

bothWays('a person at oidc-provider', (scenario) => {
  afterEach(stopListeners)

  scenario('logs in, calls, refreshes once for twenty commands, and logs out', async function (box) {
    this.timeout(180_000)
    const issuer = await startProvider()
    const server = await protect(box, issuer)
    const lastPage = giveBrowser(box)
    const login = ok(await auth(box, 'login', server, ['-vv']), '')
    assert.match(login.stderr, /\[oauth\] POST http.*\/token: HTTP 200/)
    assert.match(await lastPage(), /Logged in to 127\.0\.0\.1/)
    const first = ok(await box.call(server, ['a=1', '-vv']), '{"a":1}\n')
    assert.equal((await issuer.find(storedLogins(box)[0].accessToken)).aud, server.target)

    expireTokens(box)
    const calls = await Promise.all(Array.from({length: 20}, () => box.call(server, ['-vv', '-t', '0'])))
    for (const call of calls) ok(call, '{}\n')
    assert.deepEqual(issuer.grants, ['authorization_code', 'refresh_token'])

    const status = await auth(box, 'status', server, ['--json'])
    assert.equal(json(status)[0].state, 'active')
    const [{accessToken, refreshToken}] = storedLogins(box)
    const logout = ok(await auth(box, 'logout', server))
    assert.match(logout.stderr, /Its tokens are revoked/)
    assert.equal(await issuer.find(accessToken), undefined)
    assert.equal(await issuer.provider.RefreshToken.find(refreshToken), undefined)
    assert.deepEqual(tokenFiles(box), [])
    failed(await box.call(server), /wants a login/)
    assertHidden(issuer.secrets, login, first, ...calls, status, logout)
  })
})

describe('a machine at oidc-provider', () => {
  afterEach(stopListeners)

  scenario('logs in with a secret that needs encoding, from a file with a line end', async (box) => {
    const secret = 'p+q%41:r/s=t u'
    const issuer = await startProvider({clients: [{...MACHINE, client_id: 'ci:bot', client_secret: secret}]})
    const server = await protect(box, issuer)
    box.write('secret.txt', `\uFEFF${secret}\r\n`)
    const env = {MCPCLI_CLIENT_ID: 'ci:bot', MCPCLI_CLIENT_ISSUER: issuer.url, MCPCLI_CLIENT_SECRET_FILE: 'secret.txt'}
    const call = ok(await box.call(server, ['-vv'], {env}), '{}\n')
    assertHidden([secret, ...issuer.secrets], call)
    assert.ok(!JSON.stringify(storedLogins(box)).includes(secret))
    assert.deepEqual(json(await auth(box, 'logout', server, ['--json'], {env})), [
      {revoked: true, server: server.target},
    ])
  })

  for (const [type, options, encoding] of [
    ['rsa', {modulusLength: 2048}, {format: 'pem', type: 'pkcs1'}],
    ['ec', {namedCurve: 'P-256'}, {format: 'pem', type: 'sec1'}],
    ['ed25519', {}, {format: 'jwk'}],
  ])
    scenario(`logs in with an ${type} key as ${encoding.type ?? 'a JWK'}`, async (box) => {
      const {privateKey, publicKey} = generateKeyPairSync(type, options)
      const jwks = {keys: [publicKey.export({format: 'jwk'})]}
      const client = {...MACHINE, client_id: 'bot', jwks, token_endpoint_auth_method: 'private_key_jwt'}
      const issuer = await startProvider({clients: [client]})
      const server = await protect(box, issuer)
      const env = {MCPCLI_CLIENT_ID: 'bot', MCPCLI_CLIENT_KEY_FILE: box.write('key', privateKey.export(encoding))}
      const login = ok(await auth(box, 'login', server, ['-vv'], {env}))
      expireTokens(box)
      assertHidden(issuer.secrets, login, ok(await box.call(server, ['-vv'], {env}), '{}\n'))
      assert.deepEqual(issuer.grants, ['client_credentials', 'client_credentials'])
    })
})
