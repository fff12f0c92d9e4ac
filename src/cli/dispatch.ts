// Runs one of mcpcli's own commands. Help, plugins' commands and unknown words are left to oclif.
import type {Config} from '@oclif/core/config'

import {hasSubcommands, matchCommand} from '../text/command-id.js'
import type {BaseCommand, FindCommand, Host} from './base-command.js'
import type {FlagTable} from './parse.js'

interface CommandClass {
  new (argv: string[], config: Config, host: Host, findCommand: FindCommand): BaseCommand
  flags: FlagTable
  id: string
}

export type CommandTable = Record<string, () => Promise<{default: CommandClass}>>

export const HELP_FLAGS = ['--help', '-h']

// All that a command's constructor reads. Loading the real config would read every plugin's manifest.
const CONFIG = {bin: 'mcpcli'} as Config

export function commandFinder(commands: CommandTable): FindCommand {
  const ids = Object.keys(commands)
  const load = async (id: string): Promise<CommandClass> => Object.assign((await commands[id]!()).default, {id})

  const run = async (id: string, argv: string[], host: Host): Promise<number> => {
    const status = await new (await load(id))(argv, CONFIG, host, find).runToStatus()
    await host.context.stderr.flush()
    return status
  }

  /** `call TOOL --help` asks about the tool. */
  const describeTool = async (argv: string[], host: Host): Promise<number> => {
    const [{wordsForDescribe}, call, describe] = await Promise.all([
      import('./tool-help.js'),
      load('call'),
      load('describe'),
    ])
    const {stderr} = host.context
    stderr.line(stderr.paint.dim('This runs mcpcli describe. For the flags of call itself: mcpcli help call'))
    return run('describe', wordsForDescribe(argv, call.flags, describe.flags), host)
  }

  const find: FindCommand = (words) => {
    const match = matchCommand(words, ids)
    if (!match) return undefined
    const {id, rest} = match
    const isWordNext = rest[0]?.startsWith('-') === false
    // The word may be a plugin's command under our topic, as in `servers sync`.
    if (isWordNext && hasSubcommands(id, ids)) return undefined
    if (!asksForHelp(rest)) return (host) => run(id, rest, host)
    return id === 'call' && hasArgument(rest) ? (host) => describeTool(rest, host) : undefined
  }
  return find
}

/** Whether a word is surely no flag's value. Which flags take one is not known until the command is loaded. */
function hasArgument(words: string[]): boolean {
  return words.some((word, at) => !word.startsWith('-') && !/^-[^=]*$/.test(words[at - 1] ?? ''))
}

export function asksForHelp(words: string[]): boolean {
  const end = words.indexOf('--')
  return (end === -1 ? words : words.slice(0, end)).some((word) => HELP_FLAGS.includes(word))
}
