import assert from 'node:assert/strict'

import {decodeJwt, UnsecuredJWT} from 'jose'

import {Issuer, reply} from '../support/oauth.js'
import {inMemory, refused, sent} from './user.js'

const CLIENT = {MCPCLI_CLIENT_ID: 'bot', MCPCLI_CLIENT_SECRET: 'machine-secret'}
const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer'
const jwt = (claims) => new UnsecuredJWT({iss: 'https://ci.invalid', ...claims}).encode()

describe('client credentials', () => {
  inMemory('go only to the named issuer, or to that of an explicit login', async ({issuer, server, user}) => {
    user.env = CLIENT
    await refused(user.call(server), /wants a login/, 'AUTH_REQUIRED')
    user.env = {...CLIENT, MCPCLI_CLIENT_ISSUER: 'https://id.invalid'}
    await refused(user.logIn(server), /were not sent/)
    issuer.metadata.issuer = 'https://id.invalid'
    await refused(user.logIn(server, {issuer: 'https://id.invalid'}), /were not sent/)
    assert.deepEqual(issuer.at('/token'), [])

    issuer.metadata = {}
    user.env = CLIENT
    await user.logIn(server)
    issuer.access.clear()
    await user.call(server)
    assert.deepEqual(sent(issuer, '/token', 'grant_type'), Array(2).fill('client_credentials'))
  })

  inMemory('share one token, widen it, and leave a person’s login alone', async ({issuer, server, user}) => {
    await user.logIn(server)
    const [personal] = user.logins
    user.env = {...CLIENT, MCPCLI_CLIENT_ISSUER: `${issuer.url}/`}
    await Promise.all([1, 2, 3].map(() => user.call(server)))
    server.needs['tools/call'] = 'write'
    await user.call(server)
    user.env.MCPCLI_CLIENT_SCOPE = 'read'
    await refused(user.call(server), /more scope/, 'AUTH_REQUIRED')
    assert.deepEqual(sent(issuer, '/token', 'scope').slice(1), ['read', 'read write', 'read'])
    assert.deepEqual(user.logins[0], personal)
  })

  inMemory('do not keep a scope that the server has renamed', async ({issuer, server, user}) => {
    user.env = CLIENT
    await user.logIn(server)
    issuer.access.clear()
    server.needs['tools/call'] = 'notes:read'
    issuer.intercept['/token'] = (response, {scope}) =>
      scope === 'read' && reply(response, 400, {error: 'invalid_scope'})
    await user.call(server)
    assert.deepEqual(sent(issuer, '/token', 'scope'), ['read', 'read', 'notes:read'])
  })

  inMemory('follow the entry’s issuer and resource', async ({issuer, server, user}) => {
    user.oauth = {issuer: (issuer.metadata.issuer = `${issuer.url}/{tenantid}`), resource: false}
    user.env = {...CLIENT, MCPCLI_CLIENT_ISSUER: issuer.url}
    await user.call(server, 2)
    assert.deepEqual(sent(issuer, '/token', 'resource'), [undefined])
  })

  inMemory('that are wrong or incomplete get a clear error, which hides them', async ({box, issuer, server, user}) => {
    const logIn = (env) => ((user.env = {MCPCLI_CLIENT_ID: 'bot', ...env}), user.logIn(server))
    await refused(logIn({}), /neither a secret nor a key/, 'USAGE')
    await refused(logIn({MCPCLI_CLIENT_SECRET_FILE: 'missing'}), /Cannot read missing/, 'BAD_INPUT')
    await refused(logIn({MCPCLI_CLIENT_JWT_FILE: box.write('jwt', '\n')}), /jwt is empty/, 'USAGE')
    await refused(logIn({MCPCLI_CLIENT_JWT_FILE: jwt({})}), /^MCPCLI_CLIENT_JWT_FILE holds a secret/, 'USAGE')
    await refused(logIn({MCPCLI_CLIENT_JWT: 'a', MCPCLI_IDP_ID_TOKEN: 'b'}), /^Both/, 'USAGE')
    await refused(logIn({MCPCLI_CLIENT_ID: '', MCPCLI_IDP_ID_TOKEN: 'b'}), /without MCPCLI_CLIENT_ID/, 'USAGE')
    await refused(logIn({MCPCLI_CLIENT_KEY: 'not-a-key'}), /key is not an RSA, EC or Ed25519/)
    issuer.intercept['/token'] = (response) =>
      reply(response, 401, {error: 'invalid_client', error_description: `machine-secret ${btoa('bot:machine-secret')}`})
    await refused(logIn(CLIENT), /as the client bot: \*\*\* \*\*\* \(invalid_client\)/)
  })
})

describe('a workload’s JWT', () => {
  inMemory('gets each workload a token of its own, with no client', async ({issuer, server, user}) => {
    const jwts = [jwt({sub: 'build'}), jwt({sub: 'deploy'}), jwt({jti: 'later', sub: 'build'})]
    for (const MCPCLI_CLIENT_JWT of jwts) {
      user.env = {MCPCLI_CLIENT_ISSUER: issuer.url, MCPCLI_CLIENT_JWT}
      await user.call(server)
    }
    const asked = issuer.at('/token').map(({assertion, client_id, grant_type}) => [grant_type, assertion, client_id])
    assert.deepEqual(
      asked,
      jwts.slice(0, 2).map((assertion) => [JWT_BEARER, assertion, undefined]),
    )
    assert.equal(server.requests.at(-1).token, user.logins[0].accessToken)
  })

  inMemory('is read from its file again when a command outlasts its token', async ({box, issuer, server, user}) => {
    box.write('jwt', jwt({jti: 'first', sub: 'build'}))
    user.env = {MCPCLI_CLIENT_ISSUER: issuer.url, MCPCLI_CLIENT_JWT_FILE: 'jwt'}
    issuer.scopeOf = (token) => {
      const scope = issuer.access.get(token)
      if (issuer.access.delete(token)) box.write('jwt', jwt({jti: 'second', sub: 'build'}))
      return scope
    }
    await user.call(server, 2)
    assert.deepEqual(
      sent(issuer, '/token', 'assertion').map((text) => decodeJwt(text).jti),
      ['first', 'second'],
    )
  })
})

describe('an enterprise’s ID token', () => {
  inMemory('goes to its own provider only, whose grant gets the token', async ({issuer, server, user}) => {
    const provider = await Issuer.start()
    const idToken = jwt({aud: 'portal', iss: provider.url, sub: 'ada'})
    const answer = {access_token: 'made-up-grant', issued_token_type: 'urn:ietf:params:oauth:token-type:id-jag'}
    provider.intercept['/token'] = (response) => reply(response, 200, {...answer, token_type: 'N_A'})
    user.env = {
      ...CLIENT,
      MCPCLI_CLIENT_ISSUER: issuer.url,
      MCPCLI_IDP_CLIENT_SECRET: 'portal-secret',
      MCPCLI_IDP_ID_TOKEN: idToken,
    }
    await user.call(server)
    const [{audience, client_id, client_secret, resource, subject_token}] = provider.at('/token')
    assert.deepEqual(
      [audience, client_id, client_secret, resource, subject_token],
      [issuer.url, 'portal', 'portal-secret', server.target, idToken],
    )
    const [{assertion, grant_type, headers}] = issuer.at('/token')
    assert.deepEqual(
      [grant_type, assertion, headers.authorization],
      [JWT_BEARER, 'made-up-grant', `Basic ${btoa('bot:machine-secret')}`],
    )
    assert.ok(!JSON.stringify([issuer.requests, server.requests, user.logins]).includes(idToken))

    issuer.access.clear()
    provider.intercept['/token'] = (response) =>
      reply(response, 400, {error: 'access_denied', error_description: idToken})
    await refused(user.call(server), /as ada at http.*access_denied - \*\*\*[^]*MCPCLI_IDP_/)
    assert.equal(issuer.at('/token').length, 1)
  })
})
