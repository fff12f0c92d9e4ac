// On a kept server, tells one command's messages from those of the other callers.
// It matters for traffic with no owner, such as a question on stdio, its answer, or a line of the log.
import {answeredId, isResponse, RELATED_TASK} from '../json/rpc.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import type {Connection} from '../mcp/connection.js'
import type {Owner, Traffic} from '../mcp/requester.js'
import {isWithin} from '../mcp/uris.js'

const EVERYBODYS = /^(?:initialize|server\/discover|notifications\/(?:initialized|\w+\/list_changed))$/

export class OwnTraffic {
  /** The ids of this command's requests and questions that await their response, by who sent the request. */
  readonly #open = {received: new Set<unknown>(), sent: new Set<unknown>()}
  readonly #owners = new WeakSet<Owner>()
  /** The ids and the progress tokens of its tasks, which the server names after the response. */
  readonly #tasks = new Set<unknown>()
  readonly #watched = new Set<string>()

  constructor(
    private readonly connection: Connection,
    private readonly caller: object,
  ) {}

  /** Whether a message is this command's. In doubt it is not. Call it for all traffic, in order. */
  admits(traffic: Traffic): boolean {
    const isOwn = traffic.owner !== undefined || this.#isOwn(traffic)
    if (isOwn) this.#note(traffic)
    return isOwn
  }

  #isOwn({direction, message, method = ''}: Traffic): boolean {
    const {connection} = this
    const [ofSender, ofOtherSide] = this.#openFor(direction)
    // The question of a detached task may have come before the command that answers it.
    if (isResponse(message)) return ofOtherSide.has(answeredId(message)) || (direction === 'sent' && this.#isAlone())
    if (EVERYBODYS.test(method)) return true

    const params = asObject(asObject(message).params)
    if (method === 'notifications/cancelled') return ofSender.has(answeredId({id: params.requestId}))
    const task = params.progressToken ?? params.taskId ?? asObject(asObject(params._meta)[RELATED_TASK]).taskId
    if (task != null) return this.#tasks.has(task)
    if (method === 'notifications/resources/updated')
      return [...this.#watched].some((uri) => isWithin(asString(params.uri) ?? '', uri)) || this.#isAlone()

    const askers = direction === 'received' ? connection.current?.layer.open.askersOf(params, undefined) : undefined
    if (askers?.isAnyones) return false
    return askers?.owners.length ? askers.owners.every((owner) => this.#owners.has(owner)) : this.#isAlone()
  }

  /** A relay has a caller of its own, and the command that it belongs to has joined too. */
  #isAlone(): boolean {
    return [...this.connection.requesters].every((one) => one.relay !== undefined || one.caller === this.caller)
  }

  #note({direction, message, method, owner}: Traffic): void {
    if (owner) this.#owners.add(owner)
    const [ofSender, ofOtherSide] = this.#openFor(direction)
    const {id, params, result} = asObject(message)
    if (isResponse(message)) ofOtherSide.delete(answeredId(message))
    else if (id !== undefined) ofSender.add(answeredId(message))

    const {_meta, task, taskId, uri} = asObject(params)
    if (method === 'resources/subscribe' && typeof uri === 'string') this.#watched.add(uri)
    const token = task && asObject(_meta).progressToken
    for (const name of [token, taskId, createdTask(asObject(result))]) if (name != null) this.#tasks.add(name)
  }

  #openFor(direction: Traffic['direction']): [ofSender: Set<unknown>, ofOtherSide: Set<unknown>] {
    const {received, sent} = this.#open
    return direction === 'received' ? [received, sent] : [sent, received]
  }
}

function createdTask(result: JsonObject): unknown {
  return result.taskId ?? asObject(result.task).taskId
}
