// The messages that pass through a relay, and the parties that send and take them.
import type {CliError} from '../errors.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {Received} from './requester.js'

export type Reply = {error: JsonObject; result?: undefined} | {error?: undefined; result: JsonObject}

/** A request or a notification, less its id. */
export interface Payload {
  method: string
  params?: JsonObject
}

/** A request of the server. */
export interface Question extends Payload {
  answer(reply: Reply): void
  /** The server has cancelled it, or has gone. `params` are those of the cancellation. */
  onWithdrawn?: (params: JsonObject) => void
}

/** Who waits for a request. Its handlers return false for a message that they leave to the relay's listener. */
export interface Sender {
  /** Set when the request may be from another client than the relay's other requests. */
  readonly caller?: object
  onNotification?(notification: Payload): boolean
  onQuestion?(question: Question): boolean
  /** Its reason is an error, or the params of the client's cancellation. */
  readonly signal: AbortSignal
  /**
   * In place of a listener on `signal`, which then need never be made: on Node 20 each signal keeps all that it refers
   * to alive until a full garbage collection. Returns the function that ends the watch.
   */
  watch?(onAbort: () => void): () => void
}

/** Takes what belongs to no request. */
export interface RelayListener {
  /** The server has gone or has forgotten this client, and with it the log level and the subscriptions. */
  onLost?(cause: CliError): void
  onNotification(notification: Payload): void
  onQuestion(question: Question): void
  /** It is the server's one client and can be asked at any time, so it gets every request of the server. */
  readonly takesAll?: boolean
}

export function payloadOf(method: string, {params}: JsonObject): Payload {
  return params == null ? {method} : {method, params: params as JsonObject}
}

/** What the server wrote, in the strict envelope that clients insist on. */
export function replyIn({message, raw}: Received): Reply {
  if (message.error) return {error: {...asObject(raw.error), ...(message.error as JsonObject)}}
  return {result: (isObject(raw.result) ? raw.result : message.result) as JsonObject}
}
