import assert from 'node:assert/strict'

import {errorJson} from '../../src/error-json.ts'
import {CliError} from '../../src/errors.ts'
import {request} from '../../src/mcp/any-request.ts'
import {headerMarkFault, paramHeaders} from '../../src/mcp/header-marks.ts'
import {ServerOutput} from '../../src/mcp/server-log.ts'
import {listTools} from '../../src/mcp/tools.ts'
import {headerValue} from '../../src/text/header-value.ts'
import {anyText, property} from '../support/properties.js'
import {never, said, serve} from './in-memory.js'

const names = async ({call}) => (await listTools(call())).map(({name}) => name)
const busy = (facts) => new CliError('HTTP_STATUS', 'Busy.', '', {httpStatus: 503, isTransient: true, ...facts})
const raise = (error) => {
  throw error
}
const marked = (type, header = 'Zone') => ({type, 'x-mcp-header': header})

describe('a tool call', () => {
  it('goes to an unlisted tool only with validation off, as its error says', async () => {
    const {callTool} = serve().join()
    await assert.rejects(callTool('late'), ({code, hint}) => code === 'UNKNOWN_TOOL' && hint.includes('--validate off'))
    assert.deepEqual((await callTool('late', {a: 1}, {validate: 'off'})).result, said('{"a":1}'))
  })

  it('goes out unchecked when the list fails, but not under full validation', async () => {
    const server = serve({on: {'tools/list': (_, peer) => peer.fail(-32603, 'Broken')}})
    await assert.rejects(server.join().callTool('t', {}, {validate: 'full'}), /Broken/)
    assert.deepEqual(server.sent('tools/call'), [])
    assert.match((await server.join().callTool('t')).warnings[0], /neither typed nor checked/)
  })

  it('shares one list with calls that start with it, and reuses it until a change is announced', async () => {
    const server = serve()
    const {callTool} = server.join()
    await Promise.all([1, 2, 3].map(() => callTool('t')))
    await callTool('t', {}, {reusesList: true})
    assert.equal(server.sent('tools/list').length, 1)
    server.transport.onmessage({jsonrpc: '2.0', method: 'notifications/tools/list_changed'})
    await callTool('t', {}, {reusesList: true})
    await callTool('t')
    assert.equal(server.sent('tools/list').length, 3)
  })

  it('is not repeated when the server is busy, and its error says for how long', async () => {
    const server = serve({on: {'tools/call': () => raise(busy({retryAfter: 3}))}})
    const error = await server
      .join()
      .callTool('t')
      .catch((error) => error)
    assert.deepEqual([error.facts.retryAfter, error.facts.mayHaveRun, server.sent('tools/call').length], [3, true, 1])
  })

  it('is cancelled by its own signal, and may then have run', async () => {
    const stop = new AbortController()
    const server = serve({on: {'tools/call': () => (stop.abort(), never())}})
    await assert.rejects(
      server.join().callTool('t', {}, {signal: stop.signal}),
      ({code, facts}) => code === 'INTERRUPTED' && facts.mayHaveRun,
    )
    assert.equal(server.sent('notifications/cancelled')[0].params.requestId, server.sent('tools/call')[0].id)
  })

  it('that may have run has no hint to run it again', () => {
    const error = new CliError('TIMEOUT', 'Late.', 'Allow more. Run the command again when you are ready.')
    const hintOf = (facts) => errorJson(error.with(facts), {mask: (text) => text}).hint
    assert.equal(hintOf({}), error.hint)
    assert.equal(hintOf({mayHaveRun: true}), 'Check whether it took effect before you repeat it. Allow more.')
  })

  it('carries the caller’s _meta, which its list does not', async () => {
    const server = serve()
    await server.join().callTool('t', {}, {meta: {trace: 'a'}})
    assert.deepEqual(
      [server.sent('tools/list')[0].params._meta, server.sent('tools/call')[0].params._meta.trace],
      [undefined, 'a'],
    )
  })
})

describe('a list', () => {
  it('follows a cursor that repeats while pages bring new items, and ends at a true loop', async () => {
    let page = 0
    const server = serve({on: {'tools/list': () => ({nextCursor: 'more', tools: [{name: `t${Math.min(++page, 3)}`}]})}})
    assert.deepEqual([await names(server.join()), page], [['t1', 't2', 't3'], 4])
  })

  it('meets a limit of pages, and one of size', async () => {
    let page = 0
    const endless = (description) =>
      serve({on: {'tools/list': () => ({nextCursor: `${++page}`, tools: [{description, name: `t${page}`}]})}})
    await assert.rejects(names(endless('x'.repeat(2 ** 24)).join()), {code: 'LIMIT', message: /256 MiB/})
    assert.equal(page, 16)
    await assert.rejects(names(endless().join()), {code: 'LIMIT', message: /10000 pages/})
  })

  it('is repeated while the server is busy, but never waits past the timeout', async () => {
    const failing = (times, facts) =>
      serve({
        on: {
          'tools/list'() {
            if (times-- > 0) throw busy(facts)
            return {tools: [{name: 't'}]}
          },
        },
      })
    assert.deepEqual(await names(failing(1).join()), ['t'])
    const server = failing(1, {retryAfter: 31})
    await assert.rejects(names(server.join()), {code: 'HTTP_STATUS'})
    assert.equal(server.sent('tools/list').length, 1)
  })
})

describe('x-mcp-header', () => {
  const schema = {
    properties: {a: {properties: {zone: marked('string')}}, n: marked('integer', 'N'), on: marked('boolean', 'On')},
  }

  it('mirrors the marked arguments that have a value', () => {
    assert.deepEqual(paramHeaders(schema, {a: {zone: 'north'}, n: 0, on: null}), {
      'Mcp-Param-N': '0',
      'Mcp-Param-Zone': 'north',
    })
  })

  property('keeps any text out of the header’s syntax, and loses none of it', anyText, (text) => {
    const value = headerValue(text)
    assert.match(value, /^[!-~]([\t -~]*[!-~])?$/)
    const [, encoded] = /^=\?base64\?(.*)\?=$/.exec(value) ?? []
    assert.equal(encoded === undefined ? value : Buffer.from(encoded, 'base64').toString(), text)
  })

  it('finds each kind of unsound mark', () => {
    assert.equal(headerMarkFault({...schema, default: {'x-mcp-header': 1}, required: ['x-mcp-header']}), undefined)
    assert.equal(headerMarkFault({properties: {'x-mcp-header': {type: 'string'}}}), undefined)
    for (const [properties, fault] of [
      [{a: marked('number')}, /not of type/],
      [{a: marked('string', 'a b')}, /no header name/],
      [{a: marked('string'), b: marked('string', 'zONE')}, /two arguments/],
      [{a: {items: marked('string')}}, /not reached/],
      [{a: {anyOf: [{properties: {b: marked('string')}}]}}, /not reached/],
    ])
      assert.match(headerMarkFault({properties}), fault)
  })

  it('that does not match gets a fresh list and one more try', async () => {
    const tools = [{inputSchema: {properties: {zone: {type: 'string'}}}, name: 't'}]
    const call = (_, peer) => {
      tools[0] = {inputSchema: {properties: {zone: marked('string')}}, name: 't'}
      return server.received.at(-1).headers['Mcp-Param-Zone'] === 'north' ? said('ok') : peer.fail(-32020, 'Mismatch')
    }
    const server = serve({hasStreams: true, isModern: true, on: {'tools/call': call}, tools})
    assert.equal((await server.join().callTool('t', {zone: 'north'})).result.content[0].text, 'ok')
    await assert.rejects(server.join().callTool('t', {zone: 'south'}), /32020/)
    assert.equal(server.sent('tools/call').length, 4)
  })
})

describe('a task', () => {
  const task = (status, rest) => ({pollIntervalMs: 50, status, taskId: 'job-1', ...rest})
  const polled = (poll) =>
    serve({
      isModern: true,
      on: {'tasks/cancel': () => ({}), 'tasks/get': poll, 'tools/call': () => task('working', {resultType: 'task'})},
    })

  it('outlives a poll that fails', async () => {
    let polls = 0
    const server = polled(() => {
      if (++polls === 1) throw busy()
      return task('completed', {result: said('done')})
    })
    assert.deepEqual([(await server.join().callTool('t')).result, server.sent('tasks/cancel')], [said('done'), []])
  })

  it('is named in a failure, and cancelled only when its caller gives up', async () => {
    const refusing = polled(() => raise(new CliError('HTTP_STATUS', 'Gone.', '')))
    await assert.rejects(refusing.join().callTool('t'), /job-1/)
    const slow = polled(() => task('working'))
    await assert.rejects(slow.join().callTool('t', {}, {timeout: {isHard: true, seconds: 0.15}}), {
      code: 'TIMEOUT',
      message: /job-1/,
    })
    assert.deepEqual([refusing.sent('tasks/cancel').length, slow.sent('tasks/cancel').length], [0, 1])
  })

  it('is polled at its own interval, even one longer than the default timeout', async () => {
    const times = []
    const server = polled(() =>
      times.push(Date.now()) === 1 ? task('working', {pollIntervalMs: 400}) : task('completed', {result: said('done')}),
    )
    await server.join().call().connect()
    await server.join().callTool('t', {}, {timeout: {isHard: false, seconds: 0.25}})
    assert.ok(times[1] - times[0] >= 395)
  })

  it('is no answer to anything but a call', async () => {
    const server = serve({isModern: true, on: {'resources/read': () => task('working', {resultType: 'task'})}})
    await assert.rejects(request(server.connection, 'resources/read', {uri: 'a://b'}, server.join().options()), {
      code: 'PROTOCOL',
    })
  })

  it('is asked only of a server that declares tasks', async () => {
    const isAsked = async (capabilities) => {
      const server = serve({capabilities, tools: [{execution: {taskSupport: 'required'}, name: 't'}]})
      await server.join().callTool('t')
      return 'task' in server.sent('tools/call')[0].params
    }
    assert.deepEqual(
      [await isAsked({tools: {}}), await isAsked({tasks: {requests: {tools: {call: {}}}}})],
      [false, true],
    )
  })
})

describe('the server’s log beside a failure', () => {
  it('stays under a kilobyte, keeps the last lines and points to -v', () => {
    const output = new ServerOutput()
    for (let number = 0; number < 50; number++) {
      output.note({line: `${number} ${'é'.repeat(400)}`, type: 'log'})
      output.note({detail: 'x'.repeat(500), kind: 'noise', type: 'forgiven'})
    }
    output.note({line: 'KeyError: city', type: 'log'})
    const text = output.since(0, (line) => line)
    assert.ok(Buffer.byteLength(text) < 900)
    assert.match(text, /KeyError: city\n.*-v/)
  })
})

describe('an error of a plugin’s transport', () => {
  const failure = (error) => serve({on: {'tools/list': () => raise(error)}, plugin: 'box'}).join()

  it('is the plugin’s bug, with its stack, unless it is the system’s', async () => {
    const buggy = failure(new TypeError('lid is undefined'))
    await assert.rejects(names(buggy), {code: 'PLUGIN', message: /plugin box: lid is undefined/})
    assert.match(buggy.events.find(({type}) => type === 'stack').stack, /calls\.test\.js/)
    const refused = Object.assign(new Error('connect ECONNREFUSED'), {code: 'ECONNREFUSED'})
    for (const error of [refused, new TypeError('fetch failed', {cause: refused})])
      await assert.rejects(names(failure(error)), {code: 'CONNECTION_LOST'})
  })
})
