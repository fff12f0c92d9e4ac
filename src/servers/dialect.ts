// A way of writing down servers, described as data, and mcpcli's own.
import type {JsonObject} from '../json/values.js'

/**
 * `braced` is `${V}` and `${V:-default}`, `bare` is `$V`, `workspace` is `${workspaceFolder}` and its kin,
 * and the others are `${env:V}`, `${file:PATH}` and `${input:ID}`.
 */
export type Syntax = 'bare' | 'braced' | 'env' | 'file' | 'input' | 'workspace'

/** What a key of an entry means. `seconds` and `milliseconds` are the timeout. */
export type Meaning =
  | 'allowedTools'
  | 'args'
  | 'bearerVariable'
  | 'command'
  | 'cwd'
  | 'deniedTools'
  | 'disabled'
  | 'enabled'
  | 'env'
  | 'envFile'
  | 'headers'
  | 'headerVariables'
  | 'milliseconds'
  | 'passedVariables'
  | 'seconds'
  | 'transport'
  | 'type'
  | 'url'

export interface Dialect {
  /** Which of the caller's variables a local server gets, besides its `passedVariables`. All, if this is undefined. */
  inherits?: RegExp
  /** Of two keys with one meaning, the first wins. */
  keys: Record<string, Meaning>
  /** The source, as `servers` shows it and as `-s SOURCE:NAME` takes it. */
  name: string
  /** Whether keys with no meaning here are passed on, for a plugin's transport. */
  passesOtherKeys?: boolean
  /** Where the servers are, as dotted paths. */
  sections: string[]
  /** Where a file lists the servers that are off, or the only ones that are on. */
  switches?: {off: string[]; on?: string}
  variables: Syntax[]
}

export const COMMON_KEYS = {
  args: 'args',
  command: 'command',
  cwd: 'cwd',
  disabled: 'disabled',
  env: 'env',
  headers: 'headers',
  type: 'type',
  url: 'url',
} as const

export const CODEX_KEYS = {
  bearer_token_env_var: 'bearerVariable',
  disabled_tools: 'deniedTools',
  enabled: 'enabled',
  enabled_tools: 'allowedTools',
  env_http_headers: 'headerVariables',
  env_vars: 'passedVariables',
  http_headers: 'headers',
  tool_timeout_sec: 'seconds',
} as const

/** The own config, and any file that is not recognisably an editor's. An entry may be pasted in from any editor. */
export const OWN: Dialect = {
  keys: {
    timeout: 'seconds',
    transport: 'transport',
    ...COMMON_KEYS,
    ...CODEX_KEYS,
    disabledTools: 'deniedTools',
    envFile: 'envFile',
    excludeTools: 'deniedTools',
    httpUrl: 'url',
    includeTools: 'allowedTools',
    serverUrl: 'url',
  },
  name: 'mcpcli',
  passesOtherKeys: true,
  sections: ['mcpServers', 'servers', 'mcp_servers', 'mcp.servers'],
  switches: {off: ['disabledMcpServers', 'mcp.excluded'], on: 'mcp.allowed'},
  variables: ['braced', 'env', 'input'],
}

/** What an entry asks for that mcpcli cannot do, whichever file it is in. */
export function findUnsupported(raw: JsonObject): string | undefined {
  if (raw.sandboxEnabled) return 'a sandbox ("sandboxEnabled")'
  if (raw.headersHelper) return 'headers from a program ("headersHelper")'
  if (raw.authProviderType && raw.authProviderType !== 'dynamic_discovery')
    return 'Google’s credentials ("authProviderType")'
  return undefined
}
