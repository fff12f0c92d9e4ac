// Follows a resource: by `resources/subscribe` on a legacy server, by `subscriptions/listen` on a modern one.
import {CliError, findCliError} from '../errors.js'
import {asString, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {abortable, deferred, settlesWithin} from '../waiting.js'
import type {ConnectionEvent} from './audience.js'
import {rpcFailure} from './failures.js'
import type {Session} from './session.js'

const UNSUBSCRIBE_MS = 1000

/** Yields the resource now and after each change. Changes that come during a read are folded into one. */
export async function* watchResource(session: Session, uri: string): AsyncGenerator<JsonObject> {
  const {client} = await session.connect()
  if (!client.getServerCapabilities()?.resources?.subscribe) throw notReported(session, 'its resources')

  let wake = deferred()
  let lost: CliError | undefined
  const end = (cause: CliError): void => {
    lost = cause
    wake.resolve()
  }
  const listener = (event: ConnectionEvent): void => {
    if (event.type === 'closed') end(event.cause)
    const isUpdate = event.type === 'notification' && event.method === 'notifications/resources/updated'
    if (isUpdate && isWithin(asString(event.params.uri) ?? '', uri)) wake.resolve()
  }
  session.listeners.add(listener)
  let unsubscribe = (): Promise<unknown> => Promise.resolve()
  try {
    unsubscribe = await subscribe(session, uri, end)
    while (!lost) {
      wake = deferred()
      yield await session.request('resources/read', {uri})
      // A session that expired has been replaced by one that has no subscription.
      if (!lost && (await session.connect()).client !== client) throw subscriptionEnded()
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

  const subscription = await session
    .onTheClock('the subscription', ({signal}) =>
      client.listen({resourceSubscriptions: [uri]}, {signal, timeout: FOREVER_MS}),
    )
    .catch((error: unknown): never => {
      throw findCliError(error) ?? rpcFailure(error, 'subscriptions/listen') ?? subscriptionEnded()
    })
  if (!subscription.honoredFilter.resourceSubscriptions?.length) {
    await settlesWithin(subscription.close(), UNSUBSCRIBE_MS)
    throw notReported(session, uri)
  }
  void subscription.closed.then(() => onEnd(session.connection.failure ?? subscriptionEnded()))
  return () => subscription.close()
}

/** The news may be of a part of the resource, and the server may have normalised the URI. */
function isWithin(changed: string, watched: string): boolean {
  const normal = (uri: string): string => (URL.canParse(uri) ? new URL(uri).href : uri).replace(/\/$/, '')
  const [part, whole] = [normal(changed), normal(watched)]
  return part.startsWith(whole) && /^(?:$|[/?#])/.test(part.slice(whole.length))
}

function notReported({server}: Session, what: string): CliError {
  const hint = 'Read it again when you need it, with mcpcli resources read.'
  return new CliError('PROTOCOL', `${server.name} does not report changes of ${what}.`, hint)
}

function subscriptionEnded(): CliError {
  return new CliError(
    'CONNECTION_LOST',
    'The server ended the subscription.',
    'Run the command again to go on watching.',
  )
}
