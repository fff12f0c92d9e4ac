// Every command of mcpcli, loaded only when it runs.
import type {Config} from '@oclif/core/config'

import type {BaseCommand, Host} from './base-command.js'

type CommandClass = (new (argv: string[], config: Config, host?: Host) => BaseCommand) & {id: string}

export const COMMANDS: Record<string, () => Promise<{default: CommandClass}>> = {
  'auth:login': () => import('../commands/auth/login.js'),
  'auth:logout': () => import('../commands/auth/logout.js'),
  'auth:status': () => import('../commands/auth/status.js'),
  autocomplete: () => import('../commands/autocomplete.js'),
  batch: () => import('../commands/batch.js'),
  call: () => import('../commands/call.js'),
  check: () => import('../commands/check.js'),
  demo: () => import('../commands/demo.js'),
  describe: () => import('../commands/describe.js'),
  diff: () => import('../commands/diff.js'),
  extensions: () => import('../commands/extensions.js'),
  info: () => import('../commands/info.js'),
  list: () => import('../commands/list.js'),
  'prompts:get': () => import('../commands/prompts/get.js'),
  'prompts:list': () => import('../commands/prompts/list.js'),
  'resources:list': () => import('../commands/resources/list.js'),
  'resources:read': () => import('../commands/resources/read.js'),
  'resources:watch': () => import('../commands/resources/watch.js'),
  servers: () => import('../commands/servers/index.js'),
  'servers:add': () => import('../commands/servers/add.js'),
  'servers:remove': () => import('../commands/servers/remove.js'),
  'servers:trust': () => import('../commands/servers/trust.js'),
  'servers:untrust': () => import('../commands/servers/untrust.js'),
  'sessions:list': () => import('../commands/sessions/list.js'),
  'sessions:serve': () => import('../commands/sessions/serve.js'),
  'sessions:stop': () => import('../commands/sessions/stop.js'),
  shell: () => import('../commands/shell.js'),
  skill: () => import('../commands/skill.js'),
}
