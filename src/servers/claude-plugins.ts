// The files of servers that come with the plugins of Claude Code.
import {join, resolve} from 'node:path'

import type {Invocation} from '../environment.js'
import {isFile} from '../files/stats.js'
import {asObject, getOwn, isObject, stringsIn} from '../json/values.js'
import {type ClaudePlugin, type ConfigFile, configFileOf, readConfigFile, readIfThere, valueAt} from './config-file.js'
import type {Dialect} from './dialect.js'
import {claudeHome, claudeSettings} from './editor-folders.js'
import {CLAUDE_CODE} from './editors.js'
import {projectFolders} from './project.js'

const DIALECT: Dialect = {...CLAUDE_CODE, variables: [...CLAUDE_CODE.variables, 'user_config']}

const readSettings = (path: string): Promise<ConfigFile> =>
  readIfThere({dialect: {...DIALECT, sections: []}, path, prefixes: []})

/** The user installed them, so they need no trust. */
export async function readClaudePlugins({cwd, env}: Invocation): Promise<ConfigFile[]> {
  const home = join(claudeHome(env), 'plugins')
  const index = await readSettings(join(home, 'installed_plugins.json'))
  if (index.fault) return [index]
  const installed = Object.entries(asObject(index.document.plugins))
  if (installed.length === 0) return []

  const folders = projectFolders(cwd)
  const settings = await Promise.all(claudeSettings({env, folders}).map(readSettings))
  const files = installed.map(async ([id, installs]) => {
    const isHere = ({projectPath, scope = 'user'}: Record<string, unknown>): boolean =>
      scope === 'user' || (typeof projectPath === 'string' && folders.includes(resolve(projectPath)))
    const root = [installs].flat().filter(isObject).findLast(isHere)?.installPath
    if (typeof root !== 'string') return []
    return readPlugin(root, {
      namePrefix: `plugin:${id.replace(/@[^@]*$/, '')}:`,
      // From the user's own settings only: a project's are not trusted.
      options: asObject(valueAt(settings[0]!.document, ['pluginConfigs', id, 'options'])),
      turnedOffIn: settings.find(({document}) => getOwn(asObject(document.enabledPlugins), id) === false)?.path,
      variables: {CLAUDE_PLUGIN_DATA: join(home, 'data', id.replace(/[^\w-]/g, '-')), CLAUDE_PLUGIN_ROOT: root},
    })
  })
  return (await Promise.all(files)).flat()
}

async function readPlugin(root: string, installed: ClaudePlugin): Promise<ConfigFile[]> {
  const manifest = await readSettings(join(root, '.claude-plugin', 'plugin.json'))
  const {mcpServers, userConfig} = manifest.document
  const defaults = Object.entries(asObject(userConfig)).map(([key, option]) => [key, asObject(option).default] as const)
  const plugin = {...installed, options: {...Object.fromEntries(defaults), ...installed.options}}
  const location = {
    dialect: DIALECT,
    forms: [{sections: [[]]}],
    plugin,
    prefixes: [DIALECT.name],
    scope: 'plugin' as const,
  }

  // The manifest has the servers themselves, or the paths of files that have them.
  const paths = new Set(['.mcp.json', ...stringsIn([mcpServers].flat())].map((name) => resolve(root, name)))
  return [
    ...(await Promise.all([...paths].filter(isFile).map((path) => readConfigFile({...location, path})))),
    ...(isObject(mcpServers) ? [configFileOf({...location, path: manifest.path}, {mcpServers})] : []),
    ...(manifest.fault ? [manifest] : []),
  ]
}
