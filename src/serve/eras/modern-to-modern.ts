// A modern client and a modern server: all passes as it is, but a subscription is known by each side's own id.
import {SUBSCRIPTION_ID} from '../../json/rpc.js'
import type {JsonObject} from '../../json/values.js'
import {NO_TIMEOUT} from '../../mcp/relay.js'
import type {Payload, Question, Reply} from '../../mcp/relay-messages.js'
import type {ClientRequest} from '../client.js'
import {metaOf, withMeta} from '../envelope.js'
import {decline, type Ends, type Route} from './route.js'

export class ModernToModern implements Route {
  constructor(private readonly ends: Ends) {}

  notify(notification: Payload): void {
    this.ends.relay.notify(notification)
  }

  /** One that names a subscription is for a request that has ended, or is another client's. */
  onNotification(notification: Payload): void {
    const {client, isShared} = this.ends
    if (!isShared && metaOf(notification)[SUBSCRIPTION_ID] === undefined) client.notify(notification)
  }

  /** This era has its questions inside results. */
  onQuestion(question: Question): void {
    decline(question)
  }

  request(request: ClientRequest): Promise<Reply> {
    return request.method === 'subscriptions/listen' ? this.#listen(request) : this.ends.relay.request(request, request)
  }

  async #listen(request: ClientRequest): Promise<Reply> {
    const {caller, id, signal} = request
    const renamed = (value?: JsonObject): JsonObject => withMeta(value, {[SUBSCRIPTION_ID]: id})
    const onNotification = ({method, params}: Payload): boolean =>
      request.onNotification({method, params: renamed(params)})
    const reply = await this.ends.relay.request(request, {caller, onNotification, signal}, NO_TIMEOUT)
    return reply.result ? {result: renamed(reply.result)} : reply
  }
}
