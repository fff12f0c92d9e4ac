// Runs `mcpcli plugins …`, which @oclif/plugin-plugins supplies, and tells what is wrong with the installed plugins.
import {Console} from 'node:console'
import {join} from 'node:path'
import {Writable} from 'node:stream'

import {type Config, Plugin} from '@oclif/core/config'
import {run} from '@oclif/core/run'

import {IS_WINDOWS} from '../environment.js'
import {CliError, messageOf} from '../errors.js'
import {inspectPlugins} from '../plugins/inspect.js'
import {importFile, installedPlugins, readPackage} from '../plugins/installed.js'
import {changeOf, checkChange, NEEDS_OCLIF_KEY} from '../plugins/manage.js'
import type {Context} from '../terminal/context.js'

export async function runPluginsCommand(argv: string[], config: Config, context: Context): Promise<void> {
  const [, subcommand, ...words] = argv.flatMap((word, index) => (index === 0 ? word.split(':') : word))
  const change = changeOf(subcommand)
  const planned = change ? checkChange(context, change, words) : [subcommand ?? [], words].flat()
  if (!planned) return
  if (planned[0] === 'install') await keepPluginsOnFailure(config)
  if (change && IS_WINDOWS) await quoteNpmWords(config)
  // oclif prints npm's progress and its own failures on stdout, which is for results.
  let result = ''
  const isProgress = change && !words.includes('--json')
  const toStderr = (text: string): void => context.stderr.text(text)
  globalThis.console = new Console(streamTo(isProgress ? toStderr : (text) => (result += text)), streamTo(toStderr))
  try {
    await run(['plugins', ...planned], config)
  } catch (error) {
    throw explain(error)
  }
  await context.stdout.text(result)
  if (change !== 'uninstall') for (const fault of await findFaults(context)) context.stderr.warn(fault)
}

/** Loads a plugin as oclif does, its commands too if it has no manifest. */
export async function loadPlugin(root: string, isStrict = false): Promise<Plugin> {
  const plugin = new Plugin({errorOnManifestCreate: isStrict, root, type: 'link'})
  await plugin.load()
  return plugin
}

/** A sentence for each bad declaration, missing file and command that does not load. */
export async function findFaults({env}: Context): Promise<string[]> {
  const {faults} = inspectPlugins(env)
  for (const {name, root} of installedPlugins(env)) {
    try {
      readPackage(root)
    } catch {
      continue
    }
    await loadPlugin(root, true).catch((error: unknown) =>
      faults.push(`The plugin ${name} cannot load its commands: ${messageOf(error).split('\n')[0]}.`),
    )
  }
  return faults
}

/** After a failed install oclif uninstalls that name, and with it the version that worked. npm needs no such help. */
async function keepPluginsOnFailure({plugins}: Config): Promise<void> {
  const path = join(plugins.get('@oclif/plugin-plugins')!.root, 'lib', 'plugins.js')
  const {default: Plugins} = (await importFile(path)) as {default: {prototype: {uninstall(): Promise<void>}}}
  Plugins.prototype.uninstall = (): Promise<void> => Promise.resolve()
}

/** On Windows oclif gives npm its words unquoted, so a path with a space would fall apart. */
async function quoteNpmWords({plugins}: Config): Promise<void> {
  const path = join(plugins.get('@oclif/plugin-plugins')!.root, 'lib', 'npm.js')
  type Exec = (this: unknown, words: string[], options: unknown) => Promise<unknown>
  const {NPM} = (await importFile(path)) as {NPM: {prototype: {exec: Exec}}}
  const {exec} = NPM.prototype
  NPM.prototype.exec = function (words, options): Promise<unknown> {
    const quoted = words.map((word) => (/\s/.test(word) ? `"${word}"` : word))
    return exec.call(this, quoted, options)
  }
}

function streamTo(take: (text: string) => unknown): Writable {
  const write = (chunk: Buffer, _encoding: string, done: () => void): void => {
    take(String(chunk))
    done()
  }
  return new Writable({write})
}

function explain(error: unknown): unknown {
  const message = messageOf(error)
  if (message === 'plugin is invalid') return new CliError('PLUGIN', 'That package is not a plugin.', NEEDS_OCLIF_KEY)
  if (/ exited with code \d+$/.test(message))
    return new CliError('PLUGIN', 'npm failed.', 'Run the command again with --verbose to see all that it says.')
  if (message.endsWith('does not exist in the registry.'))
    return new CliError(
      'PLUGIN',
      message.replace('does not exist', 'was not found'),
      'Check the name, and that npm can reach its registry.',
    )
  return error
}
