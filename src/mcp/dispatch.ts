// Hands each message of the server to whoever acts on it: the connection, a bridge, or the SDK's client.
import {asObject, type JsonObject} from '../json/values.js'
import type {Answerer, LenientClient} from './client.js'
import type {Askers, OpenRequests} from './open-requests.js'
import type {ConnectionEvent, Received, Requester} from './requester.js'
import {addresseeOf, elicit, listRoots} from './server-requests.js'
import type {TaskQuestions} from './task-questions.js'

export interface Recipients {
  /** Undefined until the handshake has begun. */
  client?: LenientClient
  connection: {
    emit(event: ConnectionEvent): void
    endpoint: {roots: string[]}
    requesters: Set<Requester>
    taskQuestions: TaskQuestions
  }
  open: OpenRequests
}

/** `askers` comes with a request of the server. */
export function dispatch(received: Received, askers: Askers | undefined, to: Recipients): void {
  const {message, method, owner, raw} = received
  const {client, connection} = to
  if (message.id === undefined) {
    const params = asObject(message.params)
    if (method === 'notifications/message') owner?.onLog?.(params)
    connection.emit({method: method!, owner, params, raw, type: 'notification'})
  }

  const sole = askers && [...connection.requesters].find((requester) => requester.takesAll?.())
  const addressee = askers ? (sole ?? addresseeOf(askers, connection.requesters)) : owner?.requester
  const isAnsweredHere =
    askers && ((method === 'ping' && !sole) || (method === 'roots/list' && connection.endpoint.roots.length > 0))
  if (addressee?.relay && !isAnsweredHere) addressee.relay(received)
  else client?.receive(message, method, askers && answererOf(received, askers, to))
}

function answererOf({message, method}: Received, askers: Askers, {connection, open}: Recipients): Answerer {
  const {endpoint, requesters, taskQuestions} = connection
  const params = asObject(message.params)
  return async (signal): Promise<JsonObject | undefined> => {
    if (method === 'roots/list') return listRoots(endpoint.roots)
    if (method !== 'elicitation/create') return undefined
    const held = taskQuestions.take(params, signal)
    if (held) return held
    const waiting = open.all().flatMap(({owner}) => owner ?? [])
    const addressee = addresseeOf(askers, requesters)
    return elicit(params, signal, {addressee, owners: askers.owners, waiting})
  }
}
