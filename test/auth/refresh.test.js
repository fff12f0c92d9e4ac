import assert from 'node:assert/strict'
import {readFileSync, writeFileSync} from 'node:fs'

import {expireTokens, reply, tokenFiles} from '../support/oauth.js'
import {inMemory, refused, sent} from './user.js'

describe('a refresh', () => {
  inMemory('sends the login’s resource and granted scope, and keeps its identity', async ({issuer, server, user}) => {
    issuer.tokens = () => ({scope: 'read'})
    await user.logIn(server, {scope: 'read write'})
    const identity = await user.call(server)
    issuer.access.clear()
    assert.deepEqual(await Promise.all(Array.from({length: 20}, () => user.call(server))), Array(20).fill(identity))
    assert.deepEqual(
      issuer.refreshes.map(({resource, scope}) => [resource, scope]),
      [[server.target, 'read']],
    )
    await user.logIn(server)
    assert.notEqual(await user.call(server), identity)
  })

  inMemory('keeps the refresh token if the new one is empty or null', async ({issuer, server, user}) => {
    const {refreshToken} = await user.logIn(server)
    for (const refresh_token of ['', null]) {
      const access_token = `after-${refresh_token}`
      issuer.access.clear()
      issuer.access.set(access_token, 'read')
      issuer.intercept['/token'] = (response) =>
        reply(response, 200, {access_token, refresh_token, token_type: 'bearer'})
      await user.call(server)
      assert.equal(user.logins[0].refreshToken, refreshToken)
    }
  })

  inMemory('that a new login has sent is stored, though that is interrupted', async ({issuer, server, user}) => {
    await user.logIn(server)
    issuer.intercept['/token'] = (response) => {
      user.interrupts.raise('SIGINT')
      return setTimeout(reply, 20, response, 200, {access_token: 'next', refresh_token: 'the-only-one'})
    }
    await assert.rejects(user.logIn(server), {code: 'INTERRUPTED'})
    assert.deepEqual([user.logins[0].refreshToken, issuer.at('/authorize').length], ['the-only-one', 1])
  })

  inMemory('changes nothing after a lost connection, a 429 or a 5xx', async ({issuer, server, user}) => {
    await user.logIn(server)
    issuer.access.clear()
    const before = user.logins
    for (const [fault, message] of [
      [(response) => reply(response, 503, {error: 'invalid_grant'}), /Cannot refresh.*HTTP 503/],
      [(response) => reply(response, 429, {error: 'slow_down'}), /Cannot refresh.*HTTP 429/],
      [(response) => response.destroy(), /Cannot refresh.*was lost/],
      [(response) => response.end('access_token=abc'), /Cannot refresh.*not JSON[^]*mcpcli auth login -s http\S+$/],
    ]) {
      issuer.intercept['/token'] = fault
      await assert.rejects(
        user.call(server),
        ({code, facts, shown}) => code === 'AUTH_FAILED' && facts.unsent && message.test(shown),
      )
      assert.deepEqual(user.logins, before)
    }
    issuer.intercept = {}
    await user.call(server)
  })

  for (const [status, error] of [
    [400, 'invalid_grant'],
    [401, 'invalid_target'],
    [200, 'bad_refresh_token'],
  ])
    inMemory(`that is refused with ${error} is tried once, and ends the login`, async ({issuer, server, user}) => {
      await user.logIn(server)
      issuer.access.clear()
      issuer.intercept['/token'] = (response) => reply(response, status, {error})
      for (let run = 0; run < 2; run++)
        await refused(user.call(server), new RegExp(`refused \\(${error}`), 'AUTH_REQUIRED')
      assert.deepEqual([issuer.refreshes.length, user.state], [1, 'expired'])
    })

  inMemory('that a firewall refuses asks for a login, and works again later', async ({box, issuer, server, user}) => {
    await user.logIn(server)
    issuer.access.clear()
    expireTokens(box)
    issuer.intercept['/token'] = (response) => response.writeHead(403).end('<html>Blocked</html>')
    await refused(user.call(server), /refused \(HTTP 403/, 'AUTH_REQUIRED')
    assert.deepEqual([issuer.refreshes.length, user.state], [1, 'expired'])
    issuer.intercept = {}
    await user.call(server)
    expireTokens(box)
    assert.equal(user.state, 'renewable')
  })
})

describe('the token file', () => {
  function install(box, {issuer, server}, fixture) {
    const text = readFileSync(new URL(`../fixtures/tokens/${fixture}.json`, import.meta.url), 'utf8')
    const name = `~/.local/state/mcpcli/tokens/127.0.0.1_${new URL(server.target).port}.json`
    box.write(name, text.replaceAll('SERVER', server.target).replaceAll('ISSUER', issuer.url))
    issuer.access.set('fresh', 'read')
    issuer.intercept['/token'] = (response, {code}) =>
      !code && reply(response, 200, {access_token: 'fresh', token_type: 'bearer'})
  }

  inMemory('of 0.1.0 refreshes, and gives the next login its client and scope', async ({box, issuer, server, user}) => {
    install(box, {issuer, server}, 'version-1')
    assert.equal(user.state, 'renewable')
    await user.call(server)
    const [{client_secret, refresh_token, resource}] = issuer.refreshes
    assert.deepEqual(
      [client_secret, refresh_token, resource],
      ['fixture-client-secret', 'fixture-refresh-token', server.target],
    )
    const [{callbackPort, expiresAt, refreshToken}] = user.logins
    assert.deepEqual([callbackPort, expiresAt, refreshToken], [8976, undefined, 'fixture-refresh-token'])

    await user.logIn(server, {callbackPort: 0})
    const [{client_id, scope}] = issuer.at('/authorize')
    assert.deepEqual([client_id, scope], ['fixture-client', 'read offline_access'])
  })

  inMemory('of 0.1.0 does not keep a scope that the server has renamed', async ({box, issuer, server, user}) => {
    install(box, {issuer, server}, 'version-1')
    server.needs['tools/call'] = 'notes:read'
    await user.logIn(server, {callbackPort: 0})
    assert.deepEqual(sent(issuer, '/authorize', 'scope'), ['offline_access notes:read'])
  })

  inMemory('with every optional member opens whole', async ({box, issuer, server, user}) => {
    install(box, {issuer, server}, 'version-1-full')
    const [{accessToken, expiresAt, tokenType, ...kept}] = user.logins
    await user.call(server)
    assert.deepEqual([accessToken, tokenType, expiresAt < '2002'], ['fixture-access-token', 'DPoP', true])
    assert.deepEqual(user.logins.at(-1), {...kept, accessToken: 'fresh'})
    assert.ok(issuer.refreshes[0].headers.dpop)
    user.oauth = {clientId: 'fixture-bound', clientSecret: 'made-up'}
    issuer.metadata.issuer = 'https://id.invalid'
    await refused(user.logIn(server), /secret is for the issuer https:\/\/first.invalid/)
  })

  inMemory('is never overwritten when it is newer or damaged', async ({box, issuer, server, user}) => {
    await user.logIn(server)
    const [path] = tokenFiles(box)
    const whole = readFileSync(path, 'utf8')
    for (const [text, message] of [
      [whole.replace('"version": 1', '"version": 2'), /^\S+ has version 2, from a newer mcpcli/],
      [whole.slice(0, -20), /^\S+ is damaged/],
      [whole.replace('accessToken', 'token'), /^\S+ is damaged/],
    ]) {
      writeFileSync(path, text)
      for (const verb of ['call', 'logIn', 'logOut']) await refused(user[verb](server), message, 'CONFIG')
      assert.equal(readFileSync(path, 'utf8'), text)
    }
    assert.equal(issuer.at('/authorize').length, 1)
  })
})
