import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {split} from 'shlex'

import {bothWays} from '../support/both-ways.js'
import {stopListeners} from '../support/listeners.js'
import {assertHidden, auth, expireTokens, protectedServer, reply, storedLogins} from '../support/oauth.js'
import {needs, until} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'
import {User} from './user.js'

async function loggedIn(box, options) {
  const parts = await protectedServer(box, options)
  await new User(box).logIn(parts.server)
  parts.server.requests = []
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

  scenario.always('offers a person the login, off the clock', async function (box) {
    needs(this, 'script')
    const {issuer, server} = await protectedServer(box)
    const declined = box.terminal(['call', 't', '-s', server.target])
    await declined.answers(/Log in to .* now\? \[y\/N\] /, 'n')
    assert.equal(await declined.exited(), 1)
    assert.match(declined.text, /mcpcli auth login -s http/)
    assert.equal(await box.terminal(['call', 't', '-s', server.target, '--no-input']).exited(), 1)

    issuer.intercept['/authorize'] = () => sleep(1700)
    const accepted = box.terminal(['call', 't', '-s', server.target, '-t', '1.5'])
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
    ok(await box.run(['list', '-s', server.target]), /^t/)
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

  scenario('commands that meet a 401 together cause one refresh', async (box) => {
    const {issuer, server} = await loggedIn(box)
    issuer.access.clear()
    issuer.intercept['/token'] = () => sleep(500)
    for (const call of await Promise.all(Array.from({length: 5}, () => box.call(server, ['-t', '0'])))) ok(call, '{}\n')
    assert.deepEqual([issuer.refreshes.length, server.puppet.calls.length], [1, 5])
  })

  scenario('a disk with no room for the answer leaves the refresh token unspent', async function (box) {
    needs(this, 'sh')
    const {issuer, server} = await loggedIn(box)
    issuer.access.clear()
    const call = [process.execPath, box.executable, 'call', 't', '-s', server.target, '--keep-alive', '0']
    failed(await box.launch('sh', ['-c', 'ulimit -f 0; exec "$@"', 'sh', ...call]).done, /Cannot write .*tokens/)
    assert.deepEqual(issuer.refreshes, [])
    ok(await box.call(server), '{}\n')
  })

  scenario.always('Ctrl-C during a refresh does not lose the new tokens', async (box) => {
    const {issuer, server} = await loggedIn(box)
    expireTokens(box)
    const call = box.start(['call', 't', '-s', server.target])
    issuer.intercept['/token'] = () => (call.child.kill('SIGINT'), sleep(500))
    assert.equal((await call.done).status, 130)
    await until(() => storedLogins(box)[0].refreshToken === issuer.secrets.at(-1) && issuer.secrets.length === 5)
  })
})

bothWays('a login with no browser', (scenario) => {
  afterEach(stopListeners)

  scenario('by client credentials needs their issuer, or --login', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const env = {MCPCLI_CLIENT_ID: 'bot', MCPCLI_CLIENT_SECRET_FILE: box.write('secret', 'machine-secret\n')}
    failed(await box.call(server, [], {env}), /MCPCLI_CLIENT_ISSUER, or run: mcpcli auth login/)
    assert.deepEqual(issuer.at('/token'), [])
    assertHidden(['machine-secret'], ok(await box.call(server, ['--login', '-vv'], {env}), '{}\n'))
    assert.equal(issuer.at('/token')[0].headers.authorization, `Basic ${btoa('bot:machine-secret')}`)
  })

  scenario('by a workload’s JWT is tried once', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const env = {MCPCLI_CLIENT_ISSUER: issuer.url, MCPCLI_CLIENT_JWT_FILE: box.write('jwt', 'made-up-jwt\n')}
    issuer.intercept['/token'] = (response, {assertion}) =>
      reply(response, 400, {error: 'invalid_grant', error_description: `not ${assertion}`})
    failed(await box.call(server, ['--login'], {env}), /not \*\*\* \(invalid_grant\)/)
    assert.deepEqual(
      issuer.at('/token').map(({assertion}) => assertion),
      ['made-up-jwt'],
    )
    issuer.intercept = {}
    ok(await box.call(server, [], {env}), '{}\n')
  })
})
