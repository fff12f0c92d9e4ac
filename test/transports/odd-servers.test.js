import assert from 'node:assert/strict'
import zlib from 'node:zlib'

import {parseJson} from '../../src/json/parse.ts'
import {fetchList} from '../../src/mcp/lists.ts'
import {inProcess} from '../call/in-process.js'
import {cleanUp, connectTo, hosted} from '../http/hosted.js'
import {said, serve} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'
import {doing, returning, taking, text} from '../support/transports.js'

const STREAM = {'content-type': 'text/event-stream'}
const hello = doing(() => 'hello')
const quiet = (run, stdout) => assert.equal(ok(run, stdout).stderr, '')
const reply = (id, words) => JSON.stringify({id, jsonrpc: '2.0', result: said(words)})
const on = (wanted, answer) => (exchange) => exchange.method === wanted && (answer(exchange), true)
const textFrom = async (server, options) => (await connectTo(server).callTool({}, options)).result.content[0].text

describe('an odd local server', () => {
  scenario('may flood stderr, and print noise and its own input to stdout', async (box) => {
    const start = () =>
      void setImmediate(() => process.stdin.prependListener('data', (line) => console.log(`Got ${line}`)))
    const run = async (_, peer, {id}) => {
      peer.raw(JSON.stringify({jsonrpc: '2.0', id, method: 'ping'}))
      await new Promise((done) => process.stderr.write('x\n'.repeat(2e5) + 'y'.repeat(5e6), done))
      for (const line of ['Loading…', '42', 'null', '[]', '{"level":"info"}', `{"id":${id},"result":"ok"}`, '{"a":'])
        peer.raw(line)
      await peer.sleep(100)
      peer.raw(`50%{"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"hello"}]}}Done.`)
    }
    quiet(await box.call(await box.puppet(doing(run, {start}))), 'hello\n')
  })
})

describe('an odd server', () => {
  afterEach(cleanUp)

  for (const isModern of [false, true]) {
    const era = isModern ? 'modern' : 'legacy'

    inProcess(`spoils nothing with nulls, a string id and unknown blocks (${era})`, async (box) => {
      const call = (_, peer, {id}) => {
        const content = [{annotations: null, ...text('a')}, null, {type: 'video', uri: 'x://v'}, {type: 'image'}]
        const result = {_meta: null, content, isError: null, structuredContent: null}
        peer.send({error: null, id: String(id), method: null, result})
      }
      const inputSchema = {properties: {a: {type: 'string'}, b: null}, required: null}
      const odd = [null, {name: 7}, {description: null, inputSchema: 'x', name: 'u'}]
      const list = () => ({nextCursor: null, tools: [...odd, {inputSchema, name: 't', outputSchema: null}]})
      const server = box.memory({isModern, on: {'tools/call': call, 'tools/list': list}})
      quiet(await box.call(server, ['a=1']), 'a\n[video: x://v]\n[image]\n')
      assert.deepEqual(server.calls[0].params.arguments, {a: '1'})
    })

    inProcess(`is paged on to a cursor that was seen before (${era})`, async (box) => {
      const list = ({cursor}) => {
        const page = cursor === undefined ? 0 : Number(cursor || 1)
        const nextCursor = page === 0 ? '' : String(page === 80 ? 2 : page + 1)
        return {nextCursor, tools: [{name: page === 80 ? 't' : `u${page}`}]}
      }
      const server = box.memory({...hello, isModern, on: {'tools/list': list}})
      quiet(await box.call(server), 'hello\n')
      assert.equal(server.received('tools/list').length, 82)
    })

    inProcess(`that lists no tools gets the call untyped (${era})`, async (box) => {
      const server = box.memory({...taking({}), isModern, on: {'tools/list': (_, peer) => peer.fail(-32603, 'Broken')}})
      assert.match(ok(await box.call(server, ['a=1', 'b=01']), '{"a":1,"b":"01"}\n').stderr, /^Warning: .*Broken/)
    })
  }

  it('has a long list read whole, with exact numbers in its late pages', async () => {
    const description = 'x'.repeat(2 ** 20)
    const list = ({cursor = 0}) => ({
      nextCursor: cursor < 7 ? cursor + 1 : undefined,
      tools: [{description, largest: parseJson('12345678901234567891'), name: `t${cursor}`}],
    })
    const {items} = await fetchList(
      serve({on: {'tools/list': list}})
        .join()
        .call(),
      'tools',
    )
    assert.deepEqual(
      items.map(({largest, name}) => `${name} ${largest}`),
      Array.from({length: 8}, (_, index) => `t${index} 12345678901234567891`),
    )
  })

  inProcess('may send a bare handshake and a bare result', async (box) => {
    const initialize = () => ({capabilities: null, protocolVersion: '2024-11-05'})
    const call = ({arguments: {result}}, peer, {id}) => peer.send({id, result})
    const server = box.memory({...hello, on: {initialize, 'tools/call': call}})
    quiet(await box.call(server, ['result=hello']), 'hello\n')
    quiet(await box.call(server, ['result:=null']), '')
    assert.match(ok(await box.call(server, ['result.sum=3']), '').stderr, /no content.*--json/)
  })

  inProcess('may start a task that was not asked for, but only for a call', async (box) => {
    const task = () => ({task: {status: 'completed', taskId: 'a'}})
    const server = box.memory({...doing(task), on: {'resources/read': task, 'tasks/result': () => said('late')}})
    ok(await box.call(server), 'late\n')
    failed(await box.run(['resources', 'read', 'a://b', '-s', server.target]), /only a tool call may start/)
  })

  inProcess('has a result that breaks its outputSchema shown, with a warning', async (box) => {
    const result = {content: [text('done')], structuredContent: {n: `${'a'.repeat(60)}!`}}
    const call = async (n) =>
      ok(await box.call(box.memory(returning(result, {outputSchema: {properties: {n}}}))), 'done\n')
    assert.match((await call({type: 'number'})).stderr, /^Warning: .*outputSchema of t: n must be number/)
    assert.match((await call({pattern: '^(a+)+$'})).stderr, /^Warning: .*not checked.*limit of 2 s/)
    for (const sound of [{type: 'string'}, {format: 'odd', minLength: 1}, {$ref: '#/nowhere'}])
      assert.equal((await call(sound)).stderr, '')
  })

  inProcess('has no $ref followed that dangles or points to the network', async (box) => {
    const elsewhere = await hosted('legacy')
    const properties = {
      a: {$ref: elsewhere.url},
      b: {$ref: '#/gone'},
      c: {format: 'odd', pattern: '(?P<c>', type: 'string'},
    }
    const server = box.memory(taking(properties, {required: ['c']}))
    quiet(await box.call(server, ['a=1', 'b=x', 'c=1']), '{"a":1,"b":"x","c":"1"}\n')
    failed(await box.call(server, ['a=1']), /missing required argument: c/)
    failed(await box.call(server, ['c=1', '--validate', 'full']), /cannot be checked against the whole schema/)
    assert.deepEqual(elsewhere.seen, [])
  })
})

describe('an odd hosted server', () => {
  afterEach(cleanUp)

  /** Side by side, since each mostly waits. */
  const each = (ways, test) => Promise.all(ways.map(test))
  const KINDS = ['legacy', 'modern', 'sse']

  it('may put noise in its events', () =>
    each(KINDS, async (kind) => {
      const noisy = ({id, response}) => {
        const lines = ['Loading…', '42', 'null', '[]', `{"id":${id},"result":"ok"}`, `50%${reply(id, 'hello')}Done.`]
        const stream = kind === 'sse' ? (response.end(), server.streams[0]) : response.writeHead(200, STREAM)
        stream.write(lines.map((line) => `data: ${line}\n\n`).join(''))
      }
      const server = await hosted(kind, on('tools/call', noisy))
      assert.equal(await textFrom(server), 'hello')
    }))

  it('gets no call after a timeout, a 401 or a 5xx on the tool list', () =>
    each(['legacy', 'sse'], (kind) =>
      each([undefined, 401, 503], async (status) => {
        const server = await hosted(
          kind,
          on('tools/list', ({fail}) => status && fail(status, -32603, 'No')),
        )
        const calling = textFrom(server, {timeout: {isHard: true, seconds: status ? 0 : 0.6}})
        await assert.rejects(calling, status ? new RegExp(status) : /Timed out/)
        assert.deepEqual(server.sent('tools/call'), [])
      }),
    ))

  it('may answer in the body of its POST over SSE', () =>
    each(['application/json', 'text/event-stream'], async (type) => {
      const body = (id) => (type.endsWith('json') ? reply(id, 'hello') : `data: ${reply(id, 'hello')}\n`)
      const answer = (exchange) => exchange.reply(200, body(exchange.id), {'content-type': type})
      assert.equal(await textFrom(await hosted('sse', on('tools/call', answer))), 'hello')
    }))

  it('may refuse the GET stream in any way', () =>
    each([200, 400, 401, 404, 500, 'reset'], async (how) => {
      const server = await hosted('legacy', async ({method, reply, response}) => {
        if (method === 'tools/call') await until(() => server.sent('GET').length > 0)
        return method === 'GET' && (how === 'reset' ? response.destroy() : reply(how))
      })
      assert.equal(await textFrom(server), '{}')
    }))

  it('may do anything with the probe if it is legacy, and fail it once if it is modern', () => {
    const ways = {
      bare: ({reply}) => reply(200, '{"error":"Unknown method"}', {'content-type': 'application/json'}),
      cut: ({reply}) => reply(200, '', STREAM),
      reset: ({response}) => response.destroy(),
      silence: () => true,
      text: ({reply}) => reply(200, 'Unknown method', {'content-type': 'text/plain'}),
    }
    const legacy = [202, 204, 403, 502, ...Object.keys(ways)].map((way) => ['legacy', way])
    return each([...legacy, ['modern', 'silence'], ['modern', 503]], async ([kind, way]) => {
      const fault = ways[way] ?? (({reply}) => reply(way))
      const server = await hosted(kind, (exchange) => server.seen.length === 1 && fault(exchange), {isLax: true})
      assert.equal(await textFrom(server), '{}', `${kind} ${way}`)
    })
  })

  it('may refuse our revision and list its own', () =>
    each(
      [
        ['legacy', 200],
        ['legacy', 400],
        ['sse', 200],
      ],
      async ([kind, status]) => {
        const refuse = ({fail, params, url}) =>
          params?.protocolVersion > '2025-03-26' &&
          (kind !== 'sse' || url !== '/mcp') &&
          fail(status, -32602, 'No', {supported: ['2024-11-05', '2025-03-26']})
        const server = await hosted(kind, refuse)
        await textFrom(server)
        const [refused, taken] = server
          .sent('initialize')
          .slice(-2)
          .map(({params}) => params)
        assert.deepEqual([refused.protocolVersion, taken.protocolVersion], ['2025-11-25', '2025-03-26'])
        assert.deepEqual(taken.capabilities, {})
      },
    ))

  it('fails a call at once with a bare error in place of a reply', async () => {
    const server = await hosted(
      'legacy',
      on('tools/call', ({reply}) => reply(200, '{"error":"Out of stock"}')),
    )
    await assert.rejects(textFrom(server), /Out of stock/)
  })

  it('may compress its replies, as JSON and as a stream that stays open', () =>
    each(['application/json', 'text/event-stream'], (type) =>
      each(
        Object.entries({br: 'createBrotliCompress', deflate: 'createDeflate', gzip: 'createGzip'}),
        async ([encoding, create]) => {
          const server = await hosted('legacy', ({id, method, response}) => {
            if (method === 'notifications/initialized')
              return response.writeHead(202, {'content-encoding': encoding}).end()
            if (method !== 'tools/call') return false
            const body = zlib[create]()
            body.pipe(response.writeHead(200, {'content-encoding': encoding, 'content-type': type}))
            if (type === 'application/json') body.end(reply(id, 'é'))
            else body.write(`data: ${reply(id, 'é')}\n\n`, () => body.flush())
            return true
          })
          assert.equal(await textFrom(server), 'é')
        },
      ),
    ))

  it('hears of a cancelled call, and is not waited on for long with its DELETE', () =>
    each(KINDS, async (kind) => {
      const stop = new AbortController()
      const server = await hosted(kind, ({method}) => method === 'DELETE' || (method === 'tools/call' && !stop.abort()))
      const {callTool, connection} = connectTo(server)
      await assert.rejects(callTool({}, {signal: stop.signal}), {code: 'INTERRUPTED'})
      const [{id, response}] = server.sent('tools/call')
      const isCancelled = () => server.sent('notifications/cancelled')[0]?.params.requestId === id
      await until(() => (kind === 'modern' ? response.destroyed : isCancelled()))
      await connection.close()
    }))
})
