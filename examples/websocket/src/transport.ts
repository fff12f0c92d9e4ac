// MCP over a WebSocket: one JSON-RPC message in each frame, under the subprotocol `mcp`.
import {once} from 'node:events'

import type {Transport, TransportFactory} from 'mcpcli'
import {WebSocket} from 'ws'

const MAX_MESSAGE_BYTES = 256 * 1024 * 1024
const GOODBYE_MS = 1000

const createTransport: TransportFactory = ({headers, url}, context) => {
  if (url === undefined)
    throw context.error('USAGE', 'This transport needs a ws:// or wss:// URL.', {hint: 'Give one.'})
  let socket: WebSocket

  function receive(text: string): void {
    let message: unknown
    try {
      message = context.parse(text)
    } catch (error) {
      if (error instanceof SyntaxError) return context.forgive('noise', text)
      return fail(error as Error)
    }
    transport.onmessage?.(message)
  }

  // mcpcli shows the last error before `onclose` as the cause, so the first fault must also be the last.
  let hasFailed = false
  function fail(error: Error): void {
    if (!hasFailed) transport.onerror?.(error)
    hasFailed = true
    socket.terminate()
  }

  const transport: Transport = {
    async start() {
      socket = new WebSocket(url, 'mcp', {headers, maxPayload: MAX_MESSAGE_BYTES})
      socket.on('message', (data) => receive(String(data)))
      socket.on('error', fail)
      socket.on('close', (code, reason) => {
        fail(new Error(`the server closed the socket with code ${code}${reason.length > 0 ? ` (${reason})` : ''}`))
        transport.onclose?.()
      })
      context.signal.addEventListener('abort', () => socket.terminate())
      await once(socket, 'open').catch((cause: Error) => {
        throw context.error('CONNECTION_FAILED', `Cannot open the WebSocket: ${cause.message}.`, {cause, unsent: true})
      })
    },

    send: (message) =>
      new Promise((resolve, reject) =>
        socket.send(context.stringify(message), (error) => (error ? reject(error) : resolve())),
      ),

    async close() {
      if (socket.readyState !== WebSocket.OPEN) return socket.terminate()
      socket.close(1000)
      await once(socket, 'close', {signal: AbortSignal.timeout(GOODBYE_MS)}).catch(() => socket.terminate())
    },
  }
  return transport
}

export default createTransport
