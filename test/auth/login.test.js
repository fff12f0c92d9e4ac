import assert from 'node:assert/strict'
import {readFileSync, statSync} from 'node:fs'
import {dirname} from 'node:path'

import {split} from 'shlex'

import {freePort, listen, stopListeners} from '../support/listeners.js'
import {assertHidden, auth, protectedServer, reply, tokenFiles} from '../support/oauth.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'
import {guarded, User} from './user.js'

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

  scenario('takes its flags, and gives a line to paste that repeats them', async (box) => {
    const {issuer, server} = await protectedServer(box)
    issuer.metadata.issuer = 'https://id.invalid/{tenantid}/v2.0'
    const redirect = `http://localhost:${await freePort()}/done`
    const flags = ['--client-id', 'mine', '--redirect-uri', redirect, '--no-resource', '--auth-param', 'audience=a=b c']
    const {stderr} = failed(await auth(box, 'login', server, [...flags, '--scope', 'read', '--scope', 'a']), /issuer/)
    ok(await box.run(split(/run: mcpcli (.*)/.exec(stderr)[1])))
    const [{audience, client_id, redirect_uri, resource, scope}] = issuer.at('/authorize')
    assert.deepEqual(
      [audience, client_id, redirect_uri, resource, scope],
      ['a=b c', 'mine', redirect, undefined, 'read a'],
    )
  })

  scenario('refuses what cannot have a login', async (box) => {
    const server = {target: (await listen()).origin}
    failed(await auth(box, 'login', server, ['--auth-param', 'audience']), /not NAME=VALUE/, 2)
    failed(await auth(box, 'login', server, ['-H', 'Authorization: Bearer abcdef']), /Authorization header/, 2)
    failed(await auth(box, 'login', {target: 'demo'}), /http or https URL/, 2)
    failed(await auth(box, 'login', await box.puppet({}, 'http')), /asks for no login/)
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

  scenario('does not wait for a second answer from a script that has closed stdin', async (box) => {
    const {issuer, server} = await protectedServer(box)
    issuer.metadata.scopes_supported = ['offline_access']
    issuer.tokens = () => ({refresh_token: undefined})
    const login = await startLogin(box, server, ['--no-browser'])
    login.child.stdin.end(`${await redirectOf(login.url)}\n`)
    assert.match(ok(await login.done).stderr, /Cannot get a refresh token.*--auth-param prompt=consent[^]*Logged in/)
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

  scenario('gives up when nothing comes back, and on Ctrl-C', async (box) => {
    const {server} = await protectedServer(box)
    failed(
      await auth(box, 'login', server, ['-t', '0.2'], {env: {BROWSER: 'no-such-browser'}}),
      /No browser[^]*Paste[^]*No answer came back.* 0.2 s[^]*--redirect-uri/,
    )
    const login = await startLogin(box, server, ['--no-browser'])
    login.child.kill('SIGINT')
    failed(await login.done, /Interrupted/, 130)
  })
})

describe('auth status and logout', () => {
  afterEach(stopListeners)

  scenario('list every login, and forget one or all', async (box) => {
    const [a, b, c] = [await guarded(), await guarded(), await guarded()]
    failed(await auth(box, 'status', a.server), /no login[^]*mcpcli auth login -s http/)
    a.issuer.metadata.revocation_endpoint = undefined
    for (const {server} of [a, b, c]) await new User(box).logIn(server)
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

  scenario('get past a damaged file, and leave one of a newer mcpcli', async (box) => {
    const {issuer, server} = await guarded()
    await new User(box).logIn(server)
    const [, , newer] = [
      ['0', '{"version": 1, "logins": [{'],
      ['1', Buffer.from([0xff, 0])],
      ['2', '{"version": 2}'],
    ].map(([name, content]) => box.write(`~/.local/state/mcpcli/tokens/${name}.json`, content))
    const status = await box.run(['auth', 'status', '--json'])
    assert.equal(json(status)[0].server, server.target)
    assert.match(status.stderr, /0\.json is damaged[^]*1\.json is damaged[^]*2\.json has version 2/)
    failed(
      await box.run(['auth', 'logout', '--all']),
      /0\.json is damaged. It is deleted[^]*tokens remain[^]*Logged out/,
    )
    assert.deepEqual([tokenFiles(box), readFileSync(newer, 'utf8'), issuer.access.size], [[newer], '{"version": 2}', 0])
  })
})
