// Writes one command's traffic on one connection to a recording.
import {toCliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {type LineHead, linePieces} from '../json/recording.js'
import {isHandshake, isResponse} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {Connection} from '../mcp/connection.js'
import type {Traffic} from '../mcp/requester.js'
import {now} from '../now.js'
import type {Context} from '../terminal/context.js'
import type {RecordingFile} from './file.js'
import {OwnTraffic} from './own-traffic.js'

export interface RecorderOptions {
  context: Pick<Context, 'secrets' | 'warn'>
  file: Pick<RecordingFile, 'append' | 'path'>
  /** Whether the connection is kept, and so may have other callers. */
  isShared: boolean
  server: string
}

export class Recorder {
  #hasHandshake = false
  /** Whether the tools come in pages, of which none is the whole list. */
  #hasPages = false
  #hasToolList = false
  /** The file has lost the lines so far, and has not yet been given again what a replay needs of them. */
  #isRotated = false
  readonly #own?: OwnTraffic
  readonly #run = Math.random().toString(36).slice(2, 12)
  /** The latest whole list. The connection keeps none that a bridge's client has fetched. */
  #toolList?: JsonObject
  readonly #warned = new Set<'gap' | 'secret'>()

  constructor(
    private readonly connection: Connection,
    private readonly options: RecorderOptions,
  ) {
    connection.texts ??= new WeakMap()
    if (options.isShared) this.#own = new OwnTraffic(connection, options.context)
    this.#catchUp()
  }

  /** Throws if a message that is about to be sent cannot be written, and that stops it. */
  readonly onTraffic = (traffic: Traffic): void => {
    if (this.#own?.admits(traffic) === false) return
    const {direction, message, method, owner} = traffic
    const {params, result} = asObject(message)
    if (direction === 'received' && isObject(result)) this.#hasHandshake ||= isHandshake(method)
    if (method === 'tools/list') this.#noteToolList(asObject(params), result)

    try {
      if (direction !== 'received') this.#catchUp(method)
      this.#write({about: this.#requestOf(traffic), direction, method}, message)
      if (this.#isRotated) this.#catchUp(method)
    } catch (error) {
      // A result must not be lost for this, nor a cancellation, nor a message that other callers wait for.
      const isStoppable = direction === 'sent' && method !== undefined && method !== 'notifications/cancelled'
      if (isStoppable && (owner || !this.#own)) throw error
      this.#warn('gap', `${toCliError(error).message} A message is missing from it.`)
    }
  }

  /** Writes what a replay needs and the connection already knows, so that this command will not ask for it. */
  #catchUp(nextMethod?: string): void {
    const {current, tools} = this.connection
    if (this.#isRotated) this.#isRotated = this.#hasHandshake = this.#hasToolList = false
    if (current && !this.#hasHandshake) {
      const method = current.isModern ? 'server/discover' : 'initialize'
      this.#write({direction: 'earlier', method}, {result: current.client.handshake})
      this.#hasHandshake = true
    }
    if (this.#hasToolList) return
    const {list} = tools
    const isUsable = list && !list.refusal && (nextMethod === 'tools/call' || list.holdsUntil > now())
    const result = isUsable ? {tools: list.definitions} : this.#toolList
    if (!result) return
    this.#write({direction: 'earlier', method: 'tools/list'}, {result})
    this.#hasToolList = true
  }

  /** For the request, or its response. */
  #noteToolList({cursor}: JsonObject, result: unknown): void {
    this.#hasPages ||= cursor != null
    if (!isObject(result)) return
    this.#hasToolList = true
    this.#toolList = this.#hasPages || result.nextCursor != null ? undefined : result
  }

  /** For a message of the server whose own id does not name the request. */
  #requestOf({direction, message, owner}: Traffic): unknown {
    if (direction !== 'received' || !owner || (isResponse(message) && asObject(message).id != null)) return undefined
    return this.connection.current?.layer.open.all().find((request) => request.owner === owner)?.id
  }

  #warn(kind: 'gap' | 'secret', text: string): void {
    if (!this.#warned.has(kind)) this.options.context.warn(text)
    this.#warned.add(kind)
  }

  #write(head: Pick<LineHead, 'about' | 'direction' | 'method'>, message: unknown): void {
    const {context, file, server} = this.options
    const text = this.connection.texts!.get(message as object) ?? stringifyJson(message)
    const pieces = linePieces({...head, run: this.#run, server, time: new Date().toISOString()}, text)
    if (file.append(pieces)) this.#isRotated = true
    // A server may escape characters that need no escape, and so disguise a secret.
    if (!this.#warned.has('secret') && context.secrets.occurIn(/\\[u/]/.test(text) ? stringifyJson(message) : text))
      this.#warn('secret', `A message in ${file.path} holds a credential of ${server}. Take care who gets that file.`)
  }
}
