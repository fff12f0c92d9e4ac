// The types that plugins build on, and nothing else.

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
  /** The absolute folder that a local server runs in. */
  cwd?: string
  /** The whole environment of a local server. */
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
  onmessage?: (message: Message, extra?: Message) => void
  /** A rejection fails the request that `message` is, and no other. */
  send(message: Message, options?: Message): Promise<void>
  setProtocolVersion?: (version: string) => void
  start(): Promise<void>
}

export interface TransportContext {
  /** Sends the entry's headers, and handles proxies, redirects and OAuth. */
  fetch: typeof fetch
  /** Notes a fault of the server that did no harm. `mcpcli check` reports it, and `-v` shows it. */
  forgive(kind: 'lingered' | 'noise', detail: string): void
  /** One line of the server's log: shown under `-v`, and with a failure. */
  log(line: string): void
  /** `JSON.parse` that keeps the digits of large integers. */
  parse(text: string): Message
  /** Aborts when the connection has been closed. */
  signal: AbortSignal
  /** `JSON.stringify` that keeps the digits of large integers. */
  stringify(message: Message): string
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
