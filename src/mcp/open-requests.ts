// The requests that await their response, and whose a message from the server is.
import type {CliError} from '../errors.js'
import {answeredId, isRepeatable, RELATED_TASK, SUBSCRIPTION_ID} from '../json/rpc.js'
import {asObject, type JsonObject} from '../json/values.js'
import type {Owner, Received} from './requester.js'

export interface OpenRequest {
  id: unknown
  method: string
  /** Undefined for the handshake, which is everybody's. */
  owner?: Owner
  progressToken?: unknown
  /** Takes the response, or the end of the transport, in place of the SDK's client. */
  taker?: {reject(cause: CliError): void; resolve(response: Received): void}
  taskId?: unknown
}

/** Whom a request of the server may be about. */
export interface Askers {
  /** It may as well be about another caller's request, or one that was given up, so nobody may answer it. */
  isAnyones: boolean
  owners: Owner[]
}

// A question about a call that was just given up may still be on its way.
const CANCELLED_CALL_MS = 1000

export class OpenRequests {
  /** Is told each time that the last open request has ended. */
  onEmpty?: () => void
  /** When each caller last gave up a request that the server may have a question about. */
  readonly #cancelledAt = new Map<object, number>()
  readonly #requests = new Map<unknown, OpenRequest>()

  get size(): number {
    return this.#requests.size
  }

  add({id, method, params}: JsonObject, owner?: Owner): OpenRequest {
    const {_meta, taskId} = asObject(params)
    const request = {id, method: method as string, owner, progressToken: asObject(_meta).progressToken, taskId}
    this.#requests.set(answeredId(request), request)
    return request
  }

  all(): OpenRequest[] {
    return [...this.#requests.values()]
  }

  /** `carrierId` is that of the request on whose stream the question came. */
  askersOf(params: JsonObject, carrierId: unknown): Askers {
    const known = this.relatedTo(params, carrierId)?.owner
    if (known) return {isAnyones: false, owners: [known]}
    const hasCarrier = carrierId !== undefined
    if (hasCarrier) return {isAnyones: !this.get(carrierId), owners: []}

    const owners = [...new Set(this.all().flatMap(({method, owner}) => (owner && mayAsk(method) ? [owner] : [])))]
    const callers = new Set([...owners.map(({requester}) => requester.caller), ...this.#justCancelledBy()])
    return {isAnyones: callers.size > 1 || (owners.length === 0 && callers.size > 0), owners}
  }

  cancel(id: unknown): void {
    const request = this.get(id)
    if (!request) return
    this.delete(request)
    if (!request.owner || !mayAsk(request.method)) return
    this.#justCancelledBy()
    this.#cancelledAt.set(request.owner.requester.caller, Date.now())
  }

  delete(request: OpenRequest): void {
    if (this.get(request.id) !== request) return
    this.#requests.delete(answeredId(request))
    if (this.size === 0) this.onEmpty?.()
  }

  get(id: unknown): OpenRequest | undefined {
    return this.#requests.get(answeredId({id}))
  }

  /** The request that a notification or a question names, or on whose stream it came. Never a guess. */
  relatedTo({_meta, progressToken}: JsonObject, carrierId: unknown): OpenRequest | undefined {
    const meta = asObject(_meta)
    const {taskId} = asObject(meta[RELATED_TASK])
    const named = (key: 'progressToken' | 'taskId', value: unknown): OpenRequest | undefined =>
      // Some servers echo a number as a string.
      value == null
        ? undefined
        : this.all().find((request) => answeredId({id: request[key]}) === answeredId({id: value}))
    return (
      named('progressToken', progressToken) ??
      this.get(meta[SUBSCRIPTION_ID]) ??
      this.get(carrierId) ??
      named('taskId', taskId)
    )
  }

  #justCancelledBy(): object[] {
    for (const [caller, at] of this.#cancelledAt)
      if (Date.now() - at >= CANCELLED_CALL_MS) this.#cancelledAt.delete(caller)
    return [...this.#cancelledAt.keys()]
  }
}

/** A legacy server asks a task's questions while `tasks/result` is open. */
function mayAsk(method: string): boolean {
  return (
    method === 'tasks/result' ||
    !(isRepeatable(method) || method === 'logging/setLevel' || method === 'subscriptions/listen')
  )
}
