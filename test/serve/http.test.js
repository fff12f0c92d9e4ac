import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {Access} from '../../src/serve/http/access.ts'
import {deferred} from '../../src/waiting.ts'
import {FORM, never, said} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'
import {bridged, enveloped, exchange, hello, key, MODERN, textOf} from './in-memory.js'

const CALL = {id: 2, method: 'tools/call', params: {arguments: {}, name: 't'}}
const greet = (url, ...declared) => exchange(url, {id: 1, method: 'initialize', params: hello(...declared)})
const statusOf = async (...args) => (await exchange(...args)).status
const replyTo = async (...args) => (await (await exchange(...args)).ended).at(-1)

/** Resolves to the headers of a new session. */
async function session(url, ...declared) {
  const headers = {'mcp-session-id': (await greet(url, ...declared)).headers['mcp-session-id']}
  assert.equal(await statusOf(url, {method: 'notifications/initialized'}, headers), 202)
  return headers
}

function modern(url, method, params = {}, headers = {}, capabilities = {}) {
  const mirrored = {'mcp-method': method, ...(params.name && {'mcp-name': params.name}), 'mcp-protocol-version': MODERN}
  return exchange(url, {id: 1, method, params: enveloped(params, capabilities)}, {...mirrored, ...headers})
}

describe('access to a bridge’s port', () => {
  const statusAt = (access, path, headers) => access.refusalOf(path, {host: '127.0.0.1:1', ...headers})?.status

  it('takes the secret in the path or as a bearer token', () => {
    const access = new Access('a/b', true)
    assert.equal(access.path, '/a%2Fb/mcp')
    for (const [path, authorization, status] of [
      ['/a%2Fb/mcp'],
      ['/a%2Fb/mcp/?x=1', 'Bearer other'],
      ['/mcp', 'bearer a/b'],
      ['/mcp', undefined, 401],
      ['/mcp', 'Bearer a/c', 401],
      ['/a/mcp', undefined, 403],
      ['/%/mcp', undefined, 403],
      ['/a%2Fb', undefined, 404],
    ])
      assert.equal(statusAt(access, path, {authorization}), status, `${path} ${authorization}`)
  })

  it('takes only local names and pages on loopback, and elsewhere only pages of its own', () => {
    const [local, elsewhere] = [new Access(undefined, true), new Access('s', false)]
    for (const host of ['localhost:8', '[::1]:8']) assert.equal(statusAt(local, '/mcp', {host}), undefined)
    for (const host of ['', 'a.example', 'localhost.a.example', 'a.example@localhost'])
      assert.equal(statusAt(local, '/mcp', {host}), 403)
    assert.equal(statusAt(local, '/mcp', {origin: 'http://localhost:3000'}), undefined)
    for (const origin of ['null', '', 'http://a.example']) assert.equal(statusAt(local, '/mcp', {origin}), 403)
    assert.equal(statusAt(elsewhere, '/s/mcp', {host: 'a.example', origin: 'https://a.example'}), undefined)
    assert.equal(statusAt(elsewhere, '/s/mcp', {host: 'a.example', origin: 'https://b.example'}), 403)
  })

  bridged('has a new secret each time, unless it is fixed or turned off on loopback', async (bench) => {
    const urls = [await bench().onPort(), await bench().onPort()].map((url) => new URL(url).pathname)
    assert.match(urls[0], /^\/[\da-f]{32}\/mcp$/)
    assert.notEqual(...urls)
    assert.match(await bench({}, {env: {MCPCLI_SERVE_TOKEN: 'fixed'}}).onPort(), /\/fixed\/mcp$/)
    assert.match(await bench().onPort({isOpenToAll: true}), /^http:\/\/127\.0\.0\.1:\d+\/mcp$/)
    await assert.rejects(bench({}, {env: {MCPCLI_SERVE_TOKEN: 'a b'}}).onPort(), {code: 'USAGE'})
    await assert.rejects(bench().onPort({host: '192.0.2.1', isOpenToAll: true}), /loopback only/)
    await assert.rejects(bench().onPort({host: ''}), {code: 'USAGE'})
  })

  bridged('says that a port is taken', async (bench) => {
    const port = Number(new URL(await bench().onPort()).port)
    await assert.rejects(bench().onPort({port}), {code: 'START_FAILED', hint: /--port 0/})
  })

  bridged('refuses a bad request, and starts no server for it', async (bench) => {
    const one = bench()
    const url = await one.onPort()
    for (const [status, ...request] of [
      [400, '{'],
      [400, CALL],
      [400, [{id: 1, jsonrpc: '2.0', method: 'initialize'}]],
      [404, CALL, {'mcp-session-id': 'gone'}],
      [405],
      [406, CALL, {accept: 'text/html'}],
      [413, '{}', {'content-length': 2 ** 29}],
      [415, CALL, {'content-type': 'text/plain'}],
    ])
      assert.equal(await statusOf(url, ...request), status, JSON.stringify(request))
    assert.deepEqual(one.servers, [])
  })
})

describe('legacy clients on a port', () => {
  bridged('each have a server until they delete their session, up to the limit', async (bench) => {
    const one = bench()
    const url = await one.onPort({maxSessions: 2})
    const [a, b] = [await session(url), await session(url)]
    assert.equal((await greet(url)).status, 503)
    assert.equal(await statusOf(url, undefined, a, 'DELETE'), 200)
    assert.deepEqual(
      one.servers.map(({connection}) => Boolean(connection.failure)),
      [true, false],
    )
    assert.deepEqual([await statusOf(url, CALL, a), await statusOf(url, CALL, b)], [404, 200])
    assert.equal(await statusOf(url, CALL, {...b, 'mcp-protocol-version': '1999-01-01'}), 400)
    assert.equal((await greet(url)).status, 200)
  })

  bridged('lose an idle session, but not one with a stream open, and get none from a refusal', async (bench) => {
    const one = bench((starts) => (starts === 2 ? {on: {initialize: (_, peer) => peer.fail(-1, 'no')}} : {}))
    const url = await one.onPort({idleSeconds: 0.5})
    const listening = await session(url)
    await exchange(url, undefined, listening)
    await session(url)
    const refused = {'mcp-session-id': (await greet(url)).headers['mcp-session-id']}
    assert.equal(await statusOf(url, CALL, refused), 404)
    await until(() => one.servers[1].connection.failure)
    assert.equal(await statusOf(url, CALL, listening), 200)
  })

  bridged('get a call’s question on its stream, and other news on theirs, even if that opens later', async (bench) => {
    const call = async (_, peer) => said((await peer.ask('elicitation/create', FORM)).action)
    const one = bench({on: {'tools/call': call}})
    const url = await one.onPort()
    const headers = await session(url, {elicitation: {}})
    one.server.transport.onmessage({jsonrpc: '2.0', method: 'notifications/tools/list_changed'})
    const stream = await exchange(url, undefined, headers)
    const reply = await exchange(url, CALL, headers)
    const {id} = await until(() => reply.messages()[0])
    assert.equal(await statusOf(url, {id, result: {action: 'cancel'}}, headers), 202)
    assert.equal(textOf((await reply.ended)[1]), 'cancel')
    assert.deepEqual(
      stream.messages().map(({method}) => method),
      ['notifications/tools/list_changed'],
    )
  })

  bridged('get the rest of a reply whose connection was cut, once', async (bench) => {
    const result = deferred()
    const one = bench({on: {'tools/call': () => result.promise}})
    const url = await one.onPort()
    const headers = await session(url)
    const cut = await exchange(url, CALL, headers)
    const [, id] = await until(() => /^id: (.+)\n/.exec(cut.body()))
    cut.cut()
    await sleep(50)
    result.resolve(said('late'))
    await sleep(20)
    const resume = [url, undefined, {...headers, 'last-event-id': id}]
    assert.equal(textOf(await replyTo(...resume)), 'late')
    assert.equal(await statusOf(...resume), 400)
    assert.deepEqual([one.server.sent('tools/call').length, one.server.sent('notifications/cancelled')], [1, []])
  })

  bridged('get the server’s ping on an open stream, and without one have it answered for them', async (bench) => {
    const answers = []
    const one = bench({on: {'acme/hint': (_, peer) => void peer.ask('ping').then((answer) => answers.push(answer))}})
    const url = await one.onPort()
    const headers = await session(url)
    await exchange(url, {method: 'acme/hint'}, headers)
    await until(() => answers.length === 1)
    const stream = await exchange(url, undefined, headers)
    await exchange(url, {method: 'acme/hint'}, headers)
    const {id} = await until(() => stream.messages()[0])
    await exchange(url, {id, result: {acme: 1}}, headers)
    await until(() => answers.length === 2)
    assert.deepEqual(answers, [{}, {acme: 1}])
  })

  bridged('get a batch for a batch, and a stream if they take nothing else', async (bench) => {
    const url = await bench().onPort()
    const headers = await session(url, {}, '2025-03-26')
    const pings = [1, 2].map((id) => ({id, jsonrpc: '2.0', method: 'ping'}))
    assert.deepEqual(
      (await replyTo(url, pings, headers)).map(({id}) => id),
      [1, 2],
    )
    const streamed = await exchange(url, CALL, {...headers, accept: 'text/event-stream'})
    assert.deepEqual([streamed.headers['content-type'], textOf((await streamed.ended)[0])], ['text/event-stream', '{}'])
  })
})

describe('modern clients on a port', () => {
  bridged('share one server, which is told no client’s roots or sampling, and cancel by closing', async (bench) => {
    const one = bench({
      on: {
        'tools/call': ({_meta, name}, peer) =>
          name === 't' ? said('done') : (peer.notify('notifications/progress', _meta), never()),
      },
    })
    const url = await one.onPort()
    const slow = await modern(
      url,
      'tools/call',
      {_meta: {progressToken: 1}, name: 'slow'},
      {},
      {roots: {}, sampling: {}},
    )
    const quick = await modern(url, 'tools/call', {name: 't'})
    assert.deepEqual(
      [textOf((await quick.ended)[0]), quick.headers['mcp-session-id'], one.servers.length],
      ['done', undefined, 1],
    )
    const {roots, sampling} = one.server.sent('initialize')[0].params.capabilities
    assert.deepEqual([roots, sampling], [undefined, undefined])

    await exchange(url, {method: 'notifications/cancelled', params: {requestId: 1}}, {'mcp-protocol-version': MODERN})
    assert.deepEqual(one.server.sent('notifications/cancelled'), [])
    slow.cut()
    const {params} = await until(() => one.server.sent('notifications/cancelled')[0])
    assert.equal(params.requestId, one.server.sent('tools/call')[0].id)
  })

  bridged('are asked a legacy server’s question only if it can be no other’s', async (bench) => {
    const one = bench({
      on: {'tools/call': async (_, peer) => said((await peer.ask('elicitation/create', FORM)).action)},
    })
    const url = await one.onPort()
    const call = async () => (await (await modern(url, 'tools/call', {name: 't'}, {}, {elicitation: {}})).ended)[0]
    assert.equal((await call()).result.resultType, 'input_required')
    assert.equal(textOf(await call()), 'decline')
  })

  bridged('must mirror the body in their headers, and get the status that goes with each error', async (bench) => {
    const properties = {n: {type: 'integer', 'x-mcp-header': 'N'}, to: {type: 'string', 'x-mcp-header': 'To'}}
    const one = bench({isModern: true, tools: [{inputSchema: {properties}, name: 't'}]})
    const url = await one.onPort()
    const outcome = async (...args) => {
      const reply = await modern(url, ...args)
      return [reply.status, (await reply.ended)[0].error?.code]
    }
    const call = ['tools/call', {arguments: {n: 4, to: 'é'}, name: 't'}]
    const right = {'mcp-param-n': '4.0', 'mcp-param-to': '=?base64?w6k=?='}
    assert.deepEqual(await outcome(...call, right), [200, undefined])
    for (const wrong of [
      {'mcp-method': 'tools/list'},
      {'mcp-name': 'other'},
      {'mcp-param-n': '5'},
      {'mcp-param-to': 'é'},
      {'mcp-param-to': '=?base64?w6k?='},
      {'mcp-protocol-version': '2025-11-25'},
    ])
      assert.deepEqual(await outcome(...call, {...right, ...wrong}), [400, -32020], JSON.stringify(wrong))
    assert.equal(one.server.sent('tools/call').length, 1)
    assert.deepEqual(await outcome('acme/none'), [404, -32601])
    assert.deepEqual(await outcome('tools/list', {_meta: {[key('clientCapabilities')]: null}}), [400, -32602])
    const future = [{_meta: {[key('protocolVersion')]: '2099'}}, {'mcp-protocol-version': '2099'}]
    assert.deepEqual(await outcome('tools/list', ...future), [400, -32022])
  })
})
