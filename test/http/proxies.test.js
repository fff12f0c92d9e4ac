import assert from 'node:assert/strict'
import {connect} from 'node:net'

import {createProxy} from 'proxy'

import {inProcess} from '../call/in-process.js'
import {bothWays} from '../support/both-ways.js'
import {freePort, listen, makeCertificate, stopListeners} from '../support/listeners.js'
import {assertHidden, auth, expireTokens, protectedServer} from '../support/oauth.js'
import {needs, until} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'
import {hosted} from './hosted.js'

const KINDS = {http: 'legacy', sse: 'sse'}

async function serving(transport, options) {
  const server = await hosted(KINDS[transport], undefined, options)
  return Object.assign(server, {target: server.url})
}

/** `seen` has a line for each request, such as "CONNECT 127.0.0.1:443". */
async function startProxy(options) {
  const proxy = Object.assign(createProxy(await listen(undefined, options)), {seen: []})
  for (const event of ['connect', 'request']) proxy.on(event, ({method, url}) => proxy.seen.push(`${method} ${url}`))
  return proxy
}

bothWays('proxies and TLS', (scenario) => {
  afterEach(stopListeners)

  scenario('HTTPS_PROXY and NODE_EXTRA_CA_CERTS for a login, calls and a logout', async function (box) {
    needs(this, 'openssl')
    const [proxy, tls] = [await startProxy(), makeCertificate(box)]
    const {issuer, server} = await protectedServer(box, {host: 'localhost', tls})
    failed(await box.call(server), /certificate is not trusted[^]*NODE_EXTRA_CA_CERTS/)
    Object.assign(box.env, {HTTPS_PROXY: proxy.origin, NODE_EXTRA_CA_CERTS: tls.path})
    const tunnels = [issuer.url, server.target].map((url) => `CONNECT ${new URL(url).host}`)
    const throughProxy = async (running, expected) => {
      proxy.seen = []
      ok(await running)
      assert.deepEqual(new Set(proxy.seen), new Set(expected))
    }
    await throughProxy(auth(box, 'login', server), tunnels)
    expireTokens(box)
    await throughProxy(box.call(server), tunnels)
    await throughProxy(box.call(server, [], {env: {NO_PROXY: 'localhost'}}), [])
    ok(await auth(box, 'logout', server))
    assert.ok(proxy.seen.includes(tunnels[0]))
    assert.deepEqual([issuer.refreshes.length, issuer.access.size], [1, 1])
  })
})

describe('a proxy', () => {
  afterEach(stopListeners)

  for (const transport of ['http', 'sse'])
    inProcess(`HTTP_PROXY and NO_PROXY, over ${transport}`, async (box) => {
      const [proxy, server] = [await startProxy(), await serving(transport)]
      ok(await box.call(server, [], {env: {HTTP_PROXY: proxy.origin, NO_PROXY: 'a.invalid, 127.0.0.0/8'}}), '{}\n')
      ok(await box.call(server, [], {env: {HTTPS_PROXY: proxy.origin}}), '{}\n')
      assert.deepEqual(proxy.seen, [])
      ok(await box.call(server, ['a=é'], {env: {http_proxy: `127.0.0.1:${proxy.port}`}}), '{"a":"é"}\n')
      assert.ok(
        proxy.seen.includes(`${transport === 'sse' ? 'GET' : 'POST'} ${server.target}`) && proxy.seen.length >= 4,
        proxy.seen.join(),
      )
    })

  scenario('may want a password, which no server and no error sees', async function (box) {
    needs(this, 'openssl')
    const [proxy, tls] = [await startProxy(), makeCertificate(box)]
    proxy.authenticate = ({headers}) => headers['proxy-authorization'] === `Basic ${btoa('me:p@ss100%')}`
    const through = (password) => {
      const url = proxy.origin.replace('//', `//me:${password}@`)
      return {env: {HTTP_PROXY: url, HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: tls.path}}
    }
    for (const server of [await serving('http'), await serving('http', {tls})]) {
      ok(await box.call(server, [], through('p%40ss100%')), '{}\n')
      assert.ok(server.seen.every(({headers}) => !headers['proxy-authorization']))
      const refused = await box.call(server, ['-vv'], through('wrong-password'))
      assertHidden(['wrong-password'], failed(refused, /The proxy .* \(HTTP 407\)[^]*USER:PASSWORD/))
    }
  })

  scenario('may speak TLS, and its name does not stand in for the server’s', async function (box) {
    needs(this, 'openssl')
    const [byName, byAddress] = [makeCertificate(box, 'DNS:localhost'), makeCertificate(box, 'IP:127.0.0.1')]
    const proxy = await startProxy({host: 'localhost', tls: byName})
    const env = {HTTPS_PROXY: proxy.origin, NODE_EXTRA_CA_CERTS: box.write('ca.pem', `${byName.cert}${byAddress.cert}`)}
    ok(await box.call(await serving('http', {tls: byAddress}), [], {env}), '{}\n')
    failed(await box.call(await serving('http', {tls: byName}), [], {env}), /certificate is not trusted/)
  })

  inProcess('that is down, refuses or hangs is named as the cause', async (box) => {
    const server = {target: `https://127.0.0.1:${await freePort()}/mcp`}
    const call = (HTTPS_PROXY, ...args) => box.call(server, args, {env: {HTTPS_PROXY}})
    failed(await call(`http://127.0.0.1:${await freePort()}`), /Cannot use the proxy 127.*\n.*HTTPS_PROXY/)
    const refusing = (await listen()).on('connect', (_, socket) => socket.end('HTTP/1.1 401 No\r\n\r\n'))
    failed(await call(refusing.origin), /The proxy .* refused .* \(HTTP 401\)/)
    failed(await call((await listen()).on('connect', () => {}).origin, '-t', '0.2'), /Timed out/)
  })

  scenario('tinyproxy carries both schemes', async function (box) {
    needs(this, 'tinyproxy', 'openssl')
    const [port, tls] = [await freePort(), makeCertificate(box)]
    const config = box.write('tinyproxy.conf', `Port ${port}\nListen 127.0.0.1\nTimeout 30\nLogLevel Connect\n`)
    const proxy = box.launch('tinyproxy', ['-d', '-c', config])
    const isUp = (resolve) =>
      connect(port, '127.0.0.1')
        .on('connect', function () {
          resolve(this.destroy())
        })
        .on('error', () => resolve(false))
    await until(() => new Promise(isUp))
    const url = `http://127.0.0.1:${port}`
    const env = {HTTP_PROXY: url, HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: tls.path}
    const servers = ['http', 'sse'].flatMap((transport) => [serving(transport), serving(transport, {tls})])
    await Promise.all(servers.map(async (server) => ok(await box.call(await server, [], {env}), '{}\n')))
    await until(() => /POST http:[^]*CONNECT 127/.test(proxy.output().stdout))
  })
})
