import {once} from 'node:events'
import {createServer, type IncomingMessage, type ServerResponse} from 'node:http'
import type {AddressInfo} from 'node:net'

import {SSEServerTransport} from '@modelcontextprotocol/sdk/server/sse.js'
import {StreamableHTTPServerTransport} from '@modelcontextprotocol/sdk/server/streamableHttp.js'

import {CliError, messageOf} from '../errors.js'
import type {Context} from '../terminal/context.js'
import {createDemoServer} from './server.js'

// Any other Host is a web page that has rebound its name to this machine.
const LOCAL_HOST = /^(?:localhost|127\.0\.0\.1)(?::\d+)?$/

/** Serves on loopback until it is interrupted. */
export async function serveHttp(port: number, {signal, stdout}: Context): Promise<void> {
  const streams = new Map<string, SSEServerTransport>()
  const server = createServer(
    (request, response) => void route(request, response, streams).catch(() => response.destroy()),
  )
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new CliError(
      'START_FAILED',
      `Cannot listen on port ${port}: ${messageOf(error)}.`,
      'Choose another port; 0 picks a free one.',
    )
  })
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  await stdout.lines([`${origin}/mcp`, `${origin}/sse`])
  if (!signal.aborted) await once(signal, 'abort')
  signal.throwIfAborted()
}

async function route(
  request: IncomingMessage,
  response: ServerResponse,
  streams: Map<string, SSEServerTransport>,
): Promise<unknown> {
  if (!LOCAL_HOST.test(request.headers.host ?? '')) return response.writeHead(403).end()
  const {pathname, searchParams} = new URL(request.url ?? '/', 'http://localhost')
  const stream = streams.get(searchParams.get('sessionId') ?? '')
  switch (`${request.method} ${pathname}`) {
    case 'POST /mcp': {
      const transport = new StreamableHTTPServerTransport({sessionIdGenerator: undefined})
      response.on('close', () => void transport.close())
      await createDemoServer().connect(transport)
      return transport.handleRequest(request, response)
    }
    case 'GET /sse': {
      const transport = new SSEServerTransport('/messages', response)
      streams.set(transport.sessionId, transport)
      response.on('close', () => streams.delete(transport.sessionId))
      return createDemoServer().connect(transport)
    }
    case 'POST /messages':
      return stream ? stream.handlePostMessage(request, response) : response.writeHead(404).end()
    default:
      return response.writeHead(pathname === '/mcp' || pathname === '/sse' ? 405 : 404).end()
  }
}
