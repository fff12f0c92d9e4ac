import assert from 'node:assert/strict'

import {readChallenge} from '../../src/auth/challenge.js'
import {listen} from '../support/listeners.js'
import {expireTokens, Issuer, reply} from '../support/oauth.js'
import {inMemory, refused, sent} from './user.js'

const METADATA = '/.well-known/oauth-authorization-server'
const webPage = (response) => response.writeHead(200, {'content-type': 'text/html'}).end('<h1>Welcome</h1>')
const metadataOf = async (issuer) => (await fetch(issuer.url + METADATA)).json()

describe('a challenge', () => {
  const read = (headers, status = 401) => readChallenge({headers: new Headers(headers), status})

  it('is found after another scheme, and under the name that AWS gives it', () => {
    assert.equal(read({'www-authenticate': 'Basic realm="x", Bearer scope="a b"'}).scope, 'a b')
    assert.equal(read({'x-amzn-remapped-www-authenticate': 'Bearer scope="a"'}).scope, 'a')
    assert.equal(read({'www-authenticate': 'Basic realm="x"'}), undefined)
    assert.equal(read({'www-authenticate': 'Bearer'}, 403), undefined)
  })

  it('says whether the server takes DPoP', () => {
    assert.equal(read({'www-authenticate': 'Bearer realm="DPoP"'}).dpopAlgorithms, undefined)
    const {dpopAlgorithms, scope} = read({'www-authenticate': 'Bearer, DPoP scope="a", algs="ES384 PS256"'})
    assert.deepEqual([dpopAlgorithms, scope], [['ES384', 'PS256'], 'a'])
  })
})

describe('discovery', () => {
  inMemory('takes null and "" in any document for a member that is left out', async ({issuer, server, user}) => {
    server.document = {jwks_uri: '', resource_name: null, scopes_supported: null}
    issuer.metadata = {code_challenge_methods_supported: null, revocation_endpoint: '', scopes_supported: null}
    issuer.intercept['/register'] = (response, asked) =>
      reply(response, 201, {
        ...asked,
        client_id: 'made',
        client_secret: '',
        client_uri: '',
        contacts: null,
        redirect_uris: null,
      })
    issuer.tokens = () => ({expires_in: '', id_token: null, scope: null, token_type: ''})
    const {client, expiresAt, revocationEndpoint} = await user.logIn(server)
    assert.deepEqual([client.secret, expiresAt, revocationEndpoint], [undefined, undefined, undefined])
    issuer.intercept['/token'] = (response) => reply(response, 400, {error: 'invalid_grant', error_description: null})
    await refused(user.logIn(server), /: invalid_grant\./)
  })

  inMemory('goes on after a web page and other JSON, and follows a redirect', async ({issuer, server, user}) => {
    const metadata = {...(await metadataOf(issuer)), issuer: `${issuer.url}/acme`}
    const document = {authorization_servers: [`${issuer.url}/acme/`], resource: `${server.target}/`}
    server.intercept = (response, _, {url}) =>
      url === '/.well-known/oauth-protected-resource'
        ? reply(response, 200, document)
        : url !== '/mcp' && webPage(response)
    issuer.metadata.issuer = metadata.issuer
    issuer.intercept = {
      [`${METADATA}/acme`]: webPage,
      '/.well-known/openid-configuration/acme': (response) => reply(response, 200, {status: 'ok'}),
      '/acme/.well-known/openid-configuration': (response) => response.writeHead(302, {location: '/moved'}).end(),
      '/moved': (response) => reply(response, 200, metadata),
    }
    const login = await user.logIn(server)
    assert.deepEqual([login.issuer, login.resource], [metadata.issuer, `${server.target}/`])
  })

  inMemory('takes no metadata from another origin, and an outage for none', async ({issuer, server, user}) => {
    const other = await Issuer.start()
    issuer.intercept[METADATA] = (response) => response.writeHead(302, {location: other.url + METADATA}).end()
    await user.logIn(server)
    assert.deepEqual(other.requests, [])
    issuer.intercept[METADATA] = (response) => reply(response, 503, {})
    await refused(user.logIn(server), /HTTP 503[^]*later/)
  })

  inMemory('names a server with no metadata as the resource, without its query', async ({issuer, server, user}) => {
    const {origin} = new URL(server.target)
    issuer.metadata.issuer = origin
    const metadata = await metadataOf(issuer)
    server.intercept = (response, _, {url}) =>
      url === METADATA ? reply(response, 200, metadata) : !url.startsWith('/mcp') && reply(response, 404, {})
    await user.logIn({target: `${server.target}?key=abcdef`})
    assert.deepEqual(
      [...sent(issuer, '/authorize', 'resource'), ...sent(issuer, '/token', 'resource')],
      [server.target, server.target],
    )
  })

  inMemory('refuses metadata about another server, unless the user names that', async ({issuer, server, user}) => {
    for (const resource of [`${server.target}-2`, `${server.target}/below`, 'api://other']) {
      server.document = {resource}
      await refused(user.logIn(server), /does not match/)
    }
    await refused(user.logIn(server, {resource: false}), /does not match/)
    assert.deepEqual(issuer.requests, [])
    assert.equal((await user.logIn(server, {resource: 'api://other'})).resource, 'api://other')
  })

  inMemory('accepts another issuer only as the exact value given, and remembers it', async ({issuer, server, user}) => {
    const named = (issuer.metadata.issuer = 'https://id.invalid/tenant')
    await refused(user.logIn(server), /run: mcpcli auth login -s \S+ --issuer https:\/\/id.invalid\/tenant$/)
    await refused(user.logIn(server, {issuer: `${named}/`}), /names the issuer/)
    await user.logIn(server, {issuer: named})
    await user.logIn(server)
    issuer.metadata.issuer = issuer.url
    await refused(user.logIn(server), /names the issuer/)

    server.issuer = await Issuer.start()
    server.issuer.metadata.issuer = named
    await refused(user.logIn(server), /names the issuer/)
  })

  inMemory('ignores no slash in the browser’s iss, and spends no such code', async ({issuer, server, user}) => {
    issuer.answer = {iss: `${issuer.url}/`}
    await refused(user.logIn(server), /not from the expected issuer/)
    assert.deepEqual(issuer.at('/token'), [])
  })

  inMemory('suggests no resource, and remembers that or another one', async ({issuer, server, user}) => {
    issuer.answer = ({resource}) => (resource === server.target ? {error: 'invalid_target'} : {})
    await refused(user.logIn(server, {scope: 'read'}), /run: mcpcli auth login -s \S+ --scope read --no-resource$/)
    for (const resource of [false, 'api://notes']) {
      await user.logOut(server)
      issuer.requests = []
      await user.logIn(server, {resource})
      expireTokens(user.box)
      await user.call(server)
      await user.logIn(server)
      const resources = [...sent(issuer, '/authorize', 'resource'), ...sent(issuer, '/token', 'resource')]
      assert.deepEqual(resources, Array(6).fill(resource || undefined))
    }
  })

  inMemory('takes the authorisation server that an entry names', async ({server, user}) => {
    const own = await Issuer.start()
    own.intercept['/custom'] = async (response) => reply(response, 200, await metadataOf(own))
    user.oauth = {authServerMetadataUrl: `${own.url}/custom`}
    assert.equal((await user.logIn(server)).tokenEndpoint, `${own.url}/token`)
    user.oauth = {authorizationUrl: `${own.url}/authorize`, clientId: 'mine', tokenUrl: `${own.url}/token`}
    assert.equal((await user.logIn(server)).client.id, 'mine')
    assert.deepEqual([own.at('/authorize').length, server.issuer.requests], [2, []])
  })

  inMemory('says what is wrong when a login cannot start', async ({issuer, server, user}) => {
    await refused(user.logIn(server, {callbackPort: issuer.server.port}), /in use/)
    issuer.metadata = {authorization_endpoint: 'file:///login'}
    await refused(user.logIn(server), /not safe with file:/)
    issuer.metadata = {registration_endpoint: undefined}
    await refused(user.logIn(server), /does not let a client register[^]*--client-id/)
    issuer.server.stop()
    await refused(user.logIn(server), /Cannot find out how to log in/)
    const keyed = await listen((_, response) => response.writeHead(401).end())
    await refused(user.logIn({target: keyed.origin}), /no OAuth metadata[^]*API key/)
  })
})
