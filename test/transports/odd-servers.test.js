import assert from 'node:assert/strict'

import {bothWays} from '../support/both-ways.js'
import {failed, ok} from '../support/sandbox.js'
import {doing, EVERY_WAY, onEach, returning, STREAMING, taking, text} from '../support/transports.js'

const hello = doing(() => 'hello')
const quiet = (run, stdout) => assert.equal(ok(run, stdout).stderr, '')

bothWays('odd servers', (scenario) => {
  onEach(scenario, STREAMING, 'noise does no harm', async (box, serve) => {
    const server = await serve(
      doing((_, peer, {id}) => {
        for (const line of ['Loading…', '42', 'null', '[]', '{"level":"info"}', `{"id":${id},"result":"ok"}`, '{"a":'])
          peer.raw(line)
        peer.raw(`50%{"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"hello"}]}}Done.`)
      }),
    )
    quiet(await box.call(server), 'hello\n')
  })

  scenario('any amount of stderr does no harm', async (box) => {
    const flood = () =>
      new Promise((done) => process.stderr.write('x\n'.repeat(1e6) + 'y'.repeat(2e7), () => done('hello')))
    quiet(await box.call(await box.puppet(doing(flood))), 'hello\n')
  })

  scenario('a server that prints its input to stdout does not answer itself', async (box) => {
    const start = () =>
      void setImmediate(() => process.stdin.prependListener('data', (line) => console.log(`Got ${line}`)))
    const run = async (_, peer, {id}) => {
      peer.raw(JSON.stringify({jsonrpc: '2.0', id, method: 'ping'}))
      await peer.sleep(300)
      return 'hello'
    }
    quiet(await box.call(await box.puppet(doing(run, {start}))), 'hello\n')
  })

  onEach(scenario, EVERY_WAY, 'nulls, a string id and unknown blocks spoil nothing', async (box, serve) => {
    const run = (_, peer, {id}) => {
      const content = [
        {annotations: null, text: 'a', type: 'text'},
        null,
        {type: 'video', uri: 'x://v'},
        {type: 'image'},
      ]
      const result = {_meta: null, content, isError: null, structuredContent: null}
      peer.raw(JSON.stringify({error: null, id: String(id), jsonrpc: '2.0', method: null, result}))
    }
    const tools = [null, {name: 7}, {description: null, inputSchema: 'x', name: 'u'}]
    const sound = {
      inputSchema: {properties: {a: {type: 'string'}, b: null}, required: null},
      name: 't',
      outputSchema: null,
    }
    const list = new Function(`return ${JSON.stringify({nextCursor: null, tools: [...tools, sound]})}`)
    const server = await serve(doing(run, {on: {'tools/list': list}}))
    quiet(await box.call(server, ['a=1']), 'a\n[video: x://v]\n[image]\n')
    assert.deepEqual(server.calls[0].params.arguments, {a: '1'})
  })

  scenario('a bare handshake and a bare result will do', async (box) => {
    const initialize = () => ({capabilities: null, protocolVersion: '2024-11-05'})
    const server = await box.puppet(
      doing(({result}, peer) => peer.rawResult(JSON.stringify(result)), {on: {initialize}}),
    )
    quiet(await box.call(server, ['result=hello']), 'hello\n')
    quiet(await box.call(server, ['result:=null']), '')
    assert.match(ok(await box.call(server, ['result.sum=3']), '').stderr, /no content.*--json/)
  })

  scenario('a result that breaks its outputSchema is shown, with a warning', async (box) => {
    const result = {content: [text('done')], structuredContent: {n: `${'a'.repeat(60)}!`}}
    const call = async (n) =>
      ok(await box.call(await box.puppet(returning(result, {outputSchema: {properties: {n}}}))), 'done\n')
    assert.match((await call({type: 'number'})).stderr, /^Warning: .*outputSchema of t: n must be number/)
    assert.match((await call({pattern: '^(a+)+$'})).stderr, /^Warning: .*not checked.*limit of 2 s/)
    for (const sound of [{type: 'string'}, {format: 'odd', minLength: 1}, {$ref: '#/nowhere'}])
      assert.equal((await call(sound)).stderr, '')
  })

  scenario('a $ref that dangles or points to the network is not followed', async (box) => {
    const elsewhere = await box.puppet({}, 'http')
    const properties = {
      a: {$ref: elsewhere.target},
      b: {$ref: '#/gone'},
      c: {format: 'odd', pattern: '(?P<c>', type: 'string'},
    }
    const server = await box.puppet(taking(properties, {required: ['c']}))
    quiet(await box.call(server, ['a=1', 'b=x', 'c=1']), '{"a":1,"b":"x","c":"1"}\n')
    failed(await box.call(server, ['a=1']), /missing required argument: c/)
    failed(await box.call(server, ['c=1', '--validate', 'full']), /cannot be checked against the whole schema/)
    assert.deepEqual(elsewhere.httpRequests, [])
  })

  onEach(scenario, ['stdio', 'modern http'], 'paging goes on to a cursor that was seen before', async (box, serve) => {
    const list = ({cursor}) => {
      const page = cursor === undefined ? 0 : Number(cursor || 1)
      return {
        nextCursor: page === 0 ? '' : String(page === 80 ? 2 : page + 1),
        tools: [{name: page === 80 ? 't' : `u${page}`}],
      }
    }
    const server = await serve({...hello, on: {'tools/list': list}})
    quiet(await box.call(server), 'hello\n')
    assert.equal(server.received('tools/list').length, 82)
  })

  onEach(scenario, EVERY_WAY, 'with no tool list the call goes out untyped', async (box, serve) => {
    const server = await serve({...taking({}), on: {'tools/list': (_, peer) => peer.fail(-32603, 'Broken')}})
    assert.match(ok(await box.call(server, ['a=1', 'b=01']), '{"a":1,"b":"01"}\n').stderr, /^Warning: .*Broken/)
  })

  scenario('a timeout, a 401 or a 5xx on the tool list stops the call', async (box) => {
    const http = ({headers}, response, message) =>
      message?.method === 'tools/list' &&
      (headers['x-status'] === 'none' ||
        response
          .writeHead(Number(headers['x-status']))
          .end(JSON.stringify({error: {code: -32603}, id: message.id, jsonrpc: '2.0'})))
    for (const transport of ['http', 'sse']) {
      const server = await box.puppet({...hello, http}, transport)
      failed(await box.call(server, ['-H', 'X-Status: none', '-t', '1']), /Timed out/)
      for (const status of ['401', '503'])
        failed(await box.call(server, ['-H', `X-Status: ${status}`]), new RegExp(status))
      assert.deepEqual(server.calls, [])
    }
  })

  for (const type of ['application/json', 'text/event-stream'])
    scenario(`an SSE server may answer in the POST body, as ${type}`, async (box) => {
      const http = ({headers}, response, message) => {
        if (message?.method !== 'tools/call') return false
        const reply = JSON.stringify({
          id: message.id,
          jsonrpc: '2.0',
          result: {content: [{text: 'hello', type: 'text'}]},
        })
        const type = headers['x-type']
        return response.writeHead(200, {'content-type': type}).end(type.endsWith('json') ? reply : `data: ${reply}\n`)
      }
      quiet(await box.call(await box.puppet({...hello, http}, 'sse'), ['-H', `X-Type: ${type}`]), 'hello\n')
    })

  scenario('a Streamable HTTP server may refuse the GET stream in any way', async (box) => {
    const http = ({headers, method}, response) =>
      method === 'GET' &&
      (headers['x-how'] === 'reset' ? response.destroy() : response.writeHead(Number(headers['x-how'])).end())
    const script = doing((_, peer) => peer.sleep(100, 'hello'), {http})
    for (const how of ['200', '400', '401', '404', '500', 'reset'])
      quiet(await box.call(await box.puppet(script, 'http'), ['-H', `X-How: ${how}`]), 'hello\n')
  })

  scenario('a legacy server may do anything with the probe, and a modern one may fail it once', async (box) => {
    const http = ({headers: {'x-way': way}}, response, message) => {
      const head = (type) => response.writeHead(200, {'content-type': type})
      const ways = {
        bare: () => head('application/json').end('{"error":"Unknown method"}'),
        cut: () => head('text/event-stream').end(),
        reset: () => response.destroy(),
        silence: () => true,
        text: () => head('text/plain').end('Unknown method'),
      }
      if (message?.method !== 'server/discover' || (globalThis.tried ??= new Set()).has(way)) return false
      globalThis.tried.add(way)
      return ways[way]?.() ?? response.writeHead(Number(way)).end()
    }
    const [legacy, modern] = [
      await box.puppet({...hello, http}, 'http'),
      await box.puppet({...hello, http, revision: '2026-07-28'}, 'http'),
    ]
    const works = async (server, way) => ok(await box.call(server, ['-H', `X-Way: ${way}`]), 'hello\n')
    for (const way of ['202', '204', '403', '502', 'bare', 'cut', 'reset', 'text']) await works(legacy, way)
    await Promise.all([works(legacy, 'silence'), works(modern, 'silence'), works(modern, '503')])
  })

  onEach(
    scenario,
    ['stdio', 'sse', 'http'],
    'a server may refuse our revision and list its own',
    async (box, serve) => {
      const initialize = ({protocolVersion}, peer) =>
        protocolVersion === '2025-03-26'
          ? {capabilities: {tools: {}}, protocolVersion, serverInfo: {name: 'old', version: '1'}}
          : peer.fail(-32602, 'Unsupported protocol version', {supported: ['2024-11-05', '2025-03-26']})
      const http = ({url}, response, {id, params} = {}) => {
        const error = {code: -32602, data: {supported: ['2025-03-26']}, message: 'No'}
        const isRefused = url.endsWith('?400') && params?.protocolVersion > '2025-03-26'
        return isRefused && response.writeHead(400).end(JSON.stringify({error, id, jsonrpc: '2.0'}))
      }
      const server = await serve({...hello, http, on: {initialize}})
      quiet(await box.call(server), 'hello\n')
      assert.deepEqual([server.pids.length, server.received('initialize')[1].params.capabilities], [1, {}])
      if (server.entry.url) ok(await box.call({target: `${server.target}?400`}), 'hello\n')
    },
  )

  scenario('a bare error in place of a reply fails the call at once', async (box) => {
    const http = (_, response, message) => message?.method === 'tools/call' && response.end('{"error":"Out of stock"}')
    failed(await box.call(await box.puppet({...hello, http}, 'http'), ['-t', '0']), /Out of stock/)
  })

  scenario('compressed replies are read, as JSON and as a stream that stays open', async (box) => {
    const http = async ({headers}, response, message) => {
      const [type, encoding, compressor] = headers['x-as'].split(' ')
      if (message?.method === 'notifications/initialized')
        return response.writeHead(202, {'content-encoding': encoding}).end()
      if (message?.method !== 'tools/call') return false
      const reply = JSON.stringify({id: message.id, jsonrpc: '2.0', result: {content: [{text: 'é', type: 'text'}]}})
      const body = (await import('node:zlib'))[compressor]()
      body.pipe(response.writeHead(200, {'content-encoding': encoding, 'content-type': type}))
      if (type === 'application/json') return body.end(reply)
      body.write(`data: ${reply}\n\n`)
      body.flush()
      return true
    }
    const server = await box.puppet({...hello, http}, 'http')
    for (const type of ['application/json', 'text/event-stream'])
      for (const way of ['gzip createGzip', 'deflate createDeflate', 'br createBrotliCompress'])
        ok(await box.call(server, ['-H', `X-As: ${type} ${way}`]), 'é\n')
  })
})
