// The full oclif run: help, version, `plugins`, and the commands that plugins bring.
import {Config, Plugin} from '@oclif/core/config'
import {run} from '@oclif/core/run'
import {settings} from '@oclif/core/settings'

import type {CommandSpec} from '../completion/manifests.js'
import {CliError, messageOf, usageError} from '../errors.js'
import {ROOT} from '../package.js'
import {Context} from '../terminal/context.js'
import {processCaller} from '../terminal/process-caller.js'
import {report} from '../terminal/report.js'
import {didYouMean} from '../terminal/suggest.js'

export function loadConfig(): Promise<Config> {
  // A linked plugin runs as it was built, as an installed one does.
  settings.enableAutoTranspile = false
  return Config.load({devPlugins: false, root: ROOT})
}

/** For Tab, when a plugin has no manifest. */
export async function commandsOf(root: string): Promise<CommandSpec[]> {
  settings.enableAutoTranspile = false
  const plugin = new Plugin({root, type: 'link'})
  await plugin.load()
  return plugin.commands as CommandSpec[]
}

export async function runOclif(argv: string[]): Promise<void> {
  try {
    const config = await loadConfig()
    refuseUnknown(argv, config)
    // `help X` and `X --help` are the same page, and this way needs no second copy of oclif loaded.
    const isPlainHelp = argv[0] === 'help' && !argv.some((word) => word.startsWith('-'))
    await run(isPlainHelp ? [...argv.slice(1), '--help'] : argv, config)
  } catch (error) {
    const {code, oclif} = error as {code?: string; oclif?: {exit?: number}}
    const hint = `See mcpcli help ${argv[0] === 'help' ? '' : argv[0]}`.trim()
    const failure =
      error instanceof CliError
        ? error
        : new CliError('PLUGIN', messageOf(error).replace(/\nSee more help.*/, ''), `${hint}.`)
    const status = code === 'EEXIT' ? 0 : await report(failure, new Context(processCaller()))
    process.exitCode = oclif?.exit ?? status
  }
}

function refuseUnknown([first]: string[], config: Config): void {
  if (
    first === undefined ||
    ['--help', '--version', '-h'].includes(first) ||
    config.findCommand(first) ||
    config.findTopic(first)
  )
    return
  if (config.getPluginsList().some(({hooks}) => hooks.command_not_found)) return
  const names = [...new Set(config.commands.filter(({hidden}) => !hidden).map(({id}) => id.split(':')[0]!))]
  const next = 'The command comes first, as in mcpcli call TOOL --server demo. See them all with mcpcli --help.'
  throw usageError(`"${first}" is not a command.`, didYouMean(first, names, next))
}
