import type {CliError} from '../errors.js'
import {asObject, type JsonObject} from '../json/values.js'
import type {Deferred} from '../waiting.js'
import {Call, type CallOptions} from './call.js'
import type {Channel} from './channel.js'
import type {Connection} from './connection.js'
import type {Payload, Reply, Sender} from './relay-messages.js'

/** A request on its way. The relay gives it up itself, so its call has only the signal of the whole command. */
export class Relayed extends Call {
  /** Its latest sending. */
  exchange?: Deferred<Reply> & {channel: Channel; id: number; stream: AbortController}
  isGivenUp = false

  constructor(
    connection: Connection,
    options: CallOptions,
    readonly request: Payload,
    readonly sender: Sender,
  ) {
    super(connection, options)
  }

  /** The client's own token. The server gets the request's id in its place. */
  get progressToken(): unknown {
    return asObject(this.request.params?._meta).progressToken
  }

  /** Tells the server, with these params of a cancellation. */
  cancel(cause: CliError, params: JsonObject = {}): void {
    this.exchange?.channel.cancel(this.exchange.id, this.exchange.stream, this, params)
    this.exchange?.reject(cause)
  }
}
