// HTTP+SSE of revision 2024-11-05, on the SDK's transport.
import {SSEClientTransport} from '@modelcontextprotocol/sdk/client/sse.js'

import {CliError, messageOf} from '../errors.js'
import type {Message, ServerEntry, Transport, TransportContext} from '../plugin-api.js'
import {Bypass, type Envelope, urlOf} from './bypass.js'
import {streamCut} from './refusals.js'

export default function sse(server: ServerEntry, context: TransportContext): Transport {
  return new SseTransport(urlOf(server), context)
}

class SseTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: Message) => void
  readonly #bypass: Bypass
  /** EventSource keeps only the text of an error, so ours is kept here. */
  #fault?: Error
  readonly #inner: SSEClientTransport

  constructor(url: URL, context: TransportContext) {
    this.#bypass = new Bypass(context, {
      expectsReplyToPost: false,
      onMessage: (message) => this.onmessage?.(message),
      onStreamFault: (error) => (this.#fault ??= error),
    })
    this.#inner = new SSEClientTransport(url, {fetch: this.#bypass.fetch, redirectPolicy: 'follow'})
  }

  async close(): Promise<void> {
    await this.#inner.close()
    this.onclose?.()
  }

  send(message: Envelope): Promise<void> {
    return this.#bypass.send(message, (standIn) => this.#inner.send(standIn))
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion(version)
  }

  async start(): Promise<void> {
    try {
      await this.#inner.start()
    } catch (cause) {
      const message = `The URL did not open an MCP event stream: ${messageOf(cause)}.`
      throw (
        this.#fault ?? new CliError('PROTOCOL', message, 'Check the URL, and the endpoint that the server announces.')
      )
    }

    // A new stream would be a new session, so the end of this one is the end of the connection.
    this.#inner.onerror = (error) => {
      if (!('event' in error)) return
      this.onerror?.(this.#fault ?? streamCut())
      void this.close()
    }
  }
}
