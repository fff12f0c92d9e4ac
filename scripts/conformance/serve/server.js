// A server of both eras for the suite's server scenarios: node server.js [http]. On HTTP it prints its URL.
import {randomUUID} from 'node:crypto'
import http from 'node:http'
import {pipeline, Readable} from 'node:stream'
import {buffer} from 'node:stream/consumers'

import {createMcpHandler, isLegacyRequest, WebStandardStreamableHTTPServerTransport} from '@modelcontextprotocol/server'
import {serveStdio} from '@modelcontextprotocol/server/stdio'

import {createServer} from './offers.js'

function serveHttp() {
  const modern = createMcpHandler(() => createServer((list) => modern.notify[`${list}Changed`]()), {legacy: 'reject'})
  const sessions = new Map()

  async function legacy(request) {
    const id = request.headers.get('mcp-session-id')
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, {status: 404})
    const transport = new WebStandardStreamableHTTPServerTransport({
      onsessionclosed: (ended) => void sessions.delete(ended),
      onsessioninitialized: (opened) => void sessions.set(opened, transport),
      sessionIdGenerator: randomUUID,
    })
    await createServer().connect(transport)
    return transport.handleRequest(request)
  }

  const server = http.createServer(async (incoming, outgoing) => {
    const {headers, method, url} = incoming
    const body = method === 'POST' ? await buffer(incoming) : undefined
    const request = new Request(`http://127.0.0.1${url}`, {body, headers, method})
    const response = await ((await isLegacyRequest(request)) ? legacy(request) : modern.fetch(request))
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders()
    pipeline(Readable.from(response.body ?? []), outgoing, () => {})
  })
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`))
}

if (process.argv[2] === 'http') serveHttp()
else serveStdio(() => createServer())
