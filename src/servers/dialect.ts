// A way of writing down servers, described as data, and mcpcli's own.
import type {Environment} from '../environment.js'

/**
 * A form of placeholder. `braced` is `${V}` and `${V:-default}`, `bare` is `$V`, `workspace` is `${workspaceFolder}`
 * and its kin, `dollarless` is `{env:V}` and `{file:PATH}`, and `user_config` is `${user_config.KEY}`.
 * The others are `${cmd:COMMAND}`, `${env:V}`, `${file:PATH}` and `${input:ID}`.
 */
export type Syntax = 'bare' | 'braced' | 'cmd' | 'dollarless' | 'env' | 'file' | 'input' | 'user_config' | 'workspace'

/** What a key of an entry means. Most are the member of `Settings` that it fills. */
export type Meaning =
  | 'allowedTools'
  | 'args'
  | 'bearerVariable'
  | 'command'
  | 'commandAndArgs'
  | 'cwd'
  | 'deniedTools'
  | 'disabled'
  | 'enabled'
  | 'env'
  | 'envFile'
  | 'headers'
  | 'headersHelper'
  | 'headerVariables'
  | 'inheritEnv'
  | 'isReadOnly'
  | 'keepAliveSeconds'
  | 'passedVariables'
  | 'startSeconds'
  | 'timeoutSeconds'
  | 'transport'
  | 'type'
  | 'url'

export interface Key {
  /** A tool may be written as `name(arguments)`. */
  hasSignatures?: boolean
  isMilliseconds?: boolean
  /** A smaller number is ignored. */
  least?: number
  means: Meaning
  /** `servers show` writes it for this transport only. */
  writtenFor?: TransportKind
}

/** The part of an entry that a text is in. */
export type Field = 'args' | 'env' | 'headers' | 'other' | 'url'

export type TransportKind = 'http' | 'sse' | 'stdio'

/** The folders of a project, the nearest first, and the variables that say where the user's files are. */
export interface Surroundings {
  env: Environment
  folders: string[]
}

/** Somewhere that an editor turns servers off. */
export interface Switch {
  at: string[]
  /** The files that hold it. By default, those that hold the editor's servers. */
  files?(surroundings: Surroundings): string[]
  /** A list of the servers that are off, a list of the only ones that are on, or `{NAME: {"enabled": false}}`. */
  form: 'off' | 'on' | 'table'
  ignoresCase?: boolean
  isForProjectFiles?: boolean
}

/** The variables that a local server starts with, before those of its entry. */
export interface Inheritance {
  /** Relative to a folder. The first that exists in the project or above it, else in the home folder, is loaded. */
  envFiles?: string[]
  /** The variable that moves the editor's home folder. */
  homeVariable?: string
  /** Which of the caller's variables it gets. All, if this is undefined. */
  passes?(name: string, value: string, env: Environment): boolean
  /** It also gets those that its command line and its folder refer to. */
  passesReferenced?: boolean
  /** The variable that is set to the project's root. */
  projectVariable?: string
}

export interface Dialect {
  /** A `PATH` in `env` goes after the caller's. */
  appendsPath?: boolean
  /** A leading `~` in an argument is the home folder. */
  expandsTilde?: boolean
  inheritance?: Inheritance
  isToml?: boolean
  /** By dotted path. Of two keys with one meaning, the first wins, and is the one that is written. */
  keys: Record<string, Key | Meaning>
  /** What mcpcli honours in these files, though the editor does not. */
  lacks?: Meaning[]
  /** The source, as `servers` shows it and as `-s SOURCE:NAME` takes it. */
  name: string
  oauth?: {
    /** `"oauth": false` is understood. */
    canBeOff?: boolean
    /** For each dotted path, the key in mcpcli's `oauth` that it stands for. */
    keys: Record<string, string>
    /** The redirect URI of a client that the entry names, less its port. */
    redirectUri?: string
    scopesAreList?: boolean
  }
  /** Whether keys with no meaning here are passed on, for a plugin's transport. */
  passesOtherKeys?: boolean
  /** Null in `env` takes a variable away. */
  removesVariables?: boolean
  /** Members without which the editor refuses an entry. */
  required?: Record<string, unknown>
  /** The paths of the objects that hold servers. An empty path is the top of the file. */
  sections: string[][]
  switches?: Switch[]
  /** Its timeout does not limit the start. */
  timesOnlyCalls?: boolean
  /** The top-level key of a table that turns tools on and off, by patterns of `SERVER_TOOL`. */
  toolSwitches?: string
  /** What its `type` calls each transport. */
  types?: Partial<Record<TransportKind, string>>
  /** What becomes of a variable that is not set. Where this is silent, it is an error. */
  unset?: Partial<Record<'anywhere' | Field, 'empty' | 'kept' | 'warned'>>
  variables: Syntax[]
}

export const COMMON_KEYS = {
  type: 'type',
  command: 'command',
  args: 'args',
  env: 'env',
  cwd: 'cwd',
  url: 'url',
  headers: 'headers',
  disabled: 'disabled',
  enabled: 'enabled',
  readOnly: 'isReadOnly',
} as const

export const CODEX_KEYS = {
  bearer_token_env_var: 'bearerVariable',
  disabled_tools: 'deniedTools',
  enabled_tools: 'allowedTools',
  env_http_headers: 'headerVariables',
  env_vars: 'passedVariables',
  http_headers: 'headers',
  startup_timeout_sec: 'startSeconds',
  tool_timeout_sec: 'timeoutSeconds',
} as const

/** The own config, and any file that is not recognisably an editor's. An entry may be pasted in from any editor. */
export const OWN: Dialect = {
  keys: {
    timeout: 'timeoutSeconds',
    startTimeout: 'startSeconds',
    transport: 'transport',
    ...COMMON_KEYS,
    envFile: 'envFile',
    inheritEnv: 'inheritEnv',
    headersHelper: 'headersHelper',
    includeTools: 'allowedTools',
    excludeTools: 'deniedTools',
    keepAlive: 'keepAliveSeconds',
    ...CODEX_KEYS,
    disabledTools: 'deniedTools',
    httpUrl: 'url',
    serverUrl: 'url',
  },
  name: 'mcpcli',
  passesOtherKeys: true,
  removesVariables: true,
  sections: [['mcpServers'], ['servers'], ['mcp_servers'], ['mcp', 'servers']],
  switches: [
    {at: ['disabledMcpServers'], form: 'off'},
    {at: ['mcp', 'excluded'], form: 'off'},
    {at: ['mcp', 'allowed'], form: 'on'},
  ],
  variables: ['braced', 'cmd', 'env', 'input'],
}

export function keysOf({keys}: Dialect): Array<[path: string, key: Key]> {
  return Object.entries(keys).map(([path, key]) => [path, typeof key === 'string' ? {means: key} : key])
}
