// The types of the library. It imports nothing, since it is published as it is.

/** A number that a double cannot hold arrives as an object, and `String(value)` gives its digits. Send a bigint for one. */
export type Json = Record<string, unknown>

/** As in a config file: `command` with `args`, `env` and `cwd`, or `url` with `headers`. */
export interface Entry {
  [key: string]: unknown
  args?: string[]
  command?: string
  cwd?: string
  env?: Record<string, string>
  headers?: Record<string, string>
  url?: string
}

export interface ConnectOptions {
  /** The config file to take servers from, as with `--config`. */
  config?: string
  /** In place of the process's working folder. */
  cwd?: string
  /** In place of the process's environment. */
  env?: Readonly<Record<string, string | undefined>>
  /** Gets each line of a local server's stderr, and the data of each of its log messages. */
  onLog?(entry: unknown): void
  /** Gets what the command line would print as a warning. */
  onWarning?(text: string): void
  /** The only protocol revision to accept. */
  protocol?: string
  readOnly?: boolean
  /** Folders to offer the server as roots. */
  roots?: string[]
  /** Aborts the connecting. */
  signal?: AbortSignal
  /** Seconds to wait for the handshake, and for each reply that has no timeout of its own. */
  timeout?: number
}

export interface Progress {
  message?: string
  progress?: number
  total?: number
}

export interface ElicitRequest {
  [key: string]: unknown
  message?: string
  mode?: 'form' | 'url'
  requestedSchema?: Json
  url?: string
}

export interface ElicitResult {
  action: 'accept' | 'cancel' | 'decline'
  content?: Json
}

export interface RequestOptions {
  /** Without it a question is declined, and the request rejects with `UNANSWERED`. */
  onElicit?(request: ElicitRequest): ElicitResult | Promise<ElicitResult>
  onProgress?(progress: Progress): void
  signal?: AbortSignal
  /** In seconds; 0 waits for ever. The default, 30, starts again on progress. */
  timeout?: number
}

export interface CallOptions extends RequestOptions {
  /** Checks required and misspelt arguments (the default), the whole schema, or nothing. */
  validate?: 'full' | 'off' | 'required'
}

export interface Tool {
  [key: string]: unknown
  annotations?: Json
  description?: string
  inputSchema: Json
  name: string
  outputSchema?: Json
}

export interface ContentBlock {
  [key: string]: unknown
  text?: string
  type: string
}

export interface ToolResult {
  [key: string]: unknown
  content: ContentBlock[]
  isError?: boolean
  structuredContent?: Json
}

export interface ResourceResult {
  [key: string]: unknown
  contents: Array<{blob?: string; mimeType?: string; text?: string; uri: string}>
}

export interface PromptResult {
  [key: string]: unknown
  description?: string
  messages: Array<{content: ContentBlock; role: string}>
}

/** What every method rejects with. Match on `code`; messages may change. */
export interface McpcliError extends Error {
  code: string
  details?: string
  hint: string
  /** A tool call went out, and what it did is not known. */
  mayHaveRun?: true
  /** With `UNANSWERED`: what the server returned all the same. */
  result?: Json
  retryAfter?: number
  rpcCode?: number
}

export interface ConnectedServer {
  /** Resolves to the result, also one with `isError`. */
  callTool(name: string, values?: Json, options?: CallOptions): Promise<ToolResult>
  /** Ends a local server, or the session with a hosted one. */
  close(): Promise<void>
  getPrompt(name: string, values?: Record<string, string>, options?: RequestOptions): Promise<PromptResult>
  listTools(options?: RequestOptions): Promise<Tool[]>
  readResource(uri: string, options?: RequestOptions): Promise<ResourceResult>
  /** Any method. The entry's guards hold for it too. */
  request(method: string, params?: Json, options?: RequestOptions): Promise<Json>
}

/** `server` is whatever `--server` takes, or an entry. With none, it is the only one that is configured. */
export type Connect = (server?: Entry | string, options?: ConnectOptions) => Promise<ConnectedServer>
