import assert from 'node:assert/strict'
import {getEventListeners} from 'node:events'
import {setTimeout as sleep} from 'node:timers/promises'

import {request} from '../../src/mcp/any-request.ts'
import {until} from '../support/processes.js'
import {callOnce, cleanUp, connectTo, hosted} from './hosted.js'

const STREAM = {'content-type': 'text/event-stream'}
const event = (members) => `data: ${JSON.stringify({jsonrpc: '2.0', ...members})}\n\n`
const openSockets = (server) => server.sockets.filter(({destroyed}) => !destroyed).length

describe('a hosted server that has changed', () => {
  afterEach(cleanUp)

  it('between two calls of one connection gets each call once', async () => {
    const ran = []
    const server = await hosted('modern', ({method, params, url}) => {
      const isOwn = {
        legacy: true,
        modern: params?._meta?.['io.modelcontextprotocol/protocolVersion'],
        sse: url !== '/mcp',
      }
      if (method === 'tools/call' && isOwn[server.kind]) ran.push(params.arguments.kind)
    })
    const {callTool} = connectTo(server)
    const kinds = ['modern', 'legacy', 'modern', 'sse']
    for (server.kind of kinds) await callTool({kind: server.kind}, {reusesList: true})
    assert.deepEqual(ran, kinds)
  })

  it('and never answers a modern request costs a wait, and no failure', async () => {
    let isLegacy = false
    const server = await hosted('modern', ({fail, json, method, params}) => {
      if (!isLegacy || !params) return false
      if (method === 'initialize') return json(200, {result: {capabilities: {}, protocolVersion: '2025-06-18'}})
      if (!params._meta?.['io.modelcontextprotocol/protocolVersion'])
        return json(200, {result: {content: [], tools: [{name: 't'}]}})
      return method !== 'server/discover' || fail(200, -32601, 'Method not found')
    })
    await callOnce(server)
    isLegacy = true
    await connectTo(server).callTool({}, {validate: 'off'})
    assert.equal(server.sent('tools/call').length, 2)
  })

  it('is asked for its capabilities by whoever needs them', async () => {
    let capabilities = {tools: {}}
    const result = () => ({capabilities, resultType: 'complete', supportedVersions: ['2026-07-28']})
    const server = await hosted(
      'modern',
      ({json, method}) => method === 'server/discover' && json(200, {result: result()}),
    )
    await callOnce(server)
    capabilities = {prompts: {}}
    assert.deepEqual((await connectTo(server).call().connect()).capabilities, capabilities)
  })

  it('is reached again after a handshake has failed during its restart', async () => {
    let isDown = false
    const server = await hosted('legacy', ({reply}) => isDown && reply(500))
    const {callTool} = connectTo(server)
    await callTool()
    server.sessions.clear()
    isDown = true
    await assert.rejects(callTool(), ({facts}) => facts.unsent)
    isDown = false
    await callTool()
  })
})

describe('a session that is gone', () => {
  afterEach(cleanUp)

  const error = {code: -32000, message: 'Session 7 has expired'}
  const WAYS = {
    'a 410': ({reply}) => reply(410),
    'a JSON-RPC error under 200': ({json}) => json(200, {error}),
    'a JSON-RPC error under 500': ({json}) => json(500, {error}),
    'a 404 with an id of its own': ({json}) => json(404, {error: {code: -1, message: 'No'}, id: 'server-error'}),
    'an error in a stream': ({id, reply}) => reply(200, event({error, id}), STREAM),
  }
  for (const [way, refuse] of Object.entries(WAYS))
    it(`may be told with ${way}, and so may a tool’s own failure`, async () => {
      let isRefused = () => false
      const server = await hosted('legacy', (exchange) => isRefused(exchange) && refuse(exchange))
      const {callTool} = connectTo(server)
      await callTool()
      isRefused = ({method}) => method === 'tools/call'
      await assert.rejects(callTool({}, {reusesList: true}))
      assert.deepEqual([server.sent('tools/call').length, server.sent('initialize').length], [2, 1])

      const [old] = server.sessions
      isRefused = ({headers}) => headers['mcp-session-id'] === old
      await Promise.all([1, 2, 3].map(() => callTool({}, {reusesList: true})))
      assert.equal(server.sent('tools/call').filter((call) => !isRefused(call)).length, 3)
      assert.equal(server.sent('initialize').length, 2)
    })

  it('is not what a database’s session means', async () => {
    let isBroken = false
    const server = await hosted('legacy', ({reply}) => isBroken && reply(500, 'This Session’s transaction failed'))
    const {callTool} = connectTo(server)
    await callTool()
    isBroken = true
    await assert.rejects(callTool({}, {reusesList: true}), ({facts}) => facts.mayHaveRun)
    assert.equal(server.sent('tools/call').length, 2)
  })

  it('loses its stream once the calls in it have ended', async () => {
    let release
    const server = await hosted('legacy', ({method, params, response}) => {
      if (params?.arguments?.waits) return new Promise((resolve) => (release = () => resolve(false)))
      return method === 'GET' && !response.writeHead(200, STREAM).flushHeaders()
    })
    const {callTool} = connectTo(server)
    const waiting = callTool({waits: true})
    await until(() => release && server.sent('GET')[0])
    server.sessions.clear()
    await callTool()
    release()
    await waiting
    await until(() => server.sent('GET')[0].response.destroyed)
  })

  it('is replaced over SSE too, where a proxy keeps the old stream open', async () => {
    let gone
    const server = await hosted('sse', ({reply, url}) => url === gone && reply(404, 'Could not find session'))
    const {callTool} = connectTo(server)
    await callTool()
    gone = '/post?0'
    await callTool()
    assert.deepEqual([server.streams.length, server.sent('tools/call').length], [2, 2])
  })

  it('is not what a redirect to another origin is taken for', async () => {
    const there = await hosted('legacy')
    const here = await hosted('modern', ({reply}) => reply(307, '', {location: there.url}))
    there.sessions.has = () => false
    const failure = await callOnce(here).catch((error) => error)
    assert.deepEqual([failure.code, there.sent('initialize').length], ['HTTP_STATUS', 1])
    assert.ok(failure.message.includes(there.url))
  })
})

describe('a hosted server', () => {
  afterEach(cleanUp)

  it('whose tool answers 403 leaves the call in doubt', async () => {
    const server = await hosted('legacy', ({method, reply}) => method === 'tools/call' && reply(403))
    await assert.rejects(callOnce(server), ({facts}) => facts.mayHaveRun)
  })

  it('that takes a call with 202 and has no stream fails it at once', async () => {
    const server = await hosted('legacy', ({method, reply}) => method === 'tools/call' && reply(202))
    await assert.rejects(
      connectTo(server).callTool({}, {timeout: {isHard: true, seconds: 0}}),
      ({facts, message}) => facts.mayHaveRun && /202/.test(message),
    )
  })

  it('that holds every response open costs only so many sockets', async () => {
    const server = await hosted('legacy', ({id, method, response}) => {
      if (method === 'notifications/initialized') return !response.writeHead(202).flushHeaders()
      return method === 'tools/call' && (response.writeHead(200, STREAM).write(event({id, result: {}})), true)
    })
    const {callTool} = connectTo(server)
    for (let count = 0; count < 80; count++) await callTool({}, {reusesList: true})
    await sleep(20)
    assert.ok(openSockets(server) < 45, String(openSockets(server)))
  })

  it('that closes each socket after its reply, without saying so, gets the call once', async () => {
    for (const kind of ['legacy', 'sse']) {
      const spent = new Set()
      const server = await hosted(
        kind,
        ({response, socket}) => {
          if (!spent.has(socket)) return void spent.add(socket)
          server.seen.pop()
          return Boolean(response.destroy())
        },
        {isLax: true},
      )
      await callOnce(server)
      assert.equal(server.sent('tools/call').length, 1)
    }
  })

  it('that closes the socket just after its list gets the call on another', async () => {
    const server = await hosted('modern', ({response}) => {
      const {socket} = response
      response.on('finish', () => socket.destroy())
    })
    for (let count = 0; count < 3; count++) await callOnce(server)
    assert.equal(server.sent('tools/call').length, 3)
  })

  it('that has cut one call goes on reusing its sockets', async () => {
    const server = await hosted('modern', ({params, response}) => params?.arguments?.cut && response.destroy())
    const {callTool} = connectTo(server)
    await assert.rejects(callTool({cut: true}), {code: 'CONNECTION_LOST'})
    for (let count = 0; count < 10; count++) await callTool()
    assert.ok(server.sockets.length <= 4)
  })

  it('that serves one socket at a time answers calls that run side by side', async () => {
    const server = await hosted('modern', async ({socket}) => {
      await until(() => server.sockets.slice(0, socket).every(({destroyed}) => destroyed))
    })
    const {callTool} = connectTo(server)
    await Promise.all([1, 2, 3, 4].map(() => callTool({}, {timeout: {isHard: true, seconds: 4}})))
    assert.equal(server.sent('tools/call').length, 4)
  })

  it('that asks the probe, or the stream of SSE, to come back later is asked again', async () => {
    const times = []
    const busy = ({method, reply}) =>
      method !== 'GET' && times.push(Date.now()) === 1 && reply(503, '', {'retry-after': '0.3'})
    await callOnce(await hosted('legacy', busy))
    assert.ok(times[1] - times[0] >= 295)

    let faults = 1
    await callOnce(await hosted('sse', ({method, reply}) => method === 'GET' && faults-- > 0 && reply(502)))
  })

  it('fails every open request when the connection is closed, and sends no later one', async () => {
    const server = await hosted('legacy', ({method}) => method === 'tools/call' || method === 'acme/wait')
    const {callTool, connection, options} = connectTo(server)
    const {signal} = new AbortController()
    const open = [callTool({}, {signal}), request(connection, 'acme/wait', {}, options({isDirect: true, signal}))]
    await until(() => server.sent('tools/call')[0] && server.sent('acme/wait')[0])
    void connection.close()
    const failures = await Promise.all([...open, callTool({}, {reusesList: true})].map((one) => one.catch((e) => e)))
    assert.deepEqual(
      failures.map(({facts, message}) => [message, facts.mayHaveRun]),
      [true, undefined, undefined].map((mayHaveRun) => ['The connection was closed.', mayHaveRun]),
    )
    assert.deepEqual([server.sent('tools/call').length, getEventListeners(signal, 'abort')], [1, []])
  })
})
