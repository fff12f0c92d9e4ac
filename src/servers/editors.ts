// Where each editor keeps its servers, and how it writes them. The order is the order of the search.
import {join} from 'node:path'

import {type Environment, IS_WINDOWS} from '../environment.js'
import {applicationsHome, configHome, homeFolder} from '../files/folders.js'
import {CODEX_KEYS, COMMON_KEYS, type Dialect, type Key, OWN} from './dialect.js'
import * as environments from './editor-environments.js'
import {
  claudeSettings,
  copilotHome,
  geminiHome,
  inExtension,
  inHome,
  inSettings,
  storeAppHomes,
} from './editor-folders.js'

export interface Editor extends Dialect {
  /** Other sources that `-s SOURCE:NAME` finds the project's file by. */
  alsoReadBy?: string[]
  /** How the path of one of its user-level files ends, wherever it has been moved to. */
  pattern?: RegExp
  /** Relative to a project's root. */
  projectFiles?: string[]
  /** Other ways in which a project's file is written, for one that has no servers in the usual way. */
  projectForms?: Array<Partial<Dialect>>
  /** The key under which the user's file has settings for each project. A program writes that file, and it is large. */
  projectsKey?: string
  userFiles(env: Environment): string[]
}

const MILLISECONDS: Key = {isMilliseconds: true, means: 'timeoutSeconds'}
const USUAL = {
  keys: COMMON_KEYS,
  lacks: ['disabled', 'enabled', 'isReadOnly'],
  sections: [['mcpServers']],
} satisfies Partial<Dialect>
const WITH_DISABLED = {...USUAL, lacks: ['enabled', 'isReadOnly']} satisfies Partial<Dialect>
const WITH_ENABLED = {...USUAL, lacks: ['disabled', 'isReadOnly']} satisfies Partial<Dialect>
const TYPES = {http: 'http', sse: 'sse', stdio: 'stdio'}
const NO_WRAPPER = {sections: [[]]}

const jsonOrJsonc = (path: string): string[] => [`${path}.json`, `${path}.jsonc`]

export const CLAUDE_CODE: Editor = {
  ...USUAL,
  name: 'claude-code',
  alsoReadBy: ['copilot'],
  inheritance: environments.CLAUDE_CODE,
  keys: {...COMMON_KEYS, headersHelper: 'headersHelper', timeout: {...MILLISECONDS, least: 1000}},
  lacks: [...USUAL.lacks, 'cwd'],
  oauth: {
    keys: {
      'oauth.clientId': 'clientId',
      'oauth.scopes': 'scope',
      'oauth.callbackPort': 'callbackPort',
      'oauth.authServerMetadataUrl': 'authServerMetadataUrl',
    },
    redirectUri: 'http://localhost/callback',
  },
  pattern: /\/\.claude\.json$/,
  projectFiles: ['.mcp.json'],
  projectForms: [
    // Visual Studio's.
    {
      keys: {...COMMON_KEYS, envFile: 'envFile'},
      sections: [['servers']],
      variables: ['braced', 'env', 'input', 'workspace'],
    },
    NO_WRAPPER,
  ],
  projectsKey: 'projects',
  switches: [
    {at: ['disabledMcpServers'], form: 'off'},
    {at: ['disabledMcpjsonServers'], form: 'off', isForProjectFiles: true},
    {at: ['disabledMcpjsonServers'], files: claudeSettings, form: 'off', isForProjectFiles: true},
  ],
  types: TYPES,
  unset: {anywhere: 'warned'},
  userFiles: (env) => [join(env.CLAUDE_CONFIG_DIR || homeFolder(env), '.claude.json')],
  variables: ['braced'],
}

export const EDITORS: Editor[] = [
  CLAUDE_CODE,
  {
    ...USUAL,
    name: 'claude-desktop',
    inheritance: environments.CLAUDE_DESKTOP,
    lacks: [...USUAL.lacks, 'cwd', 'url'],
    pattern: /\/claude_desktop_config\.json$/,
    userFiles: (env) =>
      [applicationsHome(env), ...storeAppHomes(env, 'Claude_')].map((home) =>
        join(home, 'Claude/claude_desktop_config.json'),
      ),
    variables: [],
  },
  {
    ...USUAL,
    name: 'cursor',
    keys: {...COMMON_KEYS, envFile: 'envFile'},
    oauth: {
      keys: {'auth.CLIENT_ID': 'clientId', 'auth.CLIENT_SECRET': 'clientSecret', 'auth.scopes': 'scope'},
      scopesAreList: true,
    },
    projectFiles: ['.cursor/mcp.json'],
    userFiles: (env) => [inHome(env, '.cursor/mcp.json')],
    variables: ['env', 'workspace'],
  },
  {
    ...USUAL,
    name: 'vscode',
    appendsPath: true,
    expandsTilde: true,
    keys: {...COMMON_KEYS, envFile: 'envFile'},
    pattern: /\/(?:Code|Code - Insiders|VSCodium)\/User(?:\/profiles\/[^/]+)?\/mcp\.json$/,
    projectFiles: ['.vscode/mcp.json'],
    removesVariables: true,
    sections: [['servers']],
    types: TYPES,
    unset: {anywhere: 'empty'},
    userFiles: (env) => [join(applicationsHome(env), 'Code/User/mcp.json')],
    variables: ['env', 'input', 'workspace'],
  },
  {
    ...USUAL,
    name: 'copilot',
    inheritance: environments.COPILOT,
    keys: {...COMMON_KEYS, timeout: MILLISECONDS, tools: 'allowedTools'},
    oauth: {
      keys: {oauthClientId: 'clientId', oauthScopes: 'scope', 'auth.redirectPort': 'callbackPort'},
      scopesAreList: true,
    },
    pattern: /\/\.copilot\/mcp-config\.json$/,
    projectFiles: ['.github/mcp.json'],
    projectForms: [NO_WRAPPER],
    required: {tools: ['*']},
    switches: [{at: ['disabledMcpServers'], files: ({env}) => [join(copilotHome(env), 'settings.json')], form: 'off'}],
    types: {...TYPES, stdio: 'local'},
    userFiles: (env) => [join(copilotHome(env), 'mcp-config.json')],
    variables: ['bare', 'braced'],
  },
  {
    name: 'codex',
    inheritance: environments.CODEX,
    isToml: true,
    keys: {
      http_headers: 'headers',
      ...COMMON_KEYS,
      ...(CODEX_KEYS as Dialect['keys']),
      startup_timeout_ms: {isMilliseconds: true, means: 'startSeconds'},
    },
    lacks: WITH_ENABLED.lacks,
    oauth: {keys: {'oauth.client_id': 'clientId', scopes: 'scope', oauth_resource: 'resource'}, scopesAreList: true},
    projectFiles: ['.codex/config.toml'],
    sections: [['mcp_servers']],
    timesOnlyCalls: true,
    userFiles: (env) => [join(env.CODEX_HOME || inHome(env, '.codex'), 'config.toml')],
    variables: [],
  },
  {
    ...USUAL,
    name: 'gemini',
    inheritance: environments.GEMINI,
    keys: {
      httpUrl: {means: 'url', writtenFor: 'http'},
      ...COMMON_KEYS,
      excludeTools: 'deniedTools',
      includeTools: {hasSignatures: true, means: 'allowedTools'},
      timeout: MILLISECONDS,
    },
    oauth: {
      keys: {
        'oauth.clientId': 'clientId',
        'oauth.clientSecret': 'clientSecret',
        'oauth.scopes': 'scope',
        'oauth.issuer': 'issuer',
        'oauth.authorizationUrl': 'authorizationUrl',
        'oauth.tokenUrl': 'tokenUrl',
        'oauth.redirectUri': 'redirectUri',
      },
      redirectUri: 'http://localhost/oauth/callback',
      scopesAreList: true,
    },
    projectFiles: ['.gemini/settings.json'],
    switches: [
      {at: ['mcp', 'excluded'], form: 'off', ignoresCase: true},
      {at: ['mcp', 'allowed'], form: 'on', ignoresCase: true},
      {
        at: [],
        files: ({env}) => [join(geminiHome(env), 'mcp-server-enablement.json')],
        form: 'table',
        ignoresCase: true,
      },
    ],
    types: {sse: 'sse'},
    unset: {args: 'kept', env: 'empty', headers: 'empty', other: 'kept'},
    userFiles: (env) => [join(geminiHome(env), 'settings.json')],
    variables: ['bare', 'braced'],
  },
  {
    ...WITH_DISABLED,
    name: 'windsurf',
    keys: {serverUrl: 'url', ...COMMON_KEYS, disabledTools: 'deniedTools'},
    pattern: /\/(?:windsurf|devin)\/mcp_config\.json$/,
    projectFiles: ['.devin/mcp_config.json'],
    userFiles: (env) => [inSettings(env, 'devin/mcp_config.json'), inHome(env, '.codeium/windsurf/mcp_config.json')],
    variables: ['env', 'file'],
  },
  {
    ...WITH_ENABLED,
    name: 'opencode',
    keys: {
      type: 'type',
      command: 'commandAndArgs',
      environment: 'env',
      cwd: 'cwd',
      url: 'url',
      headers: 'headers',
      enabled: 'enabled',
      disabled: 'disabled',
      readOnly: 'isReadOnly',
      // It limits the listing only. People raise it for a server that is slow to start.
      timeout: {isMilliseconds: true, least: 30_000, means: 'startSeconds'},
    },
    oauth: {
      keys: {'oauth.clientId': 'clientId', 'oauth.clientSecret': 'clientSecret', 'oauth.scope': 'scope'},
      canBeOff: true,
    },
    projectFiles: jsonOrJsonc('opencode'),
    sections: [['mcp']],
    toolSwitches: 'tools',
    types: {http: 'remote', sse: 'remote', stdio: 'local'},
    unset: {anywhere: 'empty'},
    userFiles: (env) => jsonOrJsonc(join(configHome(env), 'opencode/opencode')),
    variables: ['dollarless'],
  },
  {
    ...WITH_ENABLED,
    name: 'zed',
    keys: {...COMMON_KEYS, 'command.path': 'command', 'command.args': 'args', 'command.env': 'env'},
    pattern: /\/[Zz]ed\/settings\.json$/,
    projectFiles: ['.zed/settings.json'],
    sections: [['context_servers']],
    userFiles: (env) => [inSettings(env, IS_WINDOWS ? 'Zed/settings.json' : 'zed/settings.json')],
    variables: [],
  },
  {
    ...WITH_DISABLED,
    name: 'cline',
    pattern: /\/cline_mcp_settings\.json$/,
    types: {http: 'streamableHttp', sse: 'sse'},
    userFiles: (env) => [
      env.CLINE_MCP_SETTINGS_PATH ||
        join(env.CLINE_DATA_DIR || inHome(env, '.cline/data'), 'settings/cline_mcp_settings.json'),
      inExtension(env, 'saoudrizwan.claude-dev/settings/cline_mcp_settings.json'),
    ],
    variables: [],
  },
  {
    ...WITH_DISABLED,
    name: 'roo',
    keys: {...COMMON_KEYS, disabledTools: 'deniedTools'},
    pattern: /\/rooveterinaryinc\.roo-cline\/settings\/mcp_settings\.json$/,
    projectFiles: ['.roo/mcp.json'],
    types: {http: 'streamable-http', sse: 'sse'},
    userFiles: (env) => [inExtension(env, 'rooveterinaryinc.roo-cline/settings/mcp_settings.json')],
    variables: [],
  },
  {
    ...WITH_DISABLED,
    name: 'kiro',
    keys: {...COMMON_KEYS, disabledTools: 'deniedTools'},
    projectFiles: ['.kiro/settings/mcp.json'],
    userFiles: (env) => [inHome(env, '.kiro/settings/mcp.json')],
    variables: ['braced'],
  },
  {
    ...USUAL,
    name: 'amp',
    pattern: /\/amp\/settings\.jsonc?$/,
    projectFiles: jsonOrJsonc('.amp/settings'),
    sections: [['amp.mcpServers']],
    userFiles: (env) => jsonOrJsonc(join(configHome(env), 'amp/settings')),
    variables: [],
  },
]

export const DIALECTS: Dialect[] = [OWN, ...EDITORS]

export function dialectNamed(name: string | undefined): Dialect | undefined {
  return DIALECTS.find((dialect) => dialect.name === name)
}
