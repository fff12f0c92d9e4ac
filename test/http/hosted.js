// A hosted server in this process, which a test bends in one place, and the core's connection to it.
import {mkdtempSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {text} from 'node:stream/consumers'

import {callTool} from '../../src/mcp/call-tool.ts'
import {Call} from '../../src/mcp/call.ts'
import {open} from '../../src/servers/open.ts'
import {chooseTransports} from '../../src/transports/registry.ts'
import {listen, stopListeners} from '../support/listeners.js'

const RESULTS = {
  ping: () => ({}),
  'resources/read': ({uri}) => ({contents: [{text: 'a note', uri}]}),
  'resources/subscribe': () => ({}),
  'tools/call': (params) => ({content: [{text: JSON.stringify(params.arguments), type: 'text'}]}),
  'tools/list': () => ({tools: [{inputSchema: {type: 'object'}, name: 't'}]}),
}
const CAPABILITIES = {resources: {subscribe: true}, tools: {}}
const STREAM = {'content-type': 'text/event-stream'}

let home
const connections = []

/** For `afterEach`. */
export async function cleanUp() {
  stopListeners()
  await Promise.all(connections.splice(0).map((connection) => connection.close()))
  if (home) rmSync(home, {force: true, recursive: true})
  home = undefined
}

/**
 * `server.kind` is `legacy` (with sessions), `modern` or `sse`, and may change. `bend(exchange)` answers in its place
 * by returning true. `seen` has every exchange, with the number of the socket that it came on. With `isLax`,
 * `bend` also gets the requests that name no session.
 */
export async function hosted(kind, bend = () => false, {isLax, ...options} = {}) {
  const [seen, sockets, sessions, streams] = [[], [], new Set(), []]
  const server = await listen(async (request, response) => {
    const body = await text(request).catch(() => '')
    const message = body ? JSON.parse(body) : {}
    const {id, method = request.method, params} = message
    const reply = (status, content = '', headers = {}) => (response.writeHead(status, headers).end(content), true)
    const json = (status, members, headers) =>
      reply(status, JSON.stringify({id, jsonrpc: '2.0', ...members}), {'content-type': 'application/json', ...headers})
    const fail = (status, code, words, data) => json(status, {error: {code, data, message: words}})
    const {headers, url} = request
    const exchange = {
      fail,
      headers,
      id,
      json,
      method,
      params,
      reply,
      response,
      socket: sockets.indexOf(request.socket),
      url,
    }
    seen.push(exchange)

    const session = headers['mcp-session-id']
    const needsSession = server.kind === 'legacy' && !isLax && method !== 'initialize'
    if (needsSession && !sessions.has(session)) return reply(session ? 404 : 400)
    if (await bend(exchange)) return
    const hello = {
      capabilities: CAPABILITIES,
      protocolVersion: params?.protocolVersion,
      serverInfo: {name: kind, version: '1'},
    }
    const result = method === 'initialize' ? hello : RESULTS[method]?.(params)

    if (server.kind === 'sse') {
      if (method === 'GET')
        return response.writeHead(200, STREAM).write(`event: endpoint\ndata: /post?${streams.push(response) - 1}\n\n`)
      if (!url.startsWith('/post')) return reply(405)
      if (result) streams[url.split('?')[1]]?.write(`data: ${JSON.stringify({id, jsonrpc: '2.0', result})}\n\n`)
      return reply(202)
    }
    if (request.method !== 'POST') return reply(method === 'DELETE' && sessions.delete(session) ? 200 : 405)
    if (id === undefined) return reply(202)
    if (server.kind === 'modern') {
      if (!params?._meta?.['io.modelcontextprotocol/protocolVersion'])
        return fail(400, -32022, 'No', {supported: ['2026-07-28']})
      const discovered = {capabilities: CAPABILITIES, supportedVersions: ['2026-07-28']}
      return json(200, {
        result: {cacheScope: 'private', resultType: 'complete', ttlMs: 60_000, ...(result ?? discovered)},
      })
    }
    if (method !== 'initialize') return result ? json(200, {result}) : fail(200, -32601, 'Method not found')
    sessions.add(`session-${seen.length}`)
    return json(200, {result}, {'mcp-session-id': `session-${seen.length}`})
  }, options)
  server.on('connection', (socket) => sockets.push(socket))
  const sent = (method) => seen.filter((exchange) => exchange.method === method)
  return Object.assign(server, {kind, seen, sent, sessions, sockets, streams, url: `${server.origin}/mcp`})
}

/** The connections of one test share a home. */
export function connectTo({url}, {headers, ...target} = {}) {
  home ??= mkdtempSync(join(tmpdir(), 'mcpcli-hosted-'))
  const entry = {headers, url}
  const transports = chooseTransports(entry, {faults: [], renderers: [], transports: []})
  const connection = open({env: {HOME: home}, server: {entry, isKnown: false, name: url}, transports, ...target})
  const events = []
  const requester = {caller: {}, onEvent: (event) => events.push(event), serverName: 'hosted'}
  const options = (more) => ({requester, signal: new AbortController().signal, ...more})
  connection.join(requester)
  connections.push(connection)
  return {
    call: (more) => new Call(connection, options(more)),
    callTool: (values = {}, more = {}) => callTool(connection, 't', values, options(more)),
    connection,
    events,
    home,
    options,
  }
}

/** As one command would: connects, calls and closes. Resolves to the JSON-RPC methods that the server got. */
export async function callOnce(server, target) {
  const start = server.seen.length
  const {callTool, connection} = connectTo(server, target)
  await callTool().finally(() => connection.close())
  return server.seen.slice(start).flatMap(({method}) => (/^[A-Z]+$/.test(method) ? [] : method))
}
