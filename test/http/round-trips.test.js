import assert from 'node:assert/strict'
import {readdirSync, readFileSync, utimesSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'

import {FRESH_SOCKET_MS} from '../../src/limits.ts'
import {callOnce, cleanUp, connectTo, hosted} from './hosted.js'

const WORK = ['tools/list', 'tools/call']
const LEGACY = ['initialize', 'notifications/initialized', ...WORK]
const idle = () => sleep(FRESH_SOCKET_MS + 50)

describe('the round trips to a hosted server', () => {
  afterEach(cleanUp)

  it('leave out the probe after the first contact', async () => {
    for (const [kind, later] of Object.entries({legacy: LEGACY, modern: WORK})) {
      const server = await hosted(kind)
      assert.deepEqual([await callOnce(server), await callOnce(server)], [['server/discover', ...later], later])
    }
    const server = await hosted('sse')
    await callOnce(server)
    assert.deepEqual(await callOnce(server), LEGACY)
  })

  it('have the probe again for other headers, after a day, for a damaged hint, and when asked afresh', async () => {
    const server = await hosted('modern')
    const probes = async (target) => (await callOnce(server, target)).includes('server/discover')
    const headers = {Authorization: 'Bearer hunter2'}
    assert.deepEqual(
      [await probes({headers}), await probes({headers}), await probes({asksAfresh: true, headers})],
      [true, false, true],
    )
    const folder = join(connectTo(server).home, '.cache/mcpcli/eras')
    const [path] = readdirSync(folder).map((name) => join(folder, name))
    assert.doesNotMatch(path + readFileSync(path, 'utf8'), /hunter2|127\.0/)
    utimesSync(path, new Date(Date.now() - 86_500_000), new Date(Date.now() - 86_500_000))
    assert.equal(await probes({headers}), true)
    writeFileSync(path, '{"transport":"http","discover":{"supportedVersions":7}}')
    assert.deepEqual([await probes({headers}), await probes()], [true, true])
  })

  it('cost no failure and no second call when the server has changed', async () => {
    const server = await hosted('legacy')
    const kinds = ['legacy', 'modern', 'legacy', 'sse', 'modern', 'sse', 'legacy']
    for (server.kind of kinds) await callOnce(server)
    assert.equal(server.sent('tools/call').length, kinds.length)
  })

  it('notice a legacy server that answers a modern request as if it were its own', async () => {
    let isLenient = false
    const server = await hosted('modern', ({json, method, params}) => {
      const result = {
        initialize: {capabilities: {}, protocolVersion: '2025-06-18'},
        'tools/list': {tools: [{name: 't'}]},
      }[method]
      return isLenient && params && json(200, {result: result ?? {content: []}})
    })
    await callOnce(server)
    isLenient = true
    assert.deepEqual((await callOnce(server)).slice(-4), LEGACY)
  })

  it('wait for no socket but the first ones, though the GET stream holds one', async () => {
    const server = await hosted(
      'legacy',
      ({method, response}) =>
        method === 'GET' && !response.writeHead(200, {'content-type': 'text/event-stream'}).flushHeaders(),
    )
    const {callTool} = connectTo(server)
    await callTool()
    assert.equal(server.sockets.length, 3)
    assert.equal(new Set(server.seen.filter(({method}) => method !== 'GET').map(({socket}) => socket)).size, 1)
  })

  it('go over the kept socket after a pause, and never with the call first', async () => {
    const servers = [await hosted('modern'), await hosted('legacy')]
    const clients = servers.map((server) => connectTo(server))
    for (const {callTool} of clients) await callTool()
    await idle()
    for (const {callTool} of clients) await callTool()
    for (const [index, first] of ['server/discover', 'tools/list'].entries()) {
      const [earlier, harmless, call] = servers[index].seen.filter(({method}) => method !== 'GET').slice(-3)
      assert.deepEqual([earlier.method, harmless.method, call.method], ['tools/call', first, 'tools/call'])
      assert.deepEqual([harmless.socket, call.socket], [earlier.socket, earlier.socket])
    }
  })

  it('survive a socket that died while it was idle, and replace an SSE stream that has gone silent', async () => {
    let dead = 0
    const http = await hosted('modern', ({response, socket}) => socket < dead && Boolean(response.destroy()))
    const sse = await hosted('sse')
    const clients = [connectTo(http), connectTo(sse)]
    for (const {callTool} of clients) await callTool()
    dead = http.sockets.length
    sse.streams[0] = undefined
    await idle()
    await Promise.all(clients.map(({callTool}) => callTool({}, {timeout: {isHard: true, seconds: 2}})))
    assert.deepEqual([http.sent('tools/call').length, sse.sent('tools/call').length, sse.streams.length], [2, 2, 2])
    assert.match(clients[1].events.find(({type}) => type === 'warning').text, /gone silent/)
  })

  it('follow a redirect of the endpoint once', async () => {
    const server = await hosted('modern', ({reply, url}) => url === '/mcp' && reply(307, '', {location: '/mcp/'}))
    await callOnce(server)
    assert.equal(server.seen.filter(({url}) => url === '/mcp').length, 1)
  })

  it('send nothing before notifications/initialized has been taken, or refused, and end with the DELETE', async () => {
    for (const status of [202, 400]) {
      let during
      const server = await hosted('legacy', async ({method, reply}) => {
        if (method !== 'notifications/initialized') return false
        const before = server.seen.length
        await sleep(50)
        during = server.seen.length - before
        return reply(status)
      })
      await callOnce(server)
      assert.deepEqual([during, server.sessions.size], [0, 0])
    }
  })
})
