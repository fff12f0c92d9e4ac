import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'

import {freePort, listen} from '../support/listeners.js'
import {expireTokens, Issuer, reply, tokenFiles} from '../support/oauth.js'
import {inMemory, refused, sent} from './user.js'

const redirectOf = async (url) => (await fetch(url, {redirect: 'manual'})).headers.get('location')

describe('the client of a login', () => {
  inMemory('registers as public, else for a secret in the form, else for Basic', async ({issuer, server, user}) => {
    const methods = ['client_secret_basic', 'client_secret_post', 'none']
    issuer.intercept['/register'] = (response, {redirect_uris, token_endpoint_auth_method: method}) =>
      reply(response, 201, {client_id: 'made', client_secret: method === 'none' ? undefined : 'made-up', redirect_uris})
    for (const count of [1, 2, 3]) {
      issuer.metadata.token_endpoint_auth_methods_supported = methods.slice(0, count)
      await user.logIn(server)
      await user.logOut(server)
    }
    assert.deepEqual(sent(issuer, '/register', 'token_endpoint_auth_method'), methods)
    assert.deepEqual(
      issuer
        .at('/token')
        .map(({client_id, client_secret, headers}) => [client_id, client_secret, headers.authorization]),
      [
        [undefined, undefined, `Basic ${btoa('made:made-up')}`],
        ['made', 'made-up', undefined],
        ['made', undefined, undefined],
      ],
    )
  })

  inMemory('is reused on its port after a refresh, and at a step-up with none', async ({issuer, server, user}) => {
    await user.logIn(server)
    issuer.tokens = () => ({refresh_token: undefined})
    await user.logIn(server)
    server.needs['tools/call'] = 'write'
    await user.stepUp(server)
    assert.deepEqual([issuer.at('/register').length, issuer.refreshes.length], [1, 1])
    assert.equal(new Set(sent(issuer, '/authorize', 'redirect_uri')).size, 1)
  })

  inMemory('is registered anew if it may be dead, or its port is taken', async ({issuer, server, user}) => {
    await user.logIn(server)
    for (const status of [401, 503]) {
      issuer.intercept['/token'] = (response, form) =>
        form.refresh_token && reply(response, status, {error: 'invalid_client'})
      await user.logIn(server)
    }
    issuer.intercept = {}
    await listen(undefined, {port: Number(new URL(user.logins[0].client.redirectUri).port)})
    await user.logIn(server)
    assert.deepEqual(sent(issuer, '/authorize', 'client_id'), ['client-1', 'client-2', 'client-3', 'client-4'])
  })

  inMemory('is registered anew if the provider holds it to its first scope', async ({issuer, server, user}) => {
    await user.logIn(server)
    issuer.answer = ({client_id}) => (client_id === 'client-1' ? {error: 'invalid_scope'} : {})
    server.needs['tools/call'] = 'write'
    await user.stepUp(server)
    assert.deepEqual(sent(issuer, '/register', 'scope'), ['read', 'read write'])
    await user.call(server)
  })

  inMemory('is remembered with its redirect and parameters, at that issuer only', async ({issuer, server, user}) => {
    const redirectUri = `http://localhost:${await freePort()}`
    user.env = {MCPCLI_CLIENT_SECRET: 'my-secret'}
    await user.logIn(server, {clientId: 'mine', parameters: {access_type: '', audience: 'notes'}, redirectUri})
    user.env = {}
    await user.logIn(server)
    const asked = issuer
      .at('/authorize')
      .map((query) => [query.client_id, query.redirect_uri, query.audience, query.access_type])
    assert.deepEqual(asked, Array(2).fill(['mine', redirectUri, 'notes', undefined]))
    assert.equal(issuer.at('/token')[1].headers.authorization, `Basic ${btoa('mine:my-secret')}`)

    server.issuer = await Issuer.start()
    await user.logIn(server)
    assert.doesNotMatch(JSON.stringify(server.issuer.requests), /mine|Basic|notes/)
    assert.deepEqual(
      user.logins.map((login) => login.issuer),
      [server.issuer.url],
    )
  })

  inMemory('comes from the entry, whose redirect may leave the port open', async ({issuer, server, user}) => {
    user.oauth = {clientId: 'configured', redirectUri: 'http://localhost/oauth/callback', scope: 'read extra'}
    await user.logIn(server)
    const [{client_id, redirect_uri, scope}] = issuer.at('/authorize')
    assert.deepEqual([client_id, scope], ['configured', 'read extra'])
    assert.match(redirect_uri, /^http:\/\/localhost:\d+\/oauth\/callback$/)
  })

  inMemory('is a metadata document only where the server takes one', async ({issuer, server, user}) => {
    const clientMetadataUrl = 'https://client.invalid/mcpcli.json'
    await user.logIn(server, {clientMetadataUrl})
    issuer.metadata.client_id_metadata_document_supported = true
    await user.logIn(server, {clientMetadataUrl})
    assert.deepEqual(sent(issuer, '/authorize', 'client_id'), ['client-1', clientMetadataUrl])
  })

  inMemory('keeps an entry’s secret where it was first sent, until logout', async ({box, issuer, server, user}) => {
    user.oauth = {clientId: 'mine', clientSecret: 'from-config'}
    issuer.intercept['/token'] = (response) => reply(response, 400, {error: 'invalid_grant'})
    await refused(user.logIn(server), /invalid_grant/)
    const other = (server.issuer = await Issuer.start())
    await refused(user.logIn(server), /so it was not sent[^]*mcpcli auth logout -s http/)
    await user.logIn(server, {clientId: 'another'})
    other.metadata.issuer = issuer.url
    await refused(user.logIn(server, {issuer: issuer.url}), /so it was not sent/)
    assert.doesNotMatch(JSON.stringify(other.requests), /mine|Basic/)

    await user.logOut(server)
    assert.deepEqual(tokenFiles(box), [])
    other.metadata = {}
    await user.logIn(server)
    assert.equal(other.at('/token').at(-1).headers.authorization, `Basic ${btoa('mine:from-config')}`)
  })

  inMemory('takes a secret that came from a command from the entry each time', async ({box, issuer, server, user}) => {
    const identity = {oauth: {clientId: 'mine', clientSecret: '${cmd:vault}'}}
    user.oauth = {clientId: 'mine', clientSecret: 'from-vault'}
    await user.logIn(server, {identity})
    issuer.access.clear()
    user.oauth = undefined
    await refused(user.call(server), /is not stored[^]*the name of that entry/)
    user.oauth = {clientId: 'mine', clientSecret: 'rotated'}
    await user.call(server)
    assert.deepEqual(
      issuer.refreshes.map(({headers}) => headers.authorization),
      [`Basic ${btoa('mine:rotated')}`],
    )
    assert.doesNotMatch(readFileSync(tokenFiles(box)[0], 'utf8'), /from-vault|rotated/)
  })
})

describe('the scope of a login', () => {
  inMemory('is sent as given, and remembered', async ({issuer, server, user}) => {
    issuer.metadata.scopes_supported = ['offline_access']
    await user.logIn(server, {scope: 'b a'})
    server.document.scopes_supported = ['more']
    await user.logIn(server)
    assert.deepEqual(sent(issuer, '/authorize', 'scope'), ['b a', 'b a'])
  })

  inMemory('keeps a step-up until the server renames its scopes', async ({issuer, server, user}) => {
    await user.logIn(server)
    server.needs['tools/call'] = 'write'
    await user.stepUp(server)
    server.needs = {}
    await user.logIn(server)
    server.needs['tools/call'] = 'notes:read'
    await user.logIn(server)
    assert.deepEqual(sent(issuer, '/authorize', 'scope'), ['read', 'read write', 'read write', 'notes:read'])
  })

  inMemory('loses a given scope that the server has withdrawn, at a step-up too', async ({issuer, server, user}) => {
    server.document.scopes_supported = ['read', 'write']
    await user.logIn(server, {scope: 'read write'})
    server.document.scopes_supported = ['read', 'notes:write']
    server.needs['tools/call'] = 'notes:write'
    await user.stepUp(server)
    assert.deepEqual(sent(issuer, '/authorize', 'scope'), ['read write', 'read notes:write'])
  })

  inMemory('is asked for without what was remembered, if the provider refuses that', async ({issuer, server, user}) => {
    await user.logIn(server, {clientId: 'mine', scope: 'read old'})
    issuer.answer = ({scope}) => (scope.includes('old') ? {error: 'invalid_scope'} : {})
    await user.logIn(server)
    await refused(user.logIn(server, {scope: 'old'}), /invalid_scope[^]*--scope/)
    assert.deepEqual(sent(issuer, '/authorize', 'scope'), ['read old', 'read old', 'read', 'old'])
  })
})

describe('the consent page', () => {
  const withOfflineAccess = (title, test) =>
    inMemory(title, (parts) => {
      parts.issuer.metadata.scopes_supported = ['offline_access']
      return test({...parts, prompts: () => sent(parts.issuer, '/authorize', 'prompt')})
    })

  withOfflineAccess('is not forced where a refresh token comes without it', async ({issuer, server, user}) => {
    await user.logIn(server)
    const asked = issuer.at('/authorize').map(({access_type, prompt, scope}) => [access_type, prompt, scope])
    assert.deepEqual(asked, [['offline', undefined, 'read offline_access']])
  })

  withOfflineAccess('is asked for once in the same tab, and then at once', async ({issuer, prompts, server, user}) => {
    issuer.tokens = ({prompt}) => (prompt ? {} : {refresh_token: undefined})
    await user.logIn(server)
    assert.match(await user.page, /Logged in/)
    expireTokens(user.box)
    await user.call(server)
    await user.logIn(server)
    assert.deepEqual([prompts(), issuer.at('/register').length], [[undefined, 'consent', 'consent'], 1])

    issuer.answer = ({prompt}) => (prompt ? {error: 'consent_required'} : {})
    issuer.tokens = () => ({})
    assert.equal((await user.logIn(server)).consent, undefined)
  })

  withOfflineAccess(
    'that is refused leaves the login, and is not tried again',
    async ({issuer, prompts, server, user}) => {
      issuer.tokens = () => ({refresh_token: undefined})
      issuer.answer = ({prompt}) => (prompt ? {error: 'consent_required'} : {})
      await user.logIn(server)
      assert.match(user.stderr, /Warning: Cannot get a refresh token: consent_required/)
      await user.call(server)
      await user.logIn(server)
      assert.deepEqual(prompts(), [undefined, 'consent', undefined])
    },
  )
})

describe('the browser’s answer', () => {
  inMemory('is turned away with another state or path, and the login goes on', async ({issuer, server, user}) => {
    user.browse = async (url) => {
      const callback = await redirectOf(url)
      const wrong = [
        await fetch(callback.replace('state=', 'state=x')),
        await fetch(callback.replace('/callback', '/x')),
      ]
      const spent = issuer.at('/token').length
      return [...wrong.map(({status}) => status), spent, (await fetch(callback)).status]
    }
    await user.logIn(server)
    assert.deepEqual(await user.page, [400, 404, 0, 200])
  })

  inMemory('is shown as text if it is a refusal', async ({box, issuer, server, user}) => {
    issuer.answer = {error: 'access_denied', error_description: '<script>no</script>\x1b]0;title\x07'}
    const {shown} = await user.logIn(server).then(assert.fail, (error) => error)
    assert.match(shown, /no<.*\(access_denied\)/)
    assert.ok(!shown.includes('\x1b'))
    assert.match(await user.page, /The login failed.*&#60;script&#62;no/)
    assert.deepEqual(tokenFiles(box), [])
  })

  inMemory('is masked if the provider echoes it', async ({issuer, server, user}) => {
    issuer.answer = {code: '4/0A+code'}
    issuer.intercept['/token'] = (response, {code, code_verifier}) =>
      reply(response, 400, {
        error: 'invalid_grant',
        error_description: `bad ${code} ${encodeURIComponent(code)} ${code_verifier}`,
      })
    await refused(user.logIn(server), /bad \*\*\* \*\*\* \*\*\* \(invalid_grant\)/)
  })
})
