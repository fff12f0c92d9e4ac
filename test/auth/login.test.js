import assert from 'node:assert/strict'
import {statSync} from 'node:fs'
import {dirname} from 'node:path'

import {freePort, listen, stopListeners} from '../support/listeners.js'
import {
  assertHidden,
  auth,
  expireTokens,
  Issuer,
  protectedServer,
  reply,
  storedLogins,
  tokenFiles,
} from '../support/oauth.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const LOGIN_URL = /http\S+\/authorize\S+(?=\n)/
const redirectOf = async (url) => (await fetch(url, {redirect: 'manual'})).headers.get('location')

async function startLogin(box, server, args = [], options) {
  const login = box.start(['auth', 'login', '-s', server.target, ...args], {stdin: null, ...options})
  const [url] = await until(() => LOGIN_URL.exec(login.output().stderr))
  return {...login, url}
}

describe('auth login', () => {
  afterEach(stopListeners)

  scenario('stores the tokens for the user alone, and sends -H headers to the server only', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const status = json(await auth(box, 'login', server, ['-H', 'X-Gateway: open-sesame', '--json']))
    assert.deepEqual([status.state, status.issuer, status.scope], ['active', issuer.url, 'read'])
    const [file] = tokenFiles(box)
    assert.deepEqual([statSync(file).mode & 0o777, statSync(dirname(file)).mode & 0o777], [0o600, 0o700])
    assert.deepEqual(
      [issuer.at('/authorize')[0].resource, issuer.at('/token')[0].resource],
      [server.target, server.target],
    )
    assert.ok(server.requests.every(({headers}) => headers['x-gateway'] === 'open-sesame'))
    assert.ok(issuer.requests.every(({headers}) => !headers['x-gateway']))
  })

  scenario('takes a client, a port and scopes, and remembers them for the next login', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const port = await freePort()
    const flags = ['--client-id', 'mine', '--callback-port', String(port), '--scope', 'read', '--scope', 'a b']
    ok(await auth(box, 'login', server, flags, {env: {MCPCLI_CLIENT_SECRET: 'my-secret'}}))
    ok(await auth(box, 'login', server))
    expireTokens(box)
    ok(await box.call(server), '{}\n')
    const asked = issuer.at('/authorize').map(({client_id, redirect_uri, scope}) => [client_id, redirect_uri, scope])
    assert.deepEqual(asked, Array(2).fill(['mine', `http://127.0.0.1:${port}/callback`, 'read a b']))
    const proofs = issuer.at('/token').map(({headers}) => headers.authorization)
    assert.deepEqual(proofs, Array(3).fill(`Basic ${btoa('mine:my-secret')}`))

    server.issuer = await Issuer.start()
    ok(await auth(box, 'login', server))
    assert.doesNotMatch(JSON.stringify(server.issuer.requests), /mine|Basic/)
    assert.deepEqual(
      storedLogins(box).map(({issuer}) => issuer),
      [server.issuer.url],
    )
  })

  scenario('takes a client from the entry’s oauth key', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const oauth = {clientId: 'configured', clientSecret: 'from-config', scopes: ['read', 'extra']}
    const config = box.write('servers.json', {mcpServers: {work: {oauth, url: server.target}}})
    ok(await box.run(['call', 't', '-c', config, '--login']), '{}\n')
    assert.equal(issuer.at('/authorize')[0].scope, 'read extra')
    assert.equal(issuer.at('/token')[0].headers.authorization, `Basic ${btoa('configured:from-config')}`)
  })

  scenario('uses a metadata document only where the server takes one', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const document = 'https://client.invalid/mcpcli.json'
    ok(await auth(box, 'login', server, ['--client-metadata-url', document]))
    issuer.metadata.client_id_metadata_document_supported = true
    ok(await auth(box, 'login', server, ['--client-metadata-url', document]))
    assert.deepEqual(
      issuer.at('/authorize').map(({client_id}) => client_id),
      ['client-1', document],
    )
  })

  scenario('finds the login of a server that also lets strangers in', async (box) => {
    const {issuer, server} = await protectedServer(box)
    issuer.scopeOf = () => 'read'
    const document = {authorization_servers: [issuer.url], resource: server.target, scopes_supported: ['a', 'b']}
    server.intercept = (response, _, {url}) => url.startsWith('/.well-known/') && reply(response, 200, document)
    assert.equal(json(await auth(box, 'login', server, ['--json'])).scope, 'a b')
    ok(await box.call(server), '{}\n')
    assert.ok(issuer.access.has(server.requests.at(-1).token))
  })

  scenario('over SSH, reads the redirected URL from stdin', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const login = await startLogin(box, server, [], {env: {BROWSER: '', DISPLAY: ':0', SSH_CONNECTION: 'a 1 b 22'}})
    login.child.stdin.write(` ${await redirectOf(login.url)}\r\n`)
    assertHidden(issuer.secrets, ok(await login.done))
    ok(await box.call(server), '{}\n')
  })

  scenario('on a terminal, hides what is pasted and asks again after a wrong paste', async function (box) {
    needs(this, 'script')
    const {issuer, server} = await protectedServer(box)
    const terminal = box.terminal(['auth', 'login', '-s', server.target, '--no-browser'])
    const [url] = await terminal.sees(LOGIN_URL)
    await terminal.answers(/Paste.*: /, url.replace('state=', 'state=x'))
    await terminal.answers(/state is missing or different[^]*Paste.*: /, await redirectOf(url))
    assert.equal(await terminal.exited(), 0)
    assertHidden(issuer.secrets, {stderr: terminal.text})
  })

  scenario('turns away a callback with another state, and goes on waiting', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const login = await startLogin(box, server, ['--no-browser'], {stdin: ''})
    const callback = await redirectOf(login.url)
    assert.equal((await fetch(callback.replace('state=', 'state=x'))).status, 400)
    assert.equal((await fetch(new URL('/favicon.ico', callback))).status, 404)
    assert.deepEqual(issuer.at('/token'), [])
    assert.match(await (await fetch(callback)).text(), /Logged in/)
    ok(await login.done)
  })

  scenario('gives up when nothing comes back, and on Ctrl-C', async (box) => {
    const {server} = await protectedServer(box)
    failed(
      await auth(box, 'login', server, ['--no-browser', '-t', '0.2'], {stdin: null}),
      /No answer came back.* 0.2 s/,
    )
    failed(await auth(box, 'login', server, ['-t', '0.2'], {env: {BROWSER: 'no-such-browser'}}), /No browser[^]*Paste/)
    const login = await startLogin(box, server, ['--no-browser'])
    login.child.kill('SIGINT')
    failed(await login.done, /Interrupted/, 130)
  })

  scenario('shows a refusal as text, on the page and in the terminal', async (box) => {
    const {issuer, lastPage, server} = await protectedServer(box)
    issuer.answer = {error: 'access_denied', error_description: '<script>no</script>\x1b]0;title\x07'}
    assert.ok(!failed(await auth(box, 'login', server), /no<.*\(access_denied\)/).stderr.includes('\x1b'))
    assert.match(await lastPage(), /The login failed.*&#60;script&#62;no/)
    assert.deepEqual(tokenFiles(box), [])
  })

  scenario('spends no code that another issuer sent, and masks one that is echoed', async (box) => {
    const {issuer, server} = await protectedServer(box)
    issuer.answer = {iss: 'https://other.invalid'}
    failed(await auth(box, 'login', server), /not from the expected issuer/)
    assert.deepEqual(issuer.at('/token'), [])
    issuer.answer = {code: '4/0A+code'}
    issuer.intercept['/token'] = (response, {code, code_verifier}) =>
      reply(response, 400, {
        error: 'invalid_grant',
        error_description: `bad ${code} ${encodeURIComponent(code)} ${code_verifier}`,
      })
    failed(await auth(box, 'login', server), /bad \*\*\* \*\*\* \*\*\* \(invalid_grant\)/)
  })

  scenario('says what is wrong when a login cannot start', async (box) => {
    const {issuer, server} = await protectedServer(box)
    const busy = await listen()
    failed(await auth(box, 'login', server, ['--callback-port', String(busy.port)]), /in use/)
    failed(await auth(box, 'login', server, ['--client-metadata-url', 'http://a.invalid/b']), /not an https URL/, 2)
    failed(await auth(box, 'login', server, ['-H', 'Authorization: Bearer abcdef']), /Authorization header/, 2)
    failed(await auth(box, 'login', {target: 'demo'}), /http or https URL/, 2)
    failed(await auth(box, 'login', await box.puppet({}, 'http')), /asks for no login/)
    issuer.metadata = {authorization_endpoint: 'file:///login'}
    failed(await auth(box, 'login', server), /not safe with file:/)
    issuer.metadata = {registration_endpoint: undefined}
    failed(await auth(box, 'login', server), /does not let a client register[^]*--client-id/)
    issuer.server.stop()
    failed(await auth(box, 'login', server), /connection was refused/)
    const keyed = await listen((_, response) => response.writeHead(401).end())
    failed(await auth(box, 'login', {target: keyed.origin}), /no OAuth metadata[^]*API key/)
  })
})

describe('auth status and logout', () => {
  afterEach(stopListeners)

  scenario('list every login, and forget one or all', async (box) => {
    const [a, b, c] = [await protectedServer(box), await protectedServer(box), await protectedServer(box)]
    failed(await auth(box, 'status', a.server), /no login[^]*mcpcli auth login -s http/)
    a.issuer.metadata.revocation_endpoint = undefined
    for (const {server} of [a, b, c]) ok(await auth(box, 'login', server))
    const all = ok(
      await box.run(['auth', 'status']),
      /^Server +http.*\nStatus +logged in.*\nIssuer.*\nClient.*\nScope +read\n\nServer/,
    )
    assertHidden(a.issuer.secrets, all)

    assert.match(ok(await auth(box, 'logout', a.server)).stderr, /deleted, not revoked/)
    assert.equal(json(await box.run(['auth', 'status', '--json'])).length, 2)
    b.issuer.server.stop()
    assert.match(ok(await box.run(['auth', 'logout', '--all'])).stderr, /Warning: Cannot revoke/)
    assert.deepEqual([tokenFiles(box), c.issuer.access.size], [[], 0])
    assert.match(ok(await auth(box, 'logout', a.server)).stderr, /no login/)
  })
})
