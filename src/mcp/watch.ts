// Follows a resource: by `resources/subscribe` on a legacy server, by `subscriptions/listen` on a modern one.
import {CliError, findCliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {serverLine} from '../text/server-line.js'
import {abortable, deferred, settlesWithin} from '../waiting.js'
import type {Call} from './call.js'
import type {Channel} from './channel.js'
import {rpcFailure} from './failures.js'
import {sendRequest} from './request.js'
import type {ConnectionEvent} from './requester.js'
import {isWithin} from './uris.js'

const UNSUBSCRIBE_MS = 1000

/** Yields the resource now and after each change. Changes that come during a read are folded into one. */
export async function* watchResource(call: Call, uri: string): AsyncGenerator<JsonObject> {
  const {connection, requester} = call
  const channel = await call.connect()
  if (!asObject(channel.capabilities.resources).subscribe) throw notReported(call, uri, 'its resources')

  let wake = deferred()
  let isAnnounced = true
  let lost: CliError | undefined
  const end = (cause: CliError): void => {
    lost ??= cause
    wake.resolve()
  }
  const onEvent = (event: ConnectionEvent): void => {
    if (event.type === 'lost') end(event.cause)
    // Changes may have been missed during a gap in the stream.
    if (event.type === 'stream') return event.cause ? end(streamLost(event.cause)) : wake.resolve()
    const isUpdate = event.type === 'notification' && event.method === 'notifications/resources/updated'
    if (!isUpdate || !isWithin(asString(event.params.uri) ?? '', uri)) return
    isAnnounced = true
    wake.resolve()
  }
  const leave = connection.join({
    caller: requester.caller,
    onElicit: requester.onElicit,
    onEvent,
    serverName: requester.serverName,
  })
  let unsubscribe = (): Promise<unknown> => Promise.resolve()
  try {
    unsubscribe = await subscribe(call, channel, uri, end)
    for (let last: JsonObject | undefined; !last || !lost;) {
      const isNews = isAnnounced
      ;[wake, isAnnounced] = [deferred(), false]
      const result = await sendRequest(call, 'resources/read', {uri})
      if (isNews || stringifyJson(result) !== stringifyJson(last)) yield result
      last = result
      if (!lost) await abortable(wake.promise, call.options.signal)
    }
    throw lost
  } finally {
    leave()
    await settlesWithin(unsubscribe(), UNSUBSCRIBE_MS)
  }
}

/** Resolves to the function that unsubscribes. */
async function subscribe(
  call: Call,
  {client, isModern}: Channel,
  uri: string,
  onEnd: (cause: CliError) => void,
): Promise<() => Promise<unknown>> {
  const {connection, requester} = call
  if (!isModern) {
    await sendRequest(call, 'resources/subscribe', {uri})
    // Another caller of a kept server may be watching the same resource.
    return async () => {
      if ([...connection.requesters].every(({caller}) => caller === requester.caller))
        await client.request({method: 'resources/unsubscribe', params: {uri}})
    }
  }

  const subscription = await call
    .withTimeout('the subscription', ({signal}) =>
      client.listen({resourceSubscriptions: [uri]}, {signal, timeout: FOREVER_MS}),
    )
    .catch((error: unknown): never => {
      throw findCliError(error) ?? rpcFailure(error, 'subscriptions/listen') ?? subscriptionEnded()
    })
  if (!subscription.honoredFilter.resourceSubscriptions?.length) {
    await settlesWithin(subscription.close(), UNSUBSCRIBE_MS)
    throw notReported(call, uri)
  }
  void subscription.closed.then(() => onEnd(connection.failure ?? subscriptionEnded()))
  return () => subscription.close()
}

function notReported({requester}: Call, uri: string, what = uri): CliError {
  const hint = `Read it again when you need it: ${serverLine(['resources', 'read'], requester.serverWords, [uri])}`
  return new CliError('PROTOCOL', `${requester.serverName} does not report changes of ${what}.`, hint)
}

function streamLost(cause: CliError): CliError {
  const message = 'The stream that carries the server’s changes was refused or lost.'
  return new CliError('CONNECTION_LOST', message, 'Run the command again to go on watching.', {details: cause.message})
}

function subscriptionEnded(): CliError {
  return new CliError(
    'CONNECTION_LOST',
    'The server ended the subscription.',
    'Run the command again to go on watching.',
  )
}
