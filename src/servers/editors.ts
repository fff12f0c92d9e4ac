// Where each editor keeps its servers, and how it writes them. The order is the order of the search.
import {join} from 'node:path'

import {applicationsHome, configHome, homeFolder} from '../files/folders.js'
import type {Environment} from '../environment.js'
import {CODEX_KEYS, COMMON_KEYS, type Dialect} from './dialect.js'

export interface Editor extends Dialect {
  /** Other sources that `-s SOURCE:NAME` finds the project's file by. */
  alsoReadBy?: string[]
  /** How the path of one of its files ends. */
  pattern: RegExp
  /** Relative to a project's root. */
  projectFile?: string
  /** The key under which the user's file has settings for each project. A program writes that file, and it is large. */
  projectsKey?: string
  userFiles(env: Environment): string[]
}

const inHome = (env: Environment, path: string): string => join(homeFolder(env), path)

const CODEX_INHERITS =
  process.platform === 'win32'
    ? /^(?:PATH|PATHEXT|COMSPEC|SYSTEM(?:ROOT|DRIVE)|USER(?:NAME|DOMAIN|PROFILE)|(?:LOCAL)?APPDATA|PROGRAM.*|TE?MP)$/i
    : /^(?:HOME|LANG|LC_ALL|LOGNAME|PATH|SHELL|TERM|TMPDIR|TZ|USER|__CF_USER_TEXT_ENCODING)$/
const GEMINI_INHERITS =
  /^GEMINI_CLI_|^(?!.*(?:AUTH|CERT|CREDENTIAL|CREDS|KEY|PASSW|PRIVATE|SECRET|TOKEN)|(?:CONNECTION_STRING|DATABASE_URL|DB_URI|SLACK_WEBHOOK_URL)$)/i

export const EDITORS: Editor[] = [
  {
    name: 'claude-code',
    alsoReadBy: ['copilot'],
    keys: {...COMMON_KEYS, timeout: 'milliseconds'},
    pattern: /\/\.(?:claude|mcp)\.json$/,
    projectFile: '.mcp.json',
    projectsKey: 'projects',
    sections: ['mcpServers'],
    switches: {off: ['disabledMcpServers']},
    userFiles: (env) => [join(env.CLAUDE_CONFIG_DIR || homeFolder(env), '.claude.json')],
    variables: ['braced'],
  },
  {
    name: 'claude-desktop',
    keys: COMMON_KEYS,
    pattern: /\/claude_desktop_config\.json$/,
    sections: ['mcpServers'],
    userFiles: (env) => [join(applicationsHome(env), 'Claude/claude_desktop_config.json')],
    variables: [],
  },
  {
    name: 'cursor',
    keys: {...COMMON_KEYS, envFile: 'envFile'},
    pattern: /\/\.cursor\/mcp\.json$/,
    projectFile: '.cursor/mcp.json',
    sections: ['mcpServers'],
    userFiles: (env) => [inHome(env, '.cursor/mcp.json')],
    variables: ['env', 'workspace'],
  },
  {
    name: 'vscode',
    keys: {...COMMON_KEYS, envFile: 'envFile'},
    pattern: /\/(?:\.vscode|(?:Code|Code - Insiders|VSCodium)\/User(?:\/profiles\/[^/]+)?)\/mcp\.json$/,
    projectFile: '.vscode/mcp.json',
    sections: ['servers'],
    userFiles: (env) => [join(applicationsHome(env), 'Code/User/mcp.json')],
    variables: ['env', 'input', 'workspace'],
  },
  {
    name: 'copilot',
    keys: {...COMMON_KEYS, timeout: 'milliseconds', tools: 'allowedTools'},
    pattern: /\/\.copilot\/mcp-config\.json$/,
    sections: ['mcpServers'],
    userFiles: (env) => [join(env.COPILOT_HOME || inHome(env, '.copilot'), 'mcp-config.json')],
    variables: ['bare', 'braced'],
  },
  {
    name: 'codex',
    inherits: CODEX_INHERITS,
    keys: {...COMMON_KEYS, ...CODEX_KEYS},
    pattern: /\/\.codex\/config\.toml$/,
    projectFile: '.codex/config.toml',
    sections: ['mcp_servers'],
    userFiles: (env) => [join(env.CODEX_HOME || inHome(env, '.codex'), 'config.toml')],
    variables: [],
  },
  {
    name: 'gemini',
    inherits: GEMINI_INHERITS,
    keys: {
      httpUrl: 'url',
      ...COMMON_KEYS,
      excludeTools: 'deniedTools',
      includeTools: 'allowedTools',
      timeout: 'milliseconds',
    },
    pattern: /\/\.gemini\/settings\.json$/,
    projectFile: '.gemini/settings.json',
    sections: ['mcpServers'],
    switches: {off: ['mcp.excluded'], on: 'mcp.allowed'},
    userFiles: (env) => [join(env.GEMINI_CLI_HOME || homeFolder(env), '.gemini/settings.json')],
    variables: ['bare', 'braced'],
  },
  {
    name: 'windsurf',
    keys: {serverUrl: 'url', ...COMMON_KEYS, disabledTools: 'deniedTools'},
    pattern: /\/(?:windsurf|devin)\/mcp_config\.json$/,
    sections: ['mcpServers'],
    userFiles: (env) => [
      join(process.platform === 'win32' ? applicationsHome(env) : configHome(env), 'devin/mcp_config.json'),
      inHome(env, '.codeium/windsurf/mcp_config.json'),
    ],
    variables: ['env', 'file'],
  },
]
