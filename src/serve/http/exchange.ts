// The response to one HTTP request: JSON if the reply is all that there is to say, and else a stream of events.
import type {IncomingMessage, ServerResponse} from 'node:http'

import {stringifyJson} from '../../json/exact.js'
import {INVALID_REQUEST} from '../../json/rpc.js'
import type {JsonObject} from '../../json/values.js'
import {MAX_MESSAGE_BYTES} from '../../limits.js'
import type {Outlet} from '../client.js'
import {response as rpcResponse} from '../messages.js'
import {errorReply} from '../replies.js'

const STREAM_HEADERS = {'cache-control': 'no-cache', 'content-type': 'text/event-stream', 'x-accel-buffering': 'no'}
// Clients and proxies give up on a response that stays silent.
const HEARTBEAT_MS = 15_000

export class Exchange implements Outlet {
  /** Chooses the status of a response that is not streamed. */
  statusOf?: (response: JsonObject) => number
  readonly takesJson: boolean
  readonly takesStream: boolean
  #heartbeat?: NodeJS.Timeout

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
  ) {
    const {accept = '*/*'} = request.headers
    this.takesJson = /application\/(?:json|\*)|\*\/\*/i.test(accept)
    this.takesStream = /text\/(?:event-stream|\*)|\*\/\*/i.test(accept)
  }

  get isOpen(): boolean {
    return !this.response.writableEnded && !this.response.destroyed
  }

  /** For a message that has no reply. */
  accept(): void {
    this.response.writeHead(202, {'content-length': 0}).end()
  }

  end(reply?: JsonObject | JsonObject[]): void {
    if (!this.isOpen) return
    const status = reply && !Array.isArray(reply) ? (this.statusOf?.(reply) ?? 200) : 200
    if (reply && !this.response.headersSent && (this.takesJson || status !== 200)) return this.#json(status, reply)
    for (const message of [reply ?? []].flat()) this.send(message)
    this.#stream().end()
  }

  header(name: string): string | undefined {
    return this.request.headers[name] as string | undefined
  }

  /** Keeps the way open for a reply that may take long. `onClose` runs when the response has ended or was cut. */
  hold(onClose: () => void): void {
    if (this.takesStream) this.#heartbeat = setInterval(() => this.#write(':\n\n'), HEARTBEAT_MS).unref()
    this.response.once('close', () => {
      clearInterval(this.#heartbeat)
      onClose()
    })
  }

  /** Starts the stream now, so that the client knows that it is there. */
  openStream(): void {
    this.#write(':\n\n')
  }

  /** Gives the client an id to resume from, before there is any message. */
  prime(eventId: string, retryMs: number): boolean {
    return this.takesStream && this.#write(`id: ${eventId}\nretry: ${retryMs}\ndata: \n\n`)
  }

  refuse(status: number, message: string, id: unknown = null): void {
    this.#json(status, rpcResponse(id, errorReply(INVALID_REQUEST, message)))
  }

  send(message: JsonObject, eventId?: string): boolean {
    const id = eventId === undefined ? '' : `id: ${eventId}\n`
    return this.takesStream && this.#write(`event: message\n${id}data: ${stringifyJson(message)}\n\n`)
  }

  #json(status: number, value: unknown): void {
    const body = stringifyJson(value)
    this.response
      .writeHead(status, {'content-length': Buffer.byteLength(body), 'content-type': 'application/json'})
      .end(body)
  }

  #stream(): ServerResponse {
    return this.response.headersSent ? this.response : this.response.writeHead(200, STREAM_HEADERS)
  }

  #write(text: string): boolean {
    // A client that has stopped reading must not fill the memory.
    if (this.response.writableLength > MAX_MESSAGE_BYTES) this.response.destroy()
    if (!this.isOpen) return false
    this.#stream().write(text)
    return true
  }
}
