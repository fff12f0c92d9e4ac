// Serves a modern client's subscriptions from a legacy server's notifications.
import type {CliError} from '../../errors.js'
import {SUBSCRIPTION_ID} from '../../json/rpc.js'
import {asObject, asString, type JsonObject, stringsIn} from '../../json/values.js'
import type {Payload, Reply} from '../../mcp/relay-messages.js'
import {isWithin} from '../../mcp/uris.js'
import {abortable, deferred} from '../../waiting.js'
import type {ClientRequest} from '../client.js'
import {withMeta} from '../envelope.js'
import type {Ends} from './route.js'
import {ACKNOWLEDGED, announcedLists, filterMemberFor, RESOURCE_UPDATED} from './subscriptions.js'

interface Listener {
  /** What the client was promised. Undefined until then. */
  filter?: JsonObject
  lose(cause: CliError): void
  request: ClientRequest
  uris: string[]
}

const UNSUBSCRIBE_MS = 5000

export class LegacySubscriptions {
  readonly #listeners = new Set<Listener>()

  constructor(private readonly ends: Ends) {}

  /** Stays open until the client cancels it or the server is lost. */
  async listen(request: ClientRequest): Promise<Reply> {
    const {capabilities} = this.ends.channel
    const wanted = asObject(request.params?.notifications)
    const lists = Object.entries(announcedLists(capabilities)).filter(([member]) => wanted[member] === true)
    const uris = asObject(capabilities.resources).subscribe ? [...new Set(stringsIn(wanted.resourceSubscriptions))] : []
    const lost = deferred<never>()
    lost.promise.catch(() => {})
    const listener: Listener = {lose: lost.reject, request, uris}
    this.#listeners.add(listener)
    try {
      const replies = await Promise.all(uris.map((uri) => this.#send('resources/subscribe', uri, request.signal)))
      const watched = uris.filter((_uri, index) => replies[index]!.result)
      listener.filter = {...Object.fromEntries(lists), ...(watched.length > 0 && {resourceSubscriptions: watched})}
      send(request, {method: ACKNOWLEDGED, params: {notifications: listener.filter}})
      return await abortable(lost.promise, request.signal)
    } finally {
      this.#listeners.delete(listener)
      this.#unsubscribe(uris)
    }
  }

  onLost(cause: CliError): void {
    for (const listener of this.#listeners) listener.lose(cause)
  }

  /** Returns false for a notification that no subscription could ask for. */
  publish(notification: Payload): boolean {
    const member = filterMemberFor(notification.method)
    const uri = notification.method === RESOURCE_UPDATED ? asString(notification.params?.uri) : undefined
    if (member === undefined && uri === undefined) return false
    for (const {filter = {}, request} of this.#listeners)
      if (member ? filter[member] : stringsIn(filter.resourceSubscriptions).some((watched) => isWithin(uri!, watched)))
        send(request, notification)
    return true
  }

  #send(method: string, uri: string, signal: AbortSignal): Promise<Reply> {
    return this.ends.relay.request({method, params: {uri}}, {signal})
  }

  #unsubscribe(uris: string[]): void {
    const {relay} = this.ends
    if (relay.hasCompany || !relay.connection.current || relay.connection.failure) return
    const stillWatched = new Set([...this.#listeners].flatMap((listener) => listener.uris))
    for (const uri of uris)
      if (!stillWatched.has(uri))
        this.#send('resources/unsubscribe', uri, AbortSignal.timeout(UNSUBSCRIBE_MS)).catch(() => {})
  }
}

function send(request: ClientRequest, {method, params}: Payload): void {
  request.onNotification({method, params: withMeta(params, {[SUBSCRIPTION_ID]: request.id})})
}
