// The full oclif run: help, version, `plugins`, and the commands that plugins bring.
import {Config} from '@oclif/core/config'
import {run} from '@oclif/core/run'
import {settings} from '@oclif/core/settings'

import type {CommandSpec} from '../completion/manifests.js'
import {CliError, messageOf, usageError} from '../errors.js'
import {ROOT} from '../package.js'
import {Context} from '../terminal/context.js'
import {processCaller} from '../terminal/process-caller.js'
import {report} from '../terminal/report.js'
import {didYouMean} from '../text/suggest.js'
import {fillInAccount} from './process-context.js'

const HELP_FLAGS = ['--help', '-h']

// A linked plugin runs as it was built, as an installed one does.
settings.enableAutoTranspile = false

function loadConfig(): Promise<Config> {
  fillInAccount()
  return Config.load({devPlugins: false, root: ROOT})
}

/** For Tab, when a plugin has no manifest. */
export async function commandsOf(root: string): Promise<CommandSpec[]> {
  process.removeAllListeners('warning')
  return (await (await import('./plugin-commands.js')).loadPlugin(root)).commands as CommandSpec[]
}

export async function runOclif(argv: string[]): Promise<void> {
  const context = new Context(processCaller())
  showWarningsPlainly(context)
  let command: Config['commands'][number] | undefined
  try {
    const config = await loadConfig()
    const asksForHelp = argv.some((word) => HELP_FLAGS.includes(word))
    command = await findCommand(argv[0] === 'help' ? argv.slice(1) : argv, config, context)
    // `help X` and `X --help` are the same page, and this way needs no second copy of oclif loaded.
    if (argv[0] === 'help' && !argv.some((word) => word.startsWith('-')))
      await run([...argv.slice(1), '--help'], config)
    else if (command?.pluginName === '@oclif/plugin-plugins' && argv[0] !== 'help' && !asksForHelp)
      await (await import('./plugin-commands.js')).runPluginsCommand(argv, config, context)
    else await run(argv, config)
  } catch (error) {
    const {code, oclif} = error as {code?: string; oclif?: {exit?: number}}
    const status = code === 'EEXIT' ? 0 : await report(asCliError(error, command), context)
    // A plugin's command chooses its own status.
    process.exitCode = code === 'EEXIT' || command?.pluginType !== 'core' ? (oclif?.exit ?? status) : status
  }
}

/** oclif's own warnings are about broken plugins, which `findFaults` describes better and only where it matters. */
function showWarningsPlainly({stderr}: Context): void {
  process.removeAllListeners('warning').on('warning', ({detail, message}: Error & {detail?: string}) => {
    if (!detail?.includes('module: @oclif/core') && !/JSON|^ENOTDIR/.test(message)) stderr.warn(message)
  })
}

/** Undefined for a topic, or for no words at all. Throws for a word that is neither. */
async function findCommand(
  argv: string[],
  config: Config,
  context: Context,
): Promise<Config['commands'][number] | undefined> {
  let id = ''
  for (const word of argv) {
    const longer = id ? `${id}:${word}` : word
    if (config.findCommand(longer) || config.findTopic(longer)) {
      id = longer
      continue
    }
    const command = config.findCommand(id)
    const takesWords = command && (Object.keys(command.args).length > 0 || command.strict === false)
    const isFlag = id ? word.startsWith('-') : [...HELP_FLAGS, '--version', '-n', '--nested-commands'].includes(word)
    const hasChildren = !command || config.commandIDs.some((other) => other.startsWith(`${id}:`))
    if (takesWords || isFlag || !hasChildren || config.getPluginsList().some(({hooks}) => hooks.command_not_found))
      break
    throw await unknownCommand(id, word, config, context)
  }
  return config.findCommand(id)
}

async function unknownCommand(topic: string, word: string, config: Config, context: Context): Promise<CliError> {
  const parent = topic && `${topic}:`
  const siblings = config.commands.filter(({hidden, id}) => !hidden && id.startsWith(parent))
  const names = [...new Set(siblings.map(({id}) => id.slice(parent.length).split(':')[0]!))]
  const prefix = parent.replaceAll(':', ' ')
  const next = topic
    ? `See them all with mcpcli ${prefix}--help.`
    : 'The command comes first, as in mcpcli call TOOL --server demo. See them all with mcpcli --help.'
  // It may be the command of a plugin that does not load.
  const faults = await (await import('./plugin-commands.js')).findFaults(context)
  return usageError(`"${prefix}${word}" is not a command.`, didYouMean(word, names, next)).with({
    details: faults.join('\n'),
  })
}

function asCliError(error: unknown, command?: Config['commands'][number]): CliError {
  if (error instanceof CliError) return error
  const message = messageOf(error).replace(/\nSee more help.*/, '')
  const help = `See mcpcli help${command ? ` ${command.id.replaceAll(':', ' ')}` : ''}.`
  // Only the errors of oclif's parser have this member.
  if (error instanceof Object && 'parse' in error) return usageError(message, help)
  const source =
    command && command.pluginType !== 'core' ? `The command is from the plugin ${command.pluginName}. ` : ''
  return new CliError('PLUGIN', message, source + help)
}
