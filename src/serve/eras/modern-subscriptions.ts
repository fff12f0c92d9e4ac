// Keeps the subscriptions open that give a legacy client a modern server's news.
import {METHOD_NOT_FOUND} from '../../json/rpc.js'
import {asArray, asObject, type JsonObject} from '../../json/values.js'
import {NO_TIMEOUT} from '../../mcp/relay.js'
import type {Payload, Reply} from '../../mcp/relay-messages.js'
import {abortable, deferred, type Deferred, sleep} from '../../waiting.js'
import {errorReply} from '../replies.js'
import type {Ends} from './route.js'
import {ACKNOWLEDGED, announcedLists} from './subscriptions.js'

interface Subscription {
  /** Resolves to the filter that the server agreed to, or to its refusal. */
  acknowledged: Deferred<Reply>
  stop: AbortController
}

const PAUSE_MS = {first: 250, longest: 30_000}

export class ModernSubscriptions {
  readonly #byUri = new Map<string, Subscription>()
  readonly #lists?: Subscription

  constructor(
    private readonly ends: Ends,
    private readonly envelope: JsonObject,
    private readonly onNews: (notification: Payload) => void,
  ) {
    const lists = announcedLists(ends.channel.capabilities)
    if (Object.keys(lists).length > 0) this.#lists = this.#open(lists)
    for (const uri of ends.client.subscriptions) this.#watch(uri)
  }

  close(): void {
    for (const subscription of [this.#lists, ...this.#byUri.values()]) subscription?.stop.abort()
  }

  async subscribe(uri: string, signal: AbortSignal): Promise<Reply> {
    const {subscriptions} = this.ends.client
    try {
      const {error, result} = await abortable(this.#watch(uri).acknowledged.promise, signal)
      if (error) return {error}
      if (asArray(result.resourceSubscriptions).length === 0)
        return errorReply(METHOD_NOT_FOUND, 'The server does not report changes of this resource.')
      subscriptions.add(uri)
      return {result: {}}
    } finally {
      if (!subscriptions.has(uri)) this.unsubscribe(uri)
    }
  }

  unsubscribe(uri: string): Reply {
    this.#byUri.get(uri)?.stop.abort()
    this.#byUri.delete(uri)
    this.ends.client.subscriptions.delete(uri)
    return {result: {}}
  }

  /** A legacy client cannot be told that a subscription has ended, so it is opened again until the server refuses. */
  async #keepOpen(notifications: JsonObject, {acknowledged, stop: {signal}}: Subscription): Promise<void> {
    const {relay} = this.ends
    let pauseMs = PAUSE_MS.first
    const onNotification = (notification: Payload): boolean => {
      if (notification.method === ACKNOWLEDGED)
        acknowledged.resolve({result: asObject(notification.params?.notifications)})
      else this.onNews(notification)
      return true
    }
    const listen = {method: 'subscriptions/listen', params: {_meta: this.envelope, notifications}}
    while (!signal.aborted && !relay.connection.failure) {
      const openedAt = Date.now()
      const reply = await relay.request(listen, {onNotification, signal}, NO_TIMEOUT).catch(acknowledged.reject)
      acknowledged.resolve(reply?.error ? reply : {result: {}})
      if (reply?.error) return
      if (Date.now() - openedAt > PAUSE_MS.longest) pauseMs = PAUSE_MS.first
      await sleep(pauseMs, signal).catch(() => {})
      pauseMs = Math.min(pauseMs * 2, PAUSE_MS.longest)
    }
  }

  #open(notifications: JsonObject): Subscription {
    const subscription = {acknowledged: deferred<Reply>(), stop: new AbortController()}
    subscription.acknowledged.promise.catch(() => {})
    void this.#keepOpen(notifications, subscription)
    return subscription
  }

  #watch(uri: string): Subscription {
    if (!this.#byUri.has(uri)) this.#byUri.set(uri, this.#open({resourceSubscriptions: [uri]}))
    return this.#byUri.get(uri)!
  }
}
