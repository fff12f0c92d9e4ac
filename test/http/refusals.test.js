import assert from 'node:assert/strict'

import {Cookies} from '../../src/http/cookies.ts'
import {follow} from '../../src/http/redirects.ts'
import {request} from '../../src/mcp/any-request.ts'
import {watchResource} from '../../src/mcp/watch.ts'
import {callOnce, cleanUp, connectTo, hosted} from './hosted.js'

const on = (wanted, answer) => (exchange) => exchange.method === wanted && answer(exchange)
const STREAM = {'content-type': 'text/event-stream'}

describe('a hosted server that refuses', () => {
  afterEach(cleanUp)

  it('a call from within its tool gets it once, whatever it says of a session', async () => {
    const answers = [
      [({reply}) => reply(404, 'Not Found'), 'HTTP_STATUS', true],
      [({reply}) => reply(400, 'That training session is full'), 'HTTP_STATUS', true],
      [({fail}) => fail(404, -32001, 'Session not found'), 'RPC_ERROR'],
      [({fail}) => fail(500, -32603, 'It broke'), 'RPC_ERROR'],
      [({fail}) => fail(429, -32000, 'Slow down'), 'HTTP_STATUS'],
    ]
    for (const [answer, code, mayHaveRun] of answers) {
      const server = await hosted('legacy', on('tools/call', answer))
      const error = await callOnce(server).catch((error) => error)
      assert.deepEqual([error.code, error.facts.mayHaveRun], [code, mayHaveRun])
      assert.deepEqual([server.sent('tools/call').length, server.sent('initialize').length], [1, 1])
    }
  })

  it('a call because the session is gone gets it again in a new one, but only once', async () => {
    let losses
    const server = await hosted(
      'legacy',
      on('tools/list', () => void (losses-- > 0 && server.sessions.clear())),
    )
    losses = 1
    const {callTool, events} = connectTo(server)
    assert.equal((await callTool({a: 1})).result.content[0].text, '{"a":1}')
    assert.match(events.find(({type}) => type === 'warning').text, /without the old one’s state/)

    const forgetful = await hosted(
      'legacy',
      on('tools/call', ({reply}) => (forgetful.sessions.clear(), reply(404))),
    )
    await assert.rejects(callOnce(forgetful), ({code, facts}) => code === 'SESSION_EXPIRED' && !facts.mayHaveRun)
    assert.equal(forgetful.sent('tools/call').length, 2)
  })

  it('a resource with a JSON-RPC error under 404 keeps its session', async () => {
    const server = await hosted(
      'legacy',
      on('resources/read', ({fail}) => fail(404, -32002, 'No such note')),
    )
    const {callTool, connection, options} = connectTo(server)
    await assert.rejects(
      request(connection, 'resources/read', {uri: 'a://b'}, options()),
      ({facts}) => facts.rpcCode === -32002,
    )
    await callTool()
    assert.equal(server.sent('initialize').length, 1)
  })

  it('our revision under any status that calls for no login or wait is offered an older one', async () => {
    for (const status of [400, 403, 404, 422, 500]) {
      const server = await hosted(
        'legacy',
        on('initialize', ({params, reply}) => params.protocolVersion > '2025-03-26' && reply(status, 'Too new')),
      )
      assert.equal((await callOnce(server)).at(-1), 'tools/call')
      // The newest is offered again, since the refusal may have been a passing fault.
      const start = server.sent('initialize').length
      assert.equal((await callOnce(server))[0], 'initialize')
      assert.equal(server.sent('initialize')[start].params.protocolVersion, '2025-11-25')
    }
  })

  it('the handshake or a list for now is asked again, after the time that it names', async () => {
    const ways = [
      ['initialize', ({reply}) => reply(503, '', {'retry-after': '0.4'}), 395],
      ['tools/list', ({reply}) => reply(429, '', {'retry-after': '0.4'}), 395],
      ['tools/list', ({reply}) => reply(502), 0],
      ['tools/list', ({response}) => Boolean(response.destroy()), 0],
    ]
    const attempt = async ([method, answer, waitMs]) => {
      const times = []
      await callOnce(
        await hosted(
          'legacy',
          on(method, (exchange) => times.push(Date.now()) === 1 && answer(exchange)),
        ),
      )
      assert.ok(times[1] - times[0] >= waitMs)
    }
    await Promise.all(ways.map(attempt))
  })

  it('a call for now says until when, by a date too', async () => {
    const date = new Date(Date.now() + 120_000).toUTCString()
    const server = await hosted(
      'legacy',
      on('tools/call', ({reply}) => reply(429, '', {'retry-after': date})),
    )
    await assert.rejects(callOnce(server), ({facts}) => facts.retryAfter > 100 && facts.retryAfter <= 120)
  })

  it('the stream of changes, or loses it, ends a watch with an error', async () => {
    for (let streams of [0, 1]) {
      const server = await hosted(
        'legacy',
        on('GET', ({response}) => streams-- > 0 && Boolean(response.writeHead(200, STREAM).end('retry: 10\n\n'))),
      )
      const versions = []
      const watching = async () => {
        for await (const version of watchResource(connectTo(server).call(), 'note://a')) versions.push(version)
      }
      await assert.rejects(watching, {code: 'CONNECTION_LOST', message: /refused or lost/})
      assert.equal(versions.length, 1)
    }
  })

  it('the probe is shown as it answered, with each method, status and time', async () => {
    const {callTool, events} = connectTo(await hosted('legacy'))
    await callTool()
    assert.match(events.find(({type}) => type === 'trace').line, /^POST http:\S+\/mcp: HTTP 400 in \d+ ms$/)
    assert.deepEqual(
      events.filter(({message}) => message?.error),
      [],
    )
  })
})

describe('a subscription', () => {
  afterEach(cleanUp)

  it('may come as JSON Lines', async () => {
    const listen = ({id, params: {notifications}, response}) => {
      const params = {_meta: {'io.modelcontextprotocol/subscriptionId': id}, notifications}
      const line = JSON.stringify({jsonrpc: '2.0', method: 'notifications/subscriptions/acknowledged', params})
      response.writeHead(200, {'content-type': 'application/json'}).write(`${line}\n`)
      return true
    }
    const versions = watchResource(
      connectTo(await hosted('modern', on('subscriptions/listen', listen))).call(),
      'a://b',
    )
    assert.equal((await versions.next()).value.contents[0].text, 'a note')
    await versions.return()
  })
})

describe('cookies', () => {
  afterEach(cleanUp)

  it('go back for the life of the connection, beside the user’s own', async () => {
    const server = await hosted(
      'legacy',
      on('initialize', ({response}) => void response.setHeader('set-cookie', 'replica=b; HttpOnly')),
    )
    for (let count = 0; count < 2; count++) await callOnce(server, {headers: {Cookie: 'mine=1'}})
    const cookies = (method) => server.sent(method).map(({headers}) => headers.cookie)
    assert.deepEqual(
      [cookies('initialize'), cookies('tools/call')],
      [
        ['mine=1', 'mine=1'],
        ['mine=1; replica=b', 'mine=1; replica=b'],
      ],
    )
  })

  it('keep to their path, and can be replaced and withdrawn', () => {
    const [cookies, url] = [new Cookies(), new URL('https://host/api/mcp')]
    cookies.take(['a=1', 'b=x%20y; Path=/', 'c=3; Path=/ap', 'd=4'], url)
    cookies.take(['a=2', 'd=; Max-Age=0'], url)
    assert.deepEqual(
      [cookies.headerFor(url, 'a=0'), cookies.headerFor(new URL('/other', url))],
      ['b=x%20y; a=2', 'b=x%20y'],
    )
  })
})

describe('a redirect', () => {
  const sent = {
    headers: {accept: '*', cookie: 'a', 'mcp-param-zone': 'a', 'mcp-session-id': 'a'},
    method: 'POST',
    url: new URL('https://one/mcp?key=1'),
  }

  it('takes no session to another origin, and no arguments', () => {
    assert.deepEqual(follow(sent, 307, '/mcp/', 0).headers, sent.headers)
    assert.deepEqual(follow(sent, 307, 'https://two/mcp', 0).headers, {accept: '*'})
    assert.throws(
      () => follow({...sent, staysAtOrigin: true}, 307, 'https://two/mcp', 0),
      /https:\/\/one\/mcp answered.*to https:\/\/two\/mcp,/,
    )
  })

  it('down to http is refused, and its hint stays on https', () => {
    assert.throws(() => follow(sent, 307, 'http://one/mcp/', 0), {
      hint: 'Try https://one/mcp/, which needs no redirect.',
    })
    assert.throws(
      () => follow(sent, 307, 'http://two/mcp', 0),
      ({hint}) => !/http:|give its URL/.test(hint),
    )
  })
})
