import assert from 'node:assert/strict'

import {FORM, never, said} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'
import {bridged, enveloped, key, textOf} from './in-memory.js'

const RICH = {logging: {}, resources: {subscribe: true}, tools: {listChanged: true}}
const ACCEPT = {action: 'accept', content: {name: 'Ada'}}
const ELICIT = {method: 'elicitation/create', params: FORM}
const TASKS = {extensions: {[key('tasks')]: {}}}
const TASK = {createdAt: 'then', lastUpdatedAt: 'now', taskId: 'a'}
const news = (server, method, params) => server.transport.onmessage({jsonrpc: '2.0', method, params})

describe('a bridge between a legacy client and a modern server', () => {
  async function greeted(bench, script, capabilities = {elicitation: {}}) {
    const one = bench({isModern: true, ...script})
    const client = one.onStdio()
    const {result: greeting} = await client.greet(capabilities)
    return {client, greeting, one, server: one.server}
  }

  bridged(
    'makes the handshake, answers a ping, and puts the client and its log level into each request',
    async (bench) => {
      const serverInfo = {name: 's', version: '2'}
      const discovery = {
        _meta: {[key('serverInfo')]: serverInfo},
        capabilities: {logging: {}},
        instructions: 'Be kind.',
      }
      const on = {'server/discover': () => ({...discovery, supportedVersions: ['2026-07-28']})}
      const {client, greeting, server} = await greeted(bench, {on}, {sampling: {}})
      assert.deepEqual(greeting, {...discovery, protocolVersion: '2025-11-25', serverInfo})
      assert.deepEqual((await client.ask('ping')).result, {})
      assert.equal((await client.ask('logging/setLevel', {level: 'loud'})).error.code, -32602)
      await client.ask('logging/setLevel', {level: 'error'})
      assert.equal((await client.call('t', {_meta: {'acme/a': 1}})).result.resultType, undefined)
      assert.deepEqual(server.sent('tools/call')[0].params._meta, {
        'acme/a': 1,
        [key('clientCapabilities')]: {sampling: {}},
        [key('clientInfo')]: {name: 'editor', version: '1'},
        [key('logLevel')]: 'error',
        [key('protocolVersion')]: '2026-07-28',
      })
      assert.deepEqual([...server.sent('ping'), ...server.sent('logging/setLevel')], [])
    },
  )

  bridged('asks the client what a result asks, and stops at a refusal or a cancellation', async (bench) => {
    const inputRequests = {form: ELICIT, page: {method: ELICIT.method, params: {mode: 'url', url: 'https://a.example'}}}
    const call = ({inputResponses, requestState}) =>
      requestState
        ? said(JSON.stringify(inputResponses))
        : {inputRequests, requestState: 's', resultType: 'input_required'}
    const {client, server} = await greeted(bench, {on: {'tools/call': call}})
    const answered = client.call()
    for (const index of [0, 1]) client.send({id: (await client.next(ELICIT.method, index)).id, result: ACCEPT})
    assert.deepEqual(JSON.parse(textOf(await answered)), {form: ACCEPT, page: ACCEPT})
    assert.equal(typeof client.heard(ELICIT.method)[1].params.elicitationId, 'string')

    const refused = client.call()
    client.send({error: {code: -1, message: 'no'}, id: (await client.next(ELICIT.method, 2)).id})
    assert.match((await refused).error.message, /refused elicitation\/create: no/)

    client.send({id: 1, method: 'tools/call', params: {name: 't'}})
    const {id} = await client.next(ELICIT.method, 3)
    client.send({method: 'notifications/cancelled', params: {requestId: 1}})
    assert.equal((await client.next('notifications/cancelled')).params.requestId, id)
    assert.equal(server.sent('tools/call').length, 4)
  })

  bridged('listens for list changes and for resources, and listens again when the server ends that', async (bench) => {
    const listen = ({notifications}, peer, {id}) =>
      peer.notify('notifications/subscriptions/acknowledged', {
        _meta: {[key('subscriptionId')]: id},
        notifications: notifications.resourceSubscriptions?.[0] === 'a:no' ? {} : notifications,
      })
    const {client, server} = await greeted(bench, {capabilities: RICH, on: {'subscriptions/listen': listen}})
    assert.deepEqual((await client.ask('resources/subscribe', {uri: 'a:1'})).result, {})
    const [lists, resource] = server.sent('subscriptions/listen')
    assert.deepEqual(lists.params.notifications, {toolsListChanged: true})
    news(server, 'notifications/resources/updated', {_meta: {[key('subscriptionId')]: resource.id}, uri: 'a:1'})
    assert.deepEqual((await client.next('notifications/resources/updated')).params, {uri: 'a:1'})
    await client.ask('resources/unsubscribe', {uri: 'a:1'})
    assert.equal(server.sent('notifications/cancelled')[0].params.requestId, resource.id)
    assert.match((await client.ask('resources/subscribe', {uri: 'a:no'})).error.message, /does not report/)

    news(server, 'notifications/cancelled', {requestId: lists.id})
    const again = await until(() => server.sent('subscriptions/listen')[3])
    news(server, 'notifications/tools/list_changed', {_meta: {[key('subscriptionId')]: again.id}})
    await client.next('notifications/tools/list_changed')
  })

  function taskServer() {
    let state = {inputRequests: {q: ELICIT}, status: 'input_required'}
    const task = (more) => ({...TASK, pollIntervalMs: 1, ttlMs: 9, ...more})
    const on = {
      'tasks/cancel': () => ({}),
      'tasks/get': () => task(state),
      'tasks/update': ({inputResponses}) => (
        (state = {result: said(inputResponses.q.content.name), status: 'completed'}),
        {}
      ),
      'tools/call': ({name}) => (name === 'quick' ? said('at once') : task({resultType: 'task', status: 'working'})),
    }
    return {capabilities: {...TASKS, tools: {}}, on}
  }

  bridged('waits for a task that the client did not ask for, and cancels it with the call', async (bench) => {
    const {client, server} = await greeted(bench, taskServer())
    client.send({id: 1, method: 'tools/call', params: {name: 't'}})
    await client.next(ELICIT.method)
    client.send({method: 'notifications/cancelled', params: {requestId: 1}})
    await until(() => server.sent('tasks/cancel')[0])

    const reply = client.call()
    client.send({id: (await client.next(ELICIT.method, 1)).id, result: ACCEPT})
    assert.deepEqual((await reply).result, said('Ada'))
    assert.deepEqual(server.sent('tools/call')[0].params._meta[key('clientCapabilities')], {elicitation: {}, ...TASKS})
  })

  bridged('gives a client that asks for a task one, also when the server answers at once', async (bench) => {
    const {client, greeting} = await greeted(bench, taskServer())
    assert.deepEqual(greeting.capabilities.tasks.requests, {tools: {call: {}}})
    assert.equal((await client.ask('tools/list')).result.tools[0].execution.taskSupport, 'optional')
    const {task} = (await client.call('t', {task: {}})).result
    assert.deepEqual(task, {...task, ...TASK, pollInterval: 1, status: 'working', ttl: 9})
    const {result: polled} = await client.ask('tasks/get', {taskId: 'a'})
    assert.deepEqual([polled.status, polled.inputRequests], ['input_required', undefined])
    assert.equal((await client.ask('tasks/cancel', {taskId: 'a'})).result.status, 'cancelled')

    const outcome = client.ask('tasks/result', {taskId: 'a'})
    const question = await client.next(ELICIT.method)
    assert.deepEqual(question.params._meta, {[key('related-task')]: {taskId: 'a'}})
    client.send({id: question.id, result: ACCEPT})
    assert.equal(textOf(await outcome), 'Ada')

    const {taskId} = (await client.call('quick', {task: {}})).result.task
    assert.equal((await client.ask('tasks/get', {taskId})).result.status, 'completed')
    assert.equal(textOf(await client.ask('tasks/result', {taskId})), 'at once')
  })
})

describe('a bridge between a modern client and a legacy server', () => {
  function modernClient(one, capabilities = {elicitation: {form: {}, url: {}}, roots: {}}) {
    const client = one.onStdio()
    const ask = (method, params, id) => client.ask(method, enveloped(params, capabilities), id)
    const answer = ({result: {inputRequests, requestState}}, response, more) => {
      const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((name) => [name, response]))
      return ask('tools/call', {inputResponses, name: 't', requestState, ...more})
    }
    return {answer, ask, client}
  }

  bridged('discovers from the handshake, takes the envelope off and completes each result', async (bench) => {
    const one = bench()
    const {ask} = modernClient(one, {sampling: {}})
    const modern = {
      _meta: {[key('serverInfo')]: {name: 'memory', version: '1'}},
      cacheScope: 'private',
      resultType: 'complete',
      ttlMs: 0,
    }
    assert.deepEqual((await ask('server/discover')).result, {
      ...modern,
      capabilities: {tools: {}},
      supportedVersions: ['2026-07-28'],
    })
    assert.deepEqual((await ask('tools/list', {_meta: {'acme/a': 1}})).result, {...modern, tools: [{name: 't'}]})
    assert.deepEqual(one.server.sent('tools/list')[0].params, {_meta: {'acme/a': 1}})
    assert.deepEqual(one.server.sent('initialize')[0].params.capabilities, {sampling: {}})
    for (const method of ['initialize', 'ping', 'logging/setLevel'])
      assert.equal((await ask(method)).error.code, -32601)
  })

  bridged('makes one call of the client’s several, with each one’s own progress token', async (bench) => {
    const call = async ({_meta}, peer) => {
      const answers = [await peer.ask(ELICIT.method, FORM), await peer.ask('roots/list')]
      peer.notify('notifications/progress', {..._meta, progress: 1})
      return said(JSON.stringify(answers))
    }
    const one = bench({on: {'tools/call': call}})
    const {answer, ask, client} = modernClient(one)
    const first = await ask('tools/call', {_meta: {progressToken: 1}, name: 't'})
    assert.deepEqual(Object.values(first.result.inputRequests), [ELICIT])
    assert.equal((await answer(first, ACCEPT, {name: 'other'})).error.code, -32602)
    const unanswered = await answer(first, ACCEPT, {inputResponses: {}})
    assert.deepEqual(unanswered.result.inputRequests, first.result.inputRequests)
    const second = await answer(unanswered, ACCEPT)
    const last = await answer(second, {roots: []}, {_meta: {progressToken: 3}})
    assert.deepEqual(JSON.parse(textOf(last)), [ACCEPT, {roots: []}])
    assert.equal((await client.next('notifications/progress')).params.progressToken, 3)
    assert.match((await answer(second, ACCEPT)).error.message, /may have run/)
    assert.equal(one.server.sent('tools/call').length, 1)
  })

  bridged('asks what the server asked outside any call with the next, before that is sent', async (bench) => {
    const one = bench({on: {'notifications/initialized': (_, peer) => void peer.ask('roots/list')}})
    const {answer, ask} = modernClient(one)
    await ask('tools/list')
    const asked = await ask('tools/call', {arguments: {}, name: 't'})
    assert.deepEqual(one.server.sent('tools/call'), [])
    assert.equal(textOf(await answer(asked, {roots: []}, {arguments: {}})), '{}')
    assert.deepEqual(one.server.received.at(-2).result, {roots: []})
  })

  bridged('declines a question that the client cannot take', async (bench) => {
    const one = bench({on: {'tools/call': async (_, peer) => said((await peer.ask(ELICIT.method, FORM)).action)}})
    assert.equal(textOf(await modernClient(one, {}).ask('tools/call', {name: 't'})), 'decline')
  })

  bridged('turns a call for a page into a question', async (bench) => {
    const page = {message: 'Log in', mode: 'url', url: 'https://a.example'}
    let calls = 0
    const call = (_, peer) =>
      ++calls < 3 ? peer.fail(-32042, 'visit', {elicitations: [{...page, elicitationId: 'e'}]}) : said('in')
    const {answer, ask} = modernClient(bench({on: {'tools/call': call}}))
    const asked = await ask('tools/call', {name: 't'})
    assert.deepEqual(Object.values(asked.result.inputRequests)[0].params, page)
    assert.equal((await answer(asked, {action: 'decline'})).error.code, -32042)
    assert.equal(textOf(await answer(await ask('tools/call', {name: 't'}), {action: 'accept'})), 'in')
  })

  bridged('gives a request the log at its own level, and none unasked', async (bench) => {
    const call = (_, peer) => (
      ['info', 'error'].forEach((level) => peer.notify('notifications/message', {level})),
      said('')
    )
    const one = bench({capabilities: RICH, on: {'logging/setLevel': () => ({}), 'tools/call': call}})
    const {ask, client} = modernClient(one)
    for (const level of [undefined, 'info', 'warning'])
      await ask('tools/call', {_meta: {[key('logLevel')]: level}, name: 't'})
    assert.deepEqual(
      client.heard('notifications/message').map(({params}) => params.level),
      ['info', 'error', 'error'],
    )
    assert.deepEqual(
      one.server.sent('logging/setLevel').map(({params}) => params),
      [{level: 'info'}],
    )
  })

  bridged('serves each subscription what it asked for, until it is cancelled or the server dies', async (bench) => {
    const one = bench({
      capabilities: RICH,
      on: {'resources/subscribe': () => ({}), 'resources/unsubscribe': () => ({})},
    })
    const {ask, client} = modernClient(one)
    const lists = ask(
      'subscriptions/listen',
      {notifications: {promptsListChanged: true, toolsListChanged: true}},
      'lists',
    )
    client.send({
      id: 'one',
      method: 'subscriptions/listen',
      params: enveloped({notifications: {resourceSubscriptions: ['a:1']}}),
    })
    await client.next('notifications/subscriptions/acknowledged', 1)
    for (const uri of ['a:1', 'a:2']) news(one.server, 'notifications/resources/updated', {uri})
    for (const list of ['prompts', 'tools']) news(one.server, `notifications/${list}/list_changed`)
    await client.next('notifications/tools/list_changed')
    assert.deepEqual(
      client.messages.map(({params: {_meta, ...params}}) => [_meta[key('subscriptionId')], params]),
      [
        ['lists', {notifications: {toolsListChanged: true}}],
        ['one', {notifications: {resourceSubscriptions: ['a:1']}}],
        ['one', {uri: 'a:1'}],
        ['lists', {}],
      ],
    )
    client.send({method: 'notifications/cancelled', params: {requestId: 'one'}})
    await until(() => one.server.sent('resources/unsubscribe')[0])
    await one.server.transport.close()
    assert.ok((await lists).error)
  })

  function taskServer() {
    let outcome
    let status = 'input_required'
    const task = () => ({...TASK, pollInterval: 1, status, ttl: 9})
    const ask = async (peer) => {
      const {content} = await peer.ask(ELICIT.method, {...FORM, _meta: {[key('related-task')]: {taskId: 'a'}}})
      status = 'failed'
      return {...said(content.name), isError: true}
    }
    return {
      capabilities: {tasks: {requests: {tools: {call: {}}}}, tools: {}},
      on: {
        'tasks/cancel': (_, peer) => peer.fail(-32602, 'It has ended'),
        'tasks/get': ({taskId}, peer) => (taskId === 'a' ? task() : peer.fail(-32602, 'No such task')),
        'tasks/result': (_, peer) => (outcome ??= ask(peer)),
        'tools/call': (call) => (call.task ? {task: task()} : never()),
      },
      tools: [{execution: {taskSupport: 'required'}, name: 't'}],
    }
  }

  bridged('hands a task that the server requires to a client that takes tasks', async (bench) => {
    const {ask} = modernClient(bench(taskServer()), {elicitation: {}, ...TASKS})
    assert.deepEqual((await ask('server/discover')).result.capabilities, {...TASKS, tools: {}})
    const {result: task} = await ask('tools/call', {name: 't'})
    assert.deepEqual(task, {...task, ...TASK, pollIntervalMs: 1, resultType: 'task', ttlMs: 9})
    const poll = async () => (await ask('tasks/get', {taskId: 'a'})).result
    const [[name, question]] = Object.entries(await until(async () => (await poll()).inputRequests))
    assert.deepEqual(question, ELICIT)
    await ask('tasks/update', {inputResponses: {[name]: ACCEPT}, taskId: 'a'})
    const {result, status} = await poll()
    assert.deepEqual([status, result], ['completed', {...said('Ada'), isError: true}])
    assert.ok((await ask('tasks/cancel', {taskId: 'a'})).result)
    for (const method of ['tasks/cancel', 'tasks/update'])
      assert.equal((await ask(method, {taskId: 'b'})).error.code, -32602)
  })

  bridged('waits for such a task for a client that takes none', async (bench) => {
    const {answer, ask} = modernClient(bench(taskServer()))
    assert.equal(textOf(await answer(await ask('tools/call', {name: 't'}), ACCEPT)), 'Ada')
  })
})
