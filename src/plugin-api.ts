// The types that plugins build on. It imports nothing, since it is published as it is.

/** The `mcpcli` block of a plugin's package.json. */
export interface PluginDeclaration {
  apiVersion: 1
  renderers?: RendererDeclaration[]
  transports?: TransportDeclaration[]
}

export interface TransportDeclaration {
  /** File extensions, with the dot, of the scripts that it runs. */
  extensions?: string[]
  /** A path inside the package. Its default export is a `TransportFactory`. */
  module: string
  /** What `--transport` and a config entry's `transport` call it. */
  name: string
  /** URL schemes, without the colon. */
  schemes?: string[]
}

export interface RendererDeclaration {
  /** `text`, `image`, `audio`, `resource`, `resource_link`, `structuredContent`, or any new type. */
  block: string
  /** Narrows the claim: `text/csv`, or `image/*`. */
  mimeType?: string
  /** A path inside the package. Its default export is a `Renderer`. */
  module: string
  name: string
}

/** A resolved server entry. Keys that mcpcli does not know are passed on from the config. */
export interface ServerEntry {
  [key: string]: unknown
  args?: string[]
  command?: string
  /** The absolute folder to run in. A server with an http or https URL has none. */
  cwd?: string
  /** The whole environment to run in. A server with an http or https URL has none. */
  env?: Record<string, string>
  headers?: Record<string, string>
  transport?: string
  url?: string
}

/** A JSON-RPC message. It is `any` so that the message types of both SDK lines fit. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Message = any

/** The MCP SDK's `Transport`. A transport from either SDK line fits. */
export interface Transport {
  close(): Promise<void>
  /** True when each request has a stream of its own, as in Streamable HTTP. */
  readonly hasPerRequestStream?: boolean
  onclose?: () => void
  /** The last error before `onclose` is shown to the user as the cause. */
  onerror?: (error: Error) => void
  /** `extra.relatedRequestId` names the request on whose own stream the message came. */
  onmessage?: (message: Message, extra?: Message) => void
  /** For a separate stream of notifications: called with the cause when it is lost, and without when it is back. */
  onstream?: (cause?: Error) => void
  /** A rejection fails the request that `message` is, and no other. */
  send(message: Message, options?: Message): Promise<void>
  setProtocolVersion?: (version: string) => void
  start(): Promise<void>
}

export type TransportErrorCode =
  | 'BAD_INPUT'
  | 'CONFIG'
  | 'CONNECTION_FAILED'
  | 'CONNECTION_LOST'
  | 'HTTP_STATUS'
  | 'LIMIT'
  | 'PROTOCOL'
  | 'SERVER_EXITED'
  | 'SESSION_EXPIRED'
  | 'START_FAILED'
  | 'USAGE'

export interface TransportErrorFacts {
  cause?: unknown
  /** Text to show under the message. */
  details?: string
  /** The next step for the user. */
  hint?: string
  httpStatus?: number
  /** The fault may pass, so a request that is safe to repeat is sent again. */
  isTransient?: boolean
  /** How many seconds the server wants to be left alone. */
  retryAfter?: number
  /** The server does not speak this transport: the next one that claims its URL gets a turn. */
  tryNext?: boolean
  /** The request provably never reached the server's handler. */
  unsent?: boolean
}

export interface FetchInit extends RequestInit {
  /** The request does no harm if it arrives twice, so it may use a socket that has long been idle. */
  isRepeatable?: boolean
  /** Its body is the user's data, so a redirect to another origin is refused. */
  staysAtOrigin?: boolean
}

/** A Response, with two members that spare the time of loading Node's own fetch. */
export interface FetchResponse extends Response {
  chunks(): AsyncIterable<Uint8Array>
  /** `name` is in lower case. */
  header(name: string): string | undefined
}

export interface ProcessHandlers {
  /** Output on its stdout. Its stderr goes to the server's log. */
  onData(chunk: Uint8Array): void
  /** It has exited or closed its stdout. The error says how. */
  onExit(error: Error): void
}

export interface ServerProcess {
  /** Closes its input, and then ends it together with all that it started. */
  end(): Promise<void>
  write(data: string | Uint8Array): void
}

export interface TransportContext {
  /** Makes the error to throw, or to pass to `onerror`, for a failure that is no bug of the transport. */
  error(code: TransportErrorCode, message: string, facts?: TransportErrorFacts): Error
  /** Sends the entry's headers, and handles proxies, redirects, cookies and OAuth. */
  fetch: (input: Request | string | URL, init?: FetchInit) => Promise<FetchResponse>
  /** Notes a fault of the server that did no harm. `mcpcli check` reports it, and `-v` shows it. */
  forgive(kind: 'lingered' | 'noise', detail: string): void
  /** One line of the server's log: shown under `-v`, and with a failure. */
  log(line: string): void
  /** `JSON.parse` that keeps the digits of large integers. */
  parse(text: string): Message
  /** Opens this many sockets for `fetch` at once, so that no later request waits for one. */
  preconnect(url: string | URL, count: number): void
  /** Aborts when the connection has been closed. */
  signal: AbortSignal
  /** Starts the entry's `command`, with its `args`, `env` and `cwd`. */
  spawn(server: ServerEntry, handlers: ProcessHandlers): Promise<ServerProcess>
  /** `JSON.stringify` that keeps the digits of large integers. */
  stringify(message: Message): string
  /** One line that `-vv` shows among the messages. */
  trace(line: string): void
  /** A built-in transport, such as `stdio`, for this entry. */
  transport(name: string, server: ServerEntry): Promise<Transport>
}

export type TransportFactory = (server: ServerEntry, context: TransportContext) => Promise<Transport> | Transport

export interface ResourceContents {
  /** Base64. */
  blob?: string
  mimeType?: string
  text?: string
  uri: string
}

export interface KnownBlocks {
  audio: {data: string; mimeType?: string; type: 'audio'}
  image: {data: string; mimeType?: string; type: 'image'}
  resource: {resource: ResourceContents; type: 'resource'}
  resource_link: {mimeType?: string; name?: string; size?: number; type: 'resource_link'; uri: string}
  /** A number that a double cannot hold is an object here; `String(value)` gives its digits. */
  structuredContent: {structuredContent: unknown; type: 'structuredContent'}
  text: {text: string; type: 'text'}
}

export interface Block {
  [key: string]: unknown
  type: string
}

export interface RenderContext {
  /** The terminal's width, or 80. */
  columns: number
  env: Readonly<Record<string, string | undefined>>
  /** Whether stdout is a terminal. */
  isTerminal: boolean
}

/**
 * A string gets a closing newline if it has none, and on a terminal loses all control sequences but colour.
 * A generator gives such text piece by piece.
 * Bytes are written as they are. `undefined` passes the block on to the next renderer.
 */
export type Rendered = Generator<string> | string | Uint8Array | undefined

export type Renderer<B = Block> = (block: B, context: RenderContext) => Promise<Rendered> | Rendered
