// Runs one of mcpcli's own commands. Help, plugins' commands and unknown words are left to oclif.
import type {Config} from '@oclif/core/config'

import {COMMANDS} from '../commands.js'
import type {BaseCommand, Host} from './base-command.js'

type CommandClass = (new (argv: string[], config: Config, host?: Host) => BaseCommand) & {id: string}
export type CommandTable = Record<string, () => Promise<{default: CommandClass}>>

export interface Invocation {
  argv: string[]
  id: string
}

// All that a command's constructor reads. Loading the real config would read every plugin's manifest.
const CONFIG = {bin: 'mcpcli'} as Config

export function findCommand(words: string[]): Invocation | undefined {
  const flags = words.includes('--') ? words.slice(0, words.indexOf('--')) : words
  if (flags.includes('--help') || flags.includes('-h')) return undefined
  const length = [2, 1].find(
    (count) => words.length >= count && Object.hasOwn(COMMANDS, words.slice(0, count).join(':')),
  )
  return length === undefined ? undefined : {argv: words.slice(length), id: words.slice(0, length).join(':')}
}

/** Resolves to the exit status. */
export async function runCommand({argv, id}: Invocation, host: Host): Promise<number> {
  const {default: Command} = await COMMANDS[id]!()
  Command.id = id
  const status = await new Command(argv, CONFIG, host).runToStatus()
  await host.context.stderr.flush()
  return status
}
