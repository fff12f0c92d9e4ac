// Follows a resource: by `resources/subscribe` on a legacy server, by `subscriptions/listen` on a modern one.
import {CliError, findCliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {abortable, deferred, settlesWithin} from '../waiting.js'
import type {ConnectionEvent} from './audience.js'
import {rpcFailure, type Session} from './session.js'

const UNSUBSCRIBE_MS = 1000

/** Yields the resource now and after each change. Changes that come during a read are folded into one. */
export async function* watchResource(session: Session, uri: string): AsyncGenerator<JsonObject> {
  const {client} = await session.connect()
  if (!client.getServerCapabilities()?.resources?.subscribe)
    throw new CliError(
      'PROTOCOL',
      `${session.server.name} does not report changes of its resources.`,
      'Read it again when you need it, with mcpcli resources read.',
    )

  let wake = deferred()
  let lost: CliError | undefined
  const end = (cause: CliError): void => {
    lost = cause
    wake.resolve()
  }
  const listener = (event: ConnectionEvent): void => {
    if (event.type === 'closed') end(event.cause)
    const isUpdate = event.type === 'notification' && event.method === 'notifications/resources/updated'
    // The news may be of a part of the resource.
    if (isUpdate && String(event.params.uri).startsWith(uri)) wake.resolve()
  }
  session.listeners.add(listener)
  const unsubscribe = await subscribe(session, uri, end)
  try {
    while (!lost) {
      wake = deferred()
      yield await session.request('resources/read', {uri})
      await abortable(wake.promise, session.context.signal)
    }
    throw lost
  } finally {
    session.listeners.delete(listener)
    await settlesWithin(unsubscribe(), UNSUBSCRIBE_MS)
  }
}

async function subscribe(
  session: Session,
  uri: string,
  onEnd: (cause: CliError) => void,
): Promise<() => Promise<unknown>> {
  const {client, isModern} = await session.connect()
  if (!isModern) {
    await session.request('resources/subscribe', {uri})
    // Another caller of a kept server may be watching the same resource.
    return async () => {
      if (session.connection.audience.members.size === 1)
        await client.request({method: 'resources/unsubscribe', params: {uri}})
    }
  }

  const ended = new CliError(
    'CONNECTION_LOST',
    'The server ended the subscription.',
    'Run the command again to go on watching.',
  )
  const subscription = await session
    .onTheClock('the subscription', ({signal}) =>
      client.listen({resourceSubscriptions: [uri]}, {signal, timeout: FOREVER_MS}),
    )
    .catch((error: unknown): never => {
      throw findCliError(error) ?? rpcFailure(error, 'subscriptions/listen') ?? ended
    })
  void subscription.closed.then(() => onEnd(session.connection.failure ?? ended))
  return () => subscription.close()
}
