// What the core knows of those who use a connection, and what it tells them.
import type {CliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import type {ListName} from './list-kinds.js'
import type {ToolFilter} from './tool-filter.js'

/** Resolves to MCP's `{action, content}`, or to undefined when it has no answer to give. */
export type ElicitHandler = (params: JsonObject, signal: AbortSignal) => Promise<JsonObject | undefined>

/** One command, program or bridged client. Several may share a connection that is kept alive. */
export interface Requester {
  /** Set while its reader is behind, and settles when that has caught up. Until then the server is not read. */
  readonly backlog?: () => Promise<void> | undefined
  /** Whether its relay is the server's one client, and so gets every request of the server, also a ping. */
  readonly takesAll?: () => boolean
  /** Requesters with the same `caller` trust each other with a question, as the lines of one shell do. */
  readonly caller: object
  readonly filter?: ToolFilter
  /** Resolves when the refused request is worth sending again. `sentAt` is its `now()`. */
  logIn?(refusal: CliError, sentAt: number): Promise<void>
  /** Asks the server for its log from this level up. */
  readonly logLevel?: string
  /** With it, a failure carries the last lines of the server's log, masked by it. */
  maskLog?(text: string): string
  /** For a question that comes while no request is open. */
  readonly onElicit?: ElicitHandler
  /** If it throws for a message that is about to be sent, that message is not sent. */
  onEvent?(event: ConnectionEvent): void
  /** Takes the responses to its requests, and what belongs to them, in place of the SDK's client. */
  relay?(received: Received): void
  /** What errors and warnings call the server. */
  readonly serverName: string
  /** The flags that choose the server, for hints that can be pasted. */
  readonly serverWords?: string[]
}

/** Whoever sent an open request, and gets what belongs to it. */
export interface Owner {
  /** A question that is, or may be, about its request went unanswered. */
  noteDeclined?(isInDoubt: boolean): void
  readonly onElicit?: ElicitHandler
  readonly onLog?: (params: JsonObject) => void
  /** Stops its clock for as long as a person takes. Returns the function that starts it again. */
  pauseTimeout?(): () => void
  readonly requester: Requester
  /** Its list goes into the connection's cache, which each reader filters by its own guards. */
  readonly seesAllTools?: boolean
  /** The whole list as it has just seen it. A guard that needs a list refuses a call without one. */
  readonly tools?: JsonObject[]
}

/** A message from the server. */
export interface Received {
  /** With the strict envelope of JSON-RPC, and a response with its request's exact id. */
  message: JsonObject
  /** A response has the method of its request. */
  method?: string
  /** Undefined unless the protocol says whose it is. */
  owner?: Owner
  /** As it was on the wire, less the tools that a guard hides. */
  raw: JsonObject
}

export interface Traffic {
  /** A guard `refused` it, and it never went out. */
  direction: 'received' | 'refused' | 'sent'
  /** As it was on the wire. */
  message: unknown
  /** A response has the method of its request. */
  method?: string
  /** With an owner, only its requester is told. */
  owner?: Owner
  type: 'traffic'
}

export type ConnectionEvent =
  | Traffic
  /** A question was declined because it may have been another caller's. */
  | {params: JsonObject; type: 'declined'}
  | {detail: string; kind: 'header-mark' | 'lingered' | 'noise' | 'probe'; type: 'forgiven'}
  /** A whole list, before any filter. Only the requester that fetched it is told. */
  | {items: JsonObject[]; name: ListName; type: 'list'}
  /** A line that the server wrote beside its messages. */
  | {line: string; type: 'log'}
  /** The server has gone, or no longer knows this client, and what was subscribed to is gone with it. */
  | {cause: CliError; type: 'lost'}
  | {method: string; owner?: Owner; params: JsonObject; raw: JsonObject; type: 'notification'}
  /** The stack trace of a bug in a plugin. */
  | {stack: string; type: 'stack'}
  /** The stream of notifications is lost or, with no cause, is back after a gap. */
  | {cause?: CliError; type: 'stream'}
  /** An HTTP exchange, or another step of the transport. */
  | {line: string; type: 'trace'}
  | {text: string; type: 'warning'}
