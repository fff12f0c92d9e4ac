import assert from 'node:assert/strict'
import {mkdirSync, readFileSync, utimesSync, writeFileSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'

import {split} from 'shlex'

import {bothWays} from '../support/both-ways.js'
import {listen, stopListeners} from '../support/listeners.js'
import {assertHidden, auth, expireTokens, protectedServer, reply, storedLogins, tokenFiles} from '../support/oauth.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

async function loggedIn(box, options) {
  const parts = await protectedServer(box, options)
  ok(await auth(box, 'login', parts.server))
  return parts
}

const suggestedWords = ({stderr}) => split(/run: mcpcli (.*)/.exec(stderr)[1])

bothWays('a server that wants a login', (scenario) => {
  afterEach(stopListeners)

  for (const transport of ['http', 'sse'])
    scenario(`fails a script with a line that works, over ${transport}`, async (box) => {
      const {issuer, server} = await protectedServer(box, {transport})
      const call = ['call', 't', '-c', box.write('my servers.json', {mcpServers: {work: {url: server.target}}})]
      const refused = failed(await box.run(call), /wants a login \(HTTP 401\)/)
      assert.deepEqual(issuer.requests, [])
      ok(await box.run(suggestedWords(refused)))
      ok(await box.run(call), '{}\n')

      server.needs['tools/call'] = 'write;$(id)'
      const words = suggestedWords(failed(await box.run(call), /more scope/))
      assert.deepEqual(words.slice(-2), ['--scope', 'read write;$(id)'])
      ok(await box.run(words))
      ok(await box.run(call), '{}\n')
      assert.equal(server.puppet.calls.length, 2)
    })

  for (const [transport, revision] of [['http', '2026-07-28'], ['http'], ['sse']])
    scenario(`--login logs in and widens the scope, over ${transport} ${revision ?? 'legacy'}`, async (box) => {
      const {issuer, server} = await protectedServer(box, {script: {revision, tools: [{name: 't'}]}, transport})
      server.needs['tools/call'] = 'write'
      assertHidden(issuer.secrets, ok(await box.call(server, ['--login', '-vv']), '{}\n'))
      assert.deepEqual(
        issuer.at('/authorize').map(({scope}) => scope),
        ['read', 'read write'],
      )
      assert.equal(server.puppet.calls.length, 1)
    })

  scenario('offers a person the login, off the clock', async function (box) {
    needs(this, 'script')
    const {issuer, server} = await protectedServer(box)
    const declined = box.terminal(['call', 't', '-s', server.target])
    await declined.answers(/Log in to .* now\? \[y\/N\] /, 'n')
    assert.equal(await declined.exited(), 1)
    assert.match(declined.text, /mcpcli auth login -s http/)
    assert.equal(await box.terminal(['call', 't', '-s', server.target, '--no-input']).exited(), 1)

    issuer.intercept['/authorize'] = () => sleep(3000)
    const accepted = box.terminal(['call', 't', '-s', server.target, '-t', '2.5'])
    await accepted.answers(/now\? \[y\/N\] /, 'y')
    assert.equal(await accepted.exited(), 0, accepted.text)
    assert.match(accepted.text, /Logged in to .*\n\{\}\n$/)
  })

  scenario('opens the desktop’s browser on the caller’s display', async function (box) {
    if (process.platform !== 'linux') this.skip()
    const {server} = await protectedServer(box)
    ok(await box.run(['list', '-s', 'demo']))
    box.write('bin/xdg-open', `#!/bin/sh\n[ "$DISPLAY" = :7 ] && exec ${box.env.BROWSER} "$1"\n`, 0o755)
    const env = {BROWSER: '', DISPLAY: ':7', PATH: `${box.cwd}/bin:${box.env.PATH}`}
    ok(await box.call(server, ['--login'], {env}), '{}\n')
  })

  scenario('logs in once for a whole batch', async (box) => {
    const {issuer, server} = await loggedIn(box)
    server.needs['tools/call'] = 'write'
    const stdin = '{"tool": "t", "arguments": {}}\n'.repeat(6)
    ok(await box.run(['batch', '-s', server.target, '--login', '--concurrency', '6'], {stdin}))
    assert.deepEqual([issuer.at('/authorize').length, server.puppet.calls.length], [2, 6])
  })

  scenario('stops after three logins, or when the scope was asked for in vain', async (box) => {
    const {issuer, server} = await protectedServer(box)
    issuer.scopeOf = () => undefined
    failed(await box.call(server, ['--login']), /new login did not help/)
    assert.equal(issuer.at('/authorize').length, 3)
    issuer.scopeOf = () => 'nothing'
    failed(await box.call(server, ['--login']), /more scope[^]*did not help/)
    assert.equal(issuer.at('/authorize').length, 4)
  })

  scenario('a refused Authorization header starts no OAuth, and uses no stored token', async (box) => {
    const {issuer, server} = await loggedIn(box)
    const before = issuer.requests.length
    const run = await box.call(server, ['-H', 'Authorization: Bearer hunter2hunter2', '--login', '-vv'])
    assertHidden(['hunter2'], failed(run, /refused the credential.*401/))
    assert.equal(issuer.requests.length, before)
  })

  scenario('a 401 on the optional stream or the closing DELETE starts nothing', async (box) => {
    const script = {tools: [{name: 't', run: (_, peer) => peer.sleep(200).then(() => 'done')}]}
    const {issuer, server} = await loggedIn(box, {script})
    const before = issuer.requests.length
    server.intercept = (response, method) => ['DELETE', 'GET'].includes(method) && reply(response, 401, {})
    assert.equal(ok(await box.call(server, ['--login']), 'done\n').stderr, '')
    assert.ok(server.requests.some(({method, token}) => method === 'GET' && token))
    assert.equal(issuer.requests.length, before)
  })

  scenario('a call whose stream cannot be resumed for want of a login is not sent again', async (box) => {
    const {issuer, server} = await loggedIn(box)
    server.intercept = (response, method, {headers}) =>
      method === 'tools/call'
        ? response.writeHead(200, {'content-type': 'text/event-stream'}).end('id: 1\nretry: 10\ndata:\n\n')
        : headers['last-event-id'] && reply(response, 401, {})
    failed(await box.call(server, ['--login']), /may have run/)
    assert.equal(server.requests.filter(({method}) => method === 'tools/call').length, 1)
    assert.equal(issuer.at('/authorize').length, 1)
  })

  scenario('notices a new login and a logout, though the tool list could be reused', async (box) => {
    const script = {capabilities: {tools: {listChanged: true}}, tools: [{name: 't'}]}
    const {issuer, server} = await loggedIn(box, {script, transport: 'sse'})
    issuer.intercept['/revoke'] = (response) => reply(response, 200, {})
    const list = () => box.run(['list', '-s', server.target])
    ok(await list())
    ok(await auth(box, 'login', server))
    ok(await list())
    const handshakes = server.requests.filter(({method, token}) => method === 'initialize' && token)
    assert.equal(new Set(handshakes.map(({token}) => token)).size, 2)
    ok(await auth(box, 'logout', server))
    failed(await list(), /wants a login/)
  })

  scenario('a token goes to no other origin, and to no other server of the same one', async (box) => {
    const {server} = await loggedIn(box)
    failed(await box.call({target: `${server.target}/other`}), /wants a login/)
    assert.equal(server.requests.at(-1).token, undefined)
    const elsewhere = await box.puppet({tools: [{name: 't'}]}, 'http')
    server.intercept = (response) => response.writeHead(307, {location: elsewhere.target}).end()
    ok(await box.call(server), '{}\n')
    assert.ok(elsewhere.httpRequests.every(({headers}) => !headers.authorization))
  })

  scenario('a token that the server echoes is masked, for every caller', async (box) => {
    const {issuer, server} = await loggedIn(box)
    ok(await box.call(server))
    server.intercept = (response, method, {headers}) => method === 'tools/call' && reply(response, 500, headers)
    const run = await box.call(server, ['-vv', '--json'])
    assert.match(run.stdout, /Bearer \*\*\*/)
    assertHidden(issuer.secrets, run)
  })
})

bothWays('refreshing', (scenario) => {
  afterEach(stopListeners)

  scenario('twenty commands that meet a 401 cause one refresh', async function (box) {
    this.timeout(180_000)
    const {issuer, server} = await loggedIn(box)
    issuer.access.clear()
    issuer.intercept['/token'] = () => sleep(500)
    for (const call of await Promise.all(Array.from({length: 20}, () => box.call(server, ['-t', '0']))))
      ok(call, '{}\n')
    assert.deepEqual([issuer.refreshes.length, server.puppet.calls.length], [1, 20])
  })

  scenario('a failure of the network or a 5xx keeps the tokens', async (box) => {
    const {issuer, server} = await loggedIn(box)
    expireTokens(box)
    const before = storedLogins(box)
    for (const [fault, message] of [
      [(response) => reply(response, 503, {error: 'invalid_grant'}), /Cannot refresh.*HTTP 503/],
      [(response) => response.destroy(), /Cannot refresh.*was lost/],
      [(response) => response.writeHead(403).end('<html>Blocked</html>'), /Cannot refresh.*HTTP 403/],
      [(response) => response.end('access_token=abc'), /Cannot refresh.*not JSON/],
    ]) {
      issuer.intercept['/token'] = fault
      assert.doesNotMatch(failed(await box.call(server), message).stderr, /may have run/)
      assert.deepEqual(storedLogins(box), before)
    }
    issuer.intercept = {}
    ok(await box.call(server), '{}\n')
  })

  scenario('a dead refresh token is tried once, and then a login is asked for', async (box) => {
    const {issuer, server} = await loggedIn(box)
    issuer.access.clear()
    expireTokens(box)
    issuer.intercept['/token'] = (response) => reply(response, 400, {error: 'invalid_grant'})
    for (let run = 0; run < 2; run++) failed(await box.call(server), /no longer accepts the login[^]*auth login -s/)
    assert.equal(issuer.refreshes.length, 1)
    const status = await auth(box, 'status', server)
    assert.deepEqual([status.status, /expired/.test(status.stdout)], [1, true])
  })

  scenario('Ctrl-C during a refresh does not lose the new tokens', async (box) => {
    const {issuer, server} = await loggedIn(box)
    expireTokens(box)
    const call = box.start(['call', 't', '-s', server.target])
    issuer.intercept['/token'] = () => (call.child.kill('SIGINT'), sleep(500))
    assert.equal((await call.done).status, 130)
    await until(() => storedLogins(box)[0].refreshToken === issuer.secrets.at(-1) && issuer.secrets.length === 5)
  })
})

describe('the token file', () => {
  afterEach(stopListeners)

  scenario('of version 1 opens, and keeps a refresh token that is not rotated', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const text = readFileSync(new URL('../fixtures/tokens/version-1.json', import.meta.url), 'utf8')
    const name = `~/.local/state/mcpcli/tokens/127.0.0.1_${new URL(server.target).port}.json`
    box.write(name, text.replaceAll('SERVER', server.target).replaceAll('ISSUER', issuer.url))
    issuer.access.set('fresh', 'read')
    issuer.intercept['/token'] = (response) => reply(response, 200, {access_token: 'fresh', token_type: 'bearer'})
    assert.equal(json(await auth(box, 'status', server, ['--json']))[0].state, 'renewable')
    ok(await box.call(server), '{}\n')
    const [{client_secret, refresh_token, resource}] = issuer.refreshes
    assert.deepEqual(
      [client_secret, refresh_token, resource],
      ['fixture-client-secret', 'fixture-refresh-token', server.target],
    )
    const [{callbackPort, expiresAt, refreshToken}] = storedLogins(box)
    assert.deepEqual([callbackPort, expiresAt, refreshToken], [8976, undefined, 'fixture-refresh-token'])
  })

  scenario('is never overwritten when it is newer or damaged', async (box) => {
    const {issuer, server} = await loggedIn(box)
    const [path] = tokenFiles(box)
    const whole = readFileSync(path, 'utf8')
    for (const [text, message] of [
      [whole.replace('"version": 1', '"version": 2'), /newer mcpcli/],
      [whole.slice(0, -20), /damaged/],
      [whole.replace('accessToken', 'token'), /damaged/],
    ]) {
      writeFileSync(path, text)
      const runs = [await box.call(server), await auth(box, 'login', server), await auth(box, 'logout', server)]
      assertHidden(issuer.secrets, ...runs.map((run) => failed(run, message)))
      assert.equal(readFileSync(path, 'utf8'), text)
    }
  })

  scenario('outlives the lock of a killed process', async (box) => {
    const {server} = await loggedIn(box)
    expireTokens(box)
    const lock = `${tokenFiles(box)[0]}.lock`
    mkdirSync(lock)
    utimesSync(lock, 1, 1)
    ok(await box.call(server), '{}\n')
  })
})

bothWays('client credentials', (scenario) => {
  afterEach(stopListeners)
  const client = {MCPCLI_CLIENT_ID: 'bot', MCPCLI_CLIENT_SECRET: 'machine-secret'}

  scenario('go only to the named issuer, or to that of an explicit login', async (box) => {
    const {issuer, server} = await protectedServer(box)
    failed(await box.call(server, [], {env: client}), /MCPCLI_CLIENT_ISSUER, or run: mcpcli auth login/)
    const wrong = {...client, MCPCLI_CLIENT_ISSUER: (await listen()).origin}
    failed(await box.call(server, ['--login'], {env: wrong}), /were not sent/)
    assert.deepEqual(issuer.at('/token'), [])
    ok(await box.call(server, ['--login'], {env: client}), '{}\n')
    issuer.access.clear()
    ok(await box.call(server, [], {env: client}), '{}\n')
    assert.deepEqual(
      issuer.at('/token').map(({grant_type}) => grant_type),
      Array(2).fill('client_credentials'),
    )
  })

  scenario('share one token, widen it by themselves, and leave a person’s login alone', async (box) => {
    const {issuer, server} = await loggedIn(box)
    const [personal] = storedLogins(box)
    const env = {...client, MCPCLI_CLIENT_ISSUER: `${issuer.url}/`}
    for (const call of await Promise.all([1, 2, 3].map(() => box.call(server, [], {env})))) ok(call, '{}\n')
    server.needs['tools/call'] = 'write'
    ok(await box.call(server, [], {env}), '{}\n')
    failed(await box.call(server, [], {env: {...env, MCPCLI_CLIENT_SCOPE: 'read'}}), /more scope/)
    assert.deepEqual(
      issuer
        .at('/token')
        .slice(1)
        .map(({scope}) => scope),
      ['read', 'read write', 'read'],
    )
    assert.deepEqual(storedLogins(box)[0], personal)
  })

  scenario('that are wrong or incomplete get a clear error, which does not show them', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const call = (env) => box.call(server, ['--login'], {env: {MCPCLI_CLIENT_ID: 'bot', ...env}})
    failed(await call({}), /neither a secret nor a key/, 2)
    failed(await call({MCPCLI_CLIENT_SECRET_FILE: 'missing'}), /Cannot read missing/, 2)
    assertHidden(['not-a-key'], failed(await call({MCPCLI_CLIENT_KEY: 'not-a-key'}), /not an RSA, EC or Ed25519/))
    issuer.intercept['/token'] = (response) =>
      reply(response, 401, {error: 'invalid_client', error_description: `machine-secret ${btoa('bot:machine-secret')}`})
    failed(await call(client), /as the client bot: \*\*\* \*\*\* \(invalid_client\)/)
  })
})
