import assert from 'node:assert/strict'

import {deferred} from '../../src/waiting.ts'
import {FORM, never, said} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'
import {bridged, enveloped, hello, key, textOf} from './in-memory.js'

const TOOLS = [{annotations: {readOnlyHint: true}, name: 'peek'}, {name: 'wipe'}]
const WATCHABLE = {logging: {}, resources: {subscribe: true}, tools: {}}
const ACCEPTS = {'logging/setLevel': () => ({}), 'resources/subscribe': () => ({}), 'resources/unsubscribe': () => ({})}
const asking = (method, params) => async (_, peer) => said(JSON.stringify(await peer.ask(method, params)))

describe('a bridge between a legacy client and a legacy server', () => {
  bridged('starts the server with the client’s own handshake, and answers in the client’s revision', async (bench) => {
    const greeting = {
      acme: 1,
      capabilities: {tools: {}},
      protocolVersion: '2024-11-05',
      serverInfo: {name: 's', version: '2'},
    }
    const one = bench({on: {initialize: () => greeting}})
    const client = one.onStdio()
    assert.deepEqual([(await client.ask('ping')).result, one.servers], [{}, []])
    const capabilities = {experimental: {acme: {}}, roots: {listChanged: true}}
    assert.deepEqual((await client.greet(capabilities, '2025-06-18')).result, {
      ...greeting,
      protocolVersion: '2025-06-18',
    })
    assert.deepEqual(one.server.sent('initialize')[0].params, hello(capabilities, '2025-06-18'))
    await client.call()
    assert.equal(one.server.sent('notifications/initialized').length, 1)
  })

  bridged('passes unknown methods, nulls, errors and the spelling of numbers', async (bench) => {
    const error = {acme: true, code: -32002, data: null, message: 'no'}
    const on = {
      'acme/echo': (params, peer) => (peer.notify('acme/news', {nothing: null}), params),
      'acme/fail': (_, peer, {id}) => peer.send({error, id}),
    }
    const one = bench({on})
    const client = one.onStdio()
    await client.greet()
    const params = '{"_meta":{"acme/a":null},"n":[1.0,1e3,18446744073709551615]}'
    client.send(`{"jsonrpc":"2.0","id":9007199254740993,"method":"acme/echo","params":${params}}`)
    await until(() => client.output.stdout.includes(`{"jsonrpc":"2.0","id":9007199254740993,"result":${params}}`))
    assert.deepEqual((await client.next('acme/news')).params, {nothing: null})
    assert.deepEqual((await client.ask('acme/fail')).error, error)
    client.send({method: 'acme/hint', params: {a: 1}})
    assert.deepEqual((await until(() => one.server.sent('acme/hint')[0])).params, {a: 1})
  })

  bridged('passes the _meta and the unknown members of initialize', async (bench) => {
    const one = bench()
    const params = {...hello(), _meta: {'acme/tenant': 'a'}, acme: 1}
    await one.onStdio().ask('initialize', params)
    assert.deepEqual(one.server.sent('initialize')[0].params, params)
  })

  bridged('passes the server’s ping, and a question that comes just after a cancellation', async (bench) => {
    const on = {'acme/ask': asking('ping'), 'acme/hint': (_, peer) => void peer.ask('roots/list'), 'tools/call': never}
    const client = bench({on}).onStdio()
    await client.greet({roots: {}})
    const reply = client.ask('acme/ask')
    client.send({id: (await client.next('ping')).id, result: {acme: 1}})
    assert.equal(textOf(await reply), '{"acme":1}')

    client.send({id: 1, method: 'tools/call', params: {name: 't'}})
    client.send({method: 'notifications/cancelled', params: {requestId: 1}})
    client.send({method: 'acme/hint'})
    await client.next('roots/list')
  })

  bridged('makes the server wait for a slow reader, unless it is kept or stdin has ended', async (bench) => {
    for (const [isKept, ending] of [[false, 'read'], [false, 'stdin'], [true]]) {
      const one = bench({on: {'tools/call': () => said('x'.repeat(2_000_000))}}, {isKept})
      const client = one.onStdio()
      await client.greet()
      const reading = deferred()
      client.output.read = reading.promise
      await client.call()
      const {backlog} = one.server.connection
      assert.equal(backlog === undefined, isKept)
      if (ending === 'read') reading.resolve()
      if (ending === 'stdin') client.stdin.end()
      await backlog
      reading.resolve()
    }
  })

  bridged('holds what the server says early until the client has finished its handshake', async (bench) => {
    const one = bench({on: {'notifications/initialized': (_, peer) => void peer.ask('roots/list')}})
    const client = one.onStdio()
    await client.ask('initialize', hello({roots: {}}))
    assert.equal(client.messages.length, 1)
    client.send({method: 'notifications/initialized'})
    client.send({id: (await client.next('roots/list')).id, result: {roots: []}})
    assert.deepEqual((await until(() => one.server.received.find(({id}) => id === 'q1'))).result, {roots: []})
  })

  bridged('passes a question, its refusal, and the server’s cancellation of it', async (bench) => {
    const one = bench({on: {'tools/call': asking('sampling/createMessage', {maxTokens: 1})}})
    const client = one.onStdio()
    await client.greet({sampling: {}})
    const refused = client.call()
    client.send({error: {code: -1, message: 'no'}, id: (await client.next('sampling/createMessage')).id})
    assert.equal(textOf(await refused), '{"code":-1,"message":"no"}')

    client.send({id: 1, method: 'tools/call', params: {name: 't'}})
    const {id} = await client.next('sampling/createMessage', 1)
    one.server.transport.onmessage({jsonrpc: '2.0', method: 'notifications/cancelled', params: {requestId: 'q2'}})
    assert.deepEqual((await client.next('notifications/cancelled')).params, {requestId: id})
  })

  bridged('gives progress its token, also after a task’s response, and a cancellation its call', async (bench) => {
    const one = bench({on: {'tools/call': ({task}) => (task ? {task: {taskId: 'a'}} : never())}})
    const client = one.onStdio()
    await client.greet()
    client.send({id: 1, method: 'tools/call', params: {_meta: {progressToken: 'slow'}, name: 't'}})
    await client.call('t', {_meta: {progressToken: 0}, task: {}})
    const calls = one.server.sent('tools/call')
    for (const {params} of calls)
      one.server.transport.onmessage({jsonrpc: '2.0', method: 'notifications/progress', params: params._meta})
    await client.next('notifications/progress', 1)
    assert.deepEqual(
      client.heard('notifications/progress').map(({params}) => params.progressToken),
      ['slow', 0],
    )

    client.send({method: 'notifications/cancelled', params: {reason: 'bored', requestId: 1}})
    await client.ask('ping')
    assert.deepEqual(one.server.sent('notifications/cancelled')[0].params, {reason: 'bored', requestId: calls[0].id})
    assert.ok(!client.messages.some(({id}) => id === 1))
  })

  bridged('keeps the order of messages that came together', async (bench) => {
    const one = bench({on: {'tools/call': never}})
    const client = one.onStdio()
    await client.greet()
    for (const id of [1, 2]) client.send({id, method: 'tools/call', params: {name: 't'}})
    await until(() => one.server.sent('tools/call')[1])
    for (const {id} of one.server.sent('tools/call'))
      for (const body of [{method: 'acme/before'}, {id, result: {}}, {method: 'acme/after'}])
        one.server.transport.onmessage({jsonrpc: '2.0', ...body})
    await one.server.transport.close()
    await client.next('acme/after', 1)
    assert.deepEqual(
      client.messages.slice(1).map(({id, method, result}) => method ?? (result && id)),
      ['acme/before', 1, 'acme/after', 'acme/before', 2, 'acme/after'],
    )
  })

  bridged('answers a batch with a batch, and what is no message with an error', async (bench) => {
    const client = bench().onStdio()
    await client.greet({}, '2025-03-26')
    client.send(JSON.stringify([{id: 1, jsonrpc: '2.0', method: 'ping'}, {jsonrpc: '2.0', method: 'acme/hint'}, 7]))
    const batch = await until(() => client.messages.find(Array.isArray))
    assert.deepEqual(
      batch.map(({error, id}) => [id, error?.code]),
      [
        [null, -32600],
        [1, undefined],
      ],
    )
    for (const text of ['not JSON', '{"id":5}', `${'['.repeat(1001)}${']'.repeat(1001)}`]) client.send(text)
    await client.ask('ping')
    assert.deepEqual(
      client.messages.slice(2, 5).map(({error, id}) => [id, error.code]),
      [
        [null, -32700],
        [5, -32600],
        [null, -32700],
      ],
    )
  })

  bridged('holds the filter and read-only for lists, calls and unknown methods', async (bench) => {
    for (const filter of [{denied: ['wipe']}, {isReadOnly: true}]) {
      const one = bench({on: {'acme/do': () => ({})}, tools: TOOLS}, {filter})
      const client = one.onStdio()
      await client.greet()
      assert.equal((await client.call('wipe')).error.data.code, 'UNKNOWN_TOOL')
      assert.equal(textOf(await client.call('peek')), '{}')
      assert.deepEqual((await client.ask('tools/list')).result.tools, [TOOLS[0]])
      assert.equal((await client.ask('acme/do')).error?.data.code, filter.isReadOnly && 'LOCKED')
      assert.deepEqual(
        one.server.sent('tools/call').map(({params}) => params.name),
        ['peek'],
      )
    }
  })

  bridged('judges a call by no older list than the client has seen', async (bench) => {
    const tools = [TOOLS[0]]
    const client = bench({on: {'tools/list': () => ({tools: [...tools]})}}, {filter: {isReadOnly: true}}).onStdio()
    await client.greet()
    textOf(await client.call('peek'))
    tools[0] = {name: 'peek'}
    await client.ask('tools/list')
    assert.equal((await client.call('peek')).error.code, -32602)
  })

  bridged(
    'fails what is open when the server dies, and gives the next one the level and the subscriptions',
    async (bench) => {
      const on = {...ACCEPTS, 'resources/read': never, 'tools/call': asking('elicitation/create', FORM)}
      const one = bench({capabilities: WATCHABLE, on})
      const client = one.onStdio()
      await client.greet({elicitation: {}})
      await client.ask('logging/setLevel', {level: 'error'})
      for (const uri of ['a:1', 'a:2']) await client.ask('resources/subscribe', {uri})
      await client.ask('resources/unsubscribe', {uri: 'a:1'})
      const open = [client.ask('resources/read', {uri: 'a:2'}), client.call()]
      const question = await client.next('elicitation/create')
      await one.server.transport.close()
      for (const {error} of await Promise.all(open))
        assert.ok(error.data.mayHaveRun && /may have run/.test(error.message))
      assert.equal((await client.next('notifications/cancelled')).params.requestId, question.id)

      assert.equal(one.servers.length, 1)
      assert.match(client.output.stderr, /The next request starts it again/)
      await client.ask('ping')
      assert.deepEqual(
        one.server.received.slice(2).map(({method, params}) => [method, params]),
        [
          ['resources/subscribe', {uri: 'a:2'}],
          ['logging/setLevel', {level: 'error'}],
          ['ping', undefined],
        ],
      )
    },
  )

  bridged(
    'starts a server that fails once for all the revisions that a client tries, and again on a retry',
    async (bench) => {
      const one = bench((starts) => (starts === 0 ? {on: {initialize: (_, peer) => peer.fail(-1, 'not today')}} : {}))
      const client = one.onStdio()
      for (const revision of ['2025-11-25', '2025-06-18'])
        assert.match((await client.greet({}, revision)).error.message, /not today/)
      assert.match(client.output.stderr, /not today/)
      assert.equal(one.servers.length, 1)
      assert.ok((await client.greet()).result)
    },
  )

  bridged('has a clock only if the user set one', async (bench) => {
    const one = bench({on: {'tools/call': never}}, {seconds: 0.2})
    const client = one.onStdio()
    await client.greet()
    assert.deepEqual((({code, mayHaveRun}) => [code, mayHaveRun])((await client.call()).error.data), ['TIMEOUT', true])
    assert.equal(one.server.sent('notifications/cancelled').length, 1)
  })

  bridged('answers what came before the end of stdin, and then ends its server', async (bench) => {
    const one = bench()
    const client = one.onStdio()
    client.send({id: 1, method: 'initialize', params: hello()})
    client.stdin.end(
      JSON.stringify({id: 2, jsonrpc: '2.0', method: 'tools/call', params: {arguments: {a: 1}, name: 't'}}),
    )
    await client.done
    assert.equal(textOf(client.messages[1]), '{"a":1}')
    assert.ok(one.server.connection.failure)
  })
})

describe('a bridge to a kept legacy server', () => {
  async function twoClients(bench, on) {
    const one = bench({capabilities: WATCHABLE, on: {...ACCEPTS, ...on}}, {isKept: true})
    const clients = [one.onStdio(), one.onStdio()]
    for (const client of clients) await client.greet({elicitation: {}, roots: {}, sampling: {}})
    return [one.server, ...clients]
  }

  bridged('tells it no client’s roots or sampling, and passes on no such request', async (bench) => {
    const [server, a] = await twoClients(bench, {'tools/call': asking('roots/list')})
    const [{params}, ...more] = server.sent('initialize')
    assert.deepEqual([params.capabilities.roots, params.capabilities.sampling, more], [undefined, undefined, []])
    assert.equal(JSON.parse(textOf(await a.call())).code, -32601)
  })

  bridged('puts a question to the one client that waits, and declines one that could be either’s', async (bench) => {
    const ask = asking('elicitation/create', FORM)
    const [, a, b] = await twoClients(bench, {
      'tools/call': (call, peer) => (call.name === 'slow' ? never() : ask(call, peer)),
    })
    const answered = a.call()
    a.send({id: (await a.next('elicitation/create')).id, result: {action: 'accept'}})
    assert.equal(textOf(await answered), '{"action":"accept"}')
    a.send({id: 1, method: 'tools/call', params: {name: 'slow'}})
    await a.ask('ping')
    assert.equal(textOf(await b.call()), '{"action":"decline"}')
    assert.deepEqual([a.heard('elicitation/create').length, b.heard('elicitation/create').length], [1, 0])
  })

  bridged('keeps each client’s subscriptions apart, and tells all of a list’s change', async (bench) => {
    const [server, a, b] = await twoClients(bench)
    for (const client of [a, b]) await client.ask('resources/subscribe', {uri: 'a:1'})
    await b.ask('resources/unsubscribe', {uri: 'a:1'})
    for (const method of ['notifications/resources/updated', 'notifications/tools/list_changed'])
      server.transport.onmessage({jsonrpc: '2.0', method, params: {uri: 'a:1'}})
    for (const client of [a, b]) await client.next('notifications/tools/list_changed')
    assert.deepEqual(
      [a, b].map((client) => client.heard('notifications/resources/updated').length),
      [1, 0],
    )
    assert.deepEqual(server.sent('resources/unsubscribe'), [])
  })
})

describe('a bridge between a modern client and a modern server', () => {
  bridged('passes a request’s own envelope, and a result that asks for input', async (bench) => {
    const asked = {inputRequests: {q: {method: 'roots/list'}}, requestState: 's', resultType: 'input_required'}
    const one = bench({isModern: true, on: {'tools/call': () => asked}})
    const params = enveloped({inputResponses: {p: {}}, name: 't'}, {roots: {}})
    const {result} = await one.onStdio().ask('tools/call', params)
    assert.deepEqual(result, {...result, ...asked})
    assert.deepEqual(one.server.sent('tools/call')[0].params, params)
    assert.deepEqual(one.server.sent('initialize'), [])
  })

  bridged('names a subscription by the client’s id, to its end', async (bench) => {
    const listen = (_, peer, {id}) => {
      peer.notify('notifications/subscriptions/acknowledged', {_meta: {[key('subscriptionId')]: id}})
      peer.notify('notifications/cancelled', {requestId: id})
    }
    const client = bench({isModern: true, on: {'subscriptions/listen': listen}}).onStdio()
    const {result} = await client.ask('subscriptions/listen', enveloped({notifications: {}}), 'mine')
    for (const {_meta} of [client.messages[0].params, result]) assert.equal(_meta[key('subscriptionId')], 'mine')
  })

  bridged('refuses an unknown revision and a missing envelope, and takes initialize after a probe', async (bench) => {
    const one = bench({isModern: true})
    const client = one.onStdio()
    const {error} = await client.ask('server/discover', enveloped({_meta: {[key('protocolVersion')]: '2099-01-01'}}))
    assert.deepEqual(
      [error.code, error.data, one.servers],
      [-32022, {requested: '2099-01-01', supported: ['2026-07-28']}, []],
    )
    assert.ok((await client.ask('server/discover', enveloped())).result)
    assert.equal((await client.ask('tools/list')).error.code, -32602)
    assert.equal((await client.greet()).result.protocolVersion, '2025-11-25')
    assert.ok(one.servers[0].connection.failure)
  })

  bridged('mirrors marked arguments into headers, anew when the server says that they are wrong', async (bench) => {
    let mark = 'Old'
    const on = {
      'tools/call': (_, peer) => (mark === 'Old' ? ((mark = 'New'), peer.fail(-32020, 'mismatch')) : said('done')),
      'tools/list': () => ({
        tools: [{inputSchema: {properties: {a: {type: 'string', 'x-mcp-header': mark}}}, name: 't'}],
      }),
    }
    const one = bench({hasStreams: true, isModern: true, on})
    assert.equal(textOf(await one.onStdio().ask('tools/call', enveloped({arguments: {a: 'x'}, name: 't'}))), 'done')
    assert.deepEqual(
      one.server.sent('tools/call').map(({headers}) => headers),
      [{'Mcp-Param-Old': 'x'}, {'Mcp-Param-New': 'x'}],
    )
  })
})
