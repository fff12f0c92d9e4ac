// A legacy client and a legacy server: all passes as it is.
import {asString} from '../../json/values.js'
import type {Payload, Question, Reply} from '../../mcp/relay-messages.js'
import {isWithin} from '../../mcp/uris.js'
import type {ClientRequest, Outlet} from '../client.js'
import {canAnswer, decline, type Ends, type Route} from './route.js'

export class LegacyToLegacy implements Route {
  readonly #closed = new AbortController()
  /** A server that is new to this client lacks its log level and its subscriptions. */
  #isNew = true

  constructor(private readonly ends: Ends) {}

  get takesAll(): boolean {
    return !this.ends.isShared
  }

  close(): void {
    this.#closed.abort()
  }

  notify(notification: Payload): void {
    const {isShared, relay} = this.ends
    if (!isShared || notification.method !== 'notifications/roots/list_changed') relay.notify(notification)
  }

  onLost(): void {
    this.#isNew = true
  }

  onNotification(notification: Payload): void {
    const {client, isShared} = this.ends
    const uri = notification.method === 'notifications/resources/updated' && asString(notification.params?.uri)
    if (isShared && uri && ![...client.subscriptions].some((watched) => isWithin(uri, watched))) return
    client.notify(notification)
  }

  onQuestion(question: Question, outlet?: Outlet): void {
    const {client, isShared} = this.ends
    const isOffered = question.method === 'elicitation/create' && canAnswer(client.declared.capabilities, question)
    if (isShared && !isOffered) decline(question)
    else question.onWithdrawn = client.ask(question, outlet)
  }

  async request(request: ClientRequest): Promise<Reply> {
    const {channel, client, relay} = this.ends
    const {method, outlet, params} = request
    if (method === 'initialize') return {result: channel.client.handshake}
    if (this.#isNew) this.#restore()

    const uri = asString(params?.uri)
    if (method === 'resources/unsubscribe' && uri !== undefined) {
      client.subscriptions.delete(uri)
      // Another client may be watching the same resource.
      if (relay.hasCompany) return {result: {}}
    }
    const isNewSubscription = method === 'resources/subscribe' && uri !== undefined && !client.subscriptions.has(uri)
    // The first update may come before the response.
    if (isNewSubscription) client.subscriptions.add(uri)
    request.onQuestion = (question): boolean => (this.onQuestion(question, outlet), true)
    const reply = await relay.request(request, request)
    if (isNewSubscription && reply.error) client.subscriptions.delete(uri)
    if (method === 'logging/setLevel' && reply.result) client.logLevel = params?.level
    return reply
  }

  #restore(): void {
    const {client, relay} = this.ends
    this.#isNew = false
    const requests: Payload[] = [...client.subscriptions].map((uri) => ({method: 'resources/subscribe', params: {uri}}))
    if (client.logLevel) requests.push({method: 'logging/setLevel', params: {level: client.logLevel}})
    for (const request of requests) relay.request(request, this.#closed).catch(() => {})
  }
}
