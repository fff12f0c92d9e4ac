// A command finds out by itself that it is to be kept, and then moves to the keep-alive process. That process notes
// such commands in its address, so that the launcher can send the next one straight there and load nothing.
// These are guesses from unparsed words. A wrong one costs only time: the command does the same in either process.
import type {Environment} from '../environment.js'
import {parseSeconds} from '../text/duration.js'

export interface CommandLine {
  argv: string[]
  cwd: string
  env: Environment
}

/** `name` is the command's own words. */
export function shortcutsFor(line: CommandLine, name: string[], isAskedByEntry: boolean): string[] {
  return [commandShortcut(name), ...(isAskedByEntry ? [entryShortcut(line)] : [])]
}

export function hasShortcut(line: CommandLine, shortcuts: string[]): boolean {
  const {argv, env} = line
  const isKnown = [1, 2].some((length) => shortcuts.includes(commandShortcut(argv.slice(0, length))))
  if (!isKnown || argv.includes('--help') || argv.includes('-h')) return false
  const time = flagValue(argv, '--keep-alive') ?? (env.MCPCLI_KEEP_ALIVE || undefined)
  if (time !== undefined) return parseSeconds(time) !== 0
  const session = flagValue(argv, '--session') ?? env.MCPCLI_SESSION
  return Boolean(session) || argv.includes('--detach') || shortcuts.includes(entryShortcut(line))
}

export function flagValue(argv: string[], long: string, short?: string): string | undefined {
  const index = argv.findIndex(
    (word) => word === long || word.startsWith(`${long}=`) || (short && word.startsWith(short)),
  )
  const word = argv[index]
  if (word === undefined) return undefined
  return word === long || word === short ? argv[index + 1] : word.replace(/^(?:--[^=]*=|-.=?)/, '')
}

function commandShortcut(name: string[]): string {
  return name.join(':')
}

function entryShortcut({argv, cwd, env}: CommandLine): string {
  return JSON.stringify([cwd, flagValue(argv, '--server', '-s') ?? env.MCPCLI_SERVER])
}
