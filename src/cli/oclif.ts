// The full oclif run: help, version, `plugins`, and the commands that plugins bring.
import {Config} from '@oclif/core/config'
import {run} from '@oclif/core/run'
import {settings} from '@oclif/core/settings'

import type {CommandSpec} from '../completion/manifests.js'
import {CliError, type ErrorCode, hasCode, messageOf, usageError} from '../errors.js'
import type {Connect, McpcliError} from '../library-api.js'
import {ROOT} from '../package.js'
import {stackOf} from '../plugins/stack.js'
import {Context} from '../terminal/context.js'
import {processCaller} from '../terminal/process-caller.js'
import {report} from '../terminal/report.js'
import {hasSubcommands, matchCommand} from '../text/command-id.js'
import {didYouMean} from '../text/suggest.js'
import {asksForHelp, HELP_FLAGS} from './dispatch.js'
import {fillInAccount} from './process-context.js'

type Loadable = Config['commands'][number]

const TOP_FLAGS = [...HELP_FLAGS, '--version', '-n', '--nested-commands']

// A linked plugin runs as it was built, as an installed one does.
settings.enableAutoTranspile = false

/** For plugins' commands, which cannot import mcpcli. */
const connect: Connect = async (...args) => (await import('../index.js')).connect(...args)

function loadConfig(): Promise<Config> {
  fillInAccount()
  // oclif makes a new config for each command, from these options. So they are the way to hand it something.
  const options = {connect, devPlugins: false, root: ROOT}
  return Config.load(options)
}

/** For Tab, when a plugin has no manifest. */
export async function commandsOf(root: string): Promise<CommandSpec[]> {
  process.removeAllListeners('warning')
  return (await (await import('./plugin-commands.js')).loadPlugin(root)).commands as CommandSpec[]
}

export async function runOclif(argv: string[]): Promise<void> {
  const context = new Context(processCaller())
  showWarningsPlainly(context)
  let command: Loadable | undefined
  try {
    const config = await loadConfig()
    command = await commandOf(argv[0] === 'help' ? argv.slice(1) : argv, config, context)
    await checkLock(argv, command, config, context)
    // `help X` and `X --help` are the same page, and this way needs no second copy of oclif loaded.
    if (argv[0] === 'help' && !argv.some((word) => word.startsWith('-')))
      await run([...argv.slice(1), '--help'], config)
    else if (command?.pluginName === '@oclif/plugin-plugins' && argv[0] !== 'help' && !asksForHelp(argv))
      await (await import('./plugin-commands.js')).runPluginsCommand(argv, config, context)
    else await run(argv, config)
  } catch (error) {
    const {code, oclif} = error as {code?: string; oclif?: {exit?: number}}
    // A command that has begun prints its own JSON.
    const asJson = argv.includes('--json') && (!command || hasCode(error, 'LOCKED'))
    const status = code === 'EEXIT' ? 0 : await report(asCliError(error, argv, command), context, asJson)
    // A plugin's command chooses its own status.
    process.exitCode = code === 'EEXIT' || command?.pluginType !== 'core' ? (oclif?.exit ?? status) : status
  }
}

/** mcpcli's own commands check the lock themselves, with their flags. */
async function checkLock(argv: string[], found: Loadable | undefined, config: Config, context: Context): Promise<void> {
  if (argv.length === 0 || argv[0] === 'help' || TOP_FLAGS.includes(argv[0]!) || asksForHelp(argv)) return
  const [{normalizeArgv}, {enforceLock}] = await Promise.all([import('@oclif/core/help'), import('./lock.js')])
  // oclif reads the words once more, in its own way, and runs what it finds.
  for (const id of new Set([found?.id ?? [], normalizeArgv(config, argv)[0]!].flat())) {
    const command = config.findCommand(id)
    if (command ? command.pluginName !== config.name : !config.findTopic(id)) await enforceLock(context, id, [])
  }
}

/** oclif's own warnings are about broken plugins, which `findFaults` describes better and only where it matters. */
function showWarningsPlainly({stderr}: Context): void {
  process.removeAllListeners('warning').on('warning', ({detail, message}: Error & {detail?: string}) => {
    if (!detail?.includes('module: @oclif/core') && !/JSON|^ENOTDIR/.test(message)) stderr.warn(message)
  })
}

/** Undefined for a topic, or for no words at all. Throws for a word that is neither. */
async function commandOf(argv: string[], config: Config, context: Context): Promise<Loadable | undefined> {
  const ids = [...config.commandIDs, ...config.topics.map(({name}) => name)]
  const {id, rest} = matchCommand(argv, ids) ?? {id: '', rest: argv}
  const command = config.findCommand(id)
  const [word] = rest
  if (word === undefined || (id ? word.startsWith('-') : TOP_FLAGS.includes(word))) return command
  if (command && (Object.keys(command.args).length > 0 || command.strict === false || !hasSubcommands(id, ids)))
    return command
  if (config.getPluginsList().some(({hooks}) => hooks.command_not_found)) return command
  throw await unknownCommand(id, rest, config, context)
}

async function unknownCommand(topic: string, words: string[], config: Config, context: Context): Promise<CliError> {
  const [{findFaults}, {lineMeant}] = await Promise.all([import('./plugin-commands.js'), import('./tool-help.js')])
  const parent = topic && `${topic}:`
  const ids = config.commands.filter(({hidden, id}) => !hidden && id.startsWith(parent)).map(({id}) => id)
  const names = [...new Set(ids.map((id) => id.slice(parent.length).split(':')[0]!))]
  const prefix = parent.replaceAll(':', ' ')
  const next = topic
    ? `See them all with mcpcli ${prefix}--help.`
    : 'The command comes first, as in mcpcli call TOOL --server demo. See them all with mcpcli --help.'
  const meant = lineMeant(topic, words, config.commandIDs)
  context.secrets.addServer({args: words})
  const hint = meant ? `Write ${meant}` : didYouMean(words[0]!, names, next)
  // It may be the command of a plugin that does not load.
  const details = (await findFaults(context)).join('\n')
  return usageError(`"${prefix}${words[0]}" is not a command.`, hint).with({details})
}

function asCliError(error: unknown, argv: string[], command?: Loadable): CliError {
  if (error instanceof CliError) return error
  if (error instanceof Error && error.name === 'McpcliError') {
    const {code, details, hint, message} = error as McpcliError
    return new CliError(code as ErrorCode, message, hint, {details})
  }
  const message = messageOf(error).replace(/\nSee more help.*/, '')
  const help = `See mcpcli help${command ? ` ${command.id.replaceAll(':', ' ')}` : ''}.`
  // Only the errors of oclif's parser have this member.
  if (error instanceof Object && 'parse' in error) return usageError(message, help)
  const source =
    command && command.pluginType !== 'core' ? `The command is from the plugin ${command.pluginName}. ` : ''
  const isVerbose = argv.some((word) => /^(?:-v+|--verbose)$/.test(word))
  return new CliError('PLUGIN', message, source + help, {details: source && isVerbose ? stackOf(error) : undefined})
}
