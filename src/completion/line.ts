// Reads the words of an unfinished command as oclif would read them, and never fails.
import type {CommandSpec, InputSpec} from './manifests.js'

export interface Line {
  /** The flag whose value is being typed. */
  awaiting?: InputSpec
  /** Each flag that is given, before the cursor or after it, with its values. */
  flags: Map<string, string[]>
  /** Whether a `--` comes before the cursor. */
  isPastFlags: boolean
  /** How many of `positionals` come before the cursor. */
  position: number
  positionals: string[]
}

/** `before` starts after the command's name. Neither list holds the word that is being typed. */
export function readLine(command: CommandSpec, before: string[], after: string[]): Line {
  const flags = new Map<string, string[]>()
  const positionals: string[] = []
  const give = ({name}: InputSpec, ...values: string[]): unknown =>
    flags.set(name, [...(flags.get(name) ?? []), ...values])
  let awaiting: InputSpec | undefined
  let isPastFlags = false

  const take = (word: string): void => {
    if (awaiting) {
      give(awaiting, word)
      awaiting = undefined
    } else if (isPastFlags || !/^-./.test(word)) positionals.push(word)
    else if (word === '--') isPastFlags = true
    else
      for (const {flag, value} of flagsIn(word, command)) {
        if (flag.type === 'boolean') give(flag)
        else if (value === undefined) awaiting = flag
        else give(flag, value)
      }
  }

  before.forEach(take)
  const line = {awaiting, flags, isPastFlags, position: positionals.length, positionals}
  awaiting = undefined
  after.forEach(take)
  return line
}

/** The flags in `--name`, `--name=value`, `-svalue` or `-vs`. */
export function flagsIn(word: string, command: CommandSpec): Array<{flag: InputSpec; value?: string}> {
  const known = flagsOf(command)
  if (word.startsWith('--')) {
    const [name, value] = word.slice(2).split(/=(.*)/s)
    const flag = known.find((one) => one.name === name || (one.allowNo && `no-${one.name}` === name))
    return flag ? [{flag, value}] : []
  }
  const flag = known.find(({char}) => char !== undefined && char === word[1])
  if (!flag) return []
  const rest = word.slice(2)
  if (flag.type === 'boolean') return [{flag}, ...flagsIn(`-${rest}`, command)]
  return [{flag, value: rest === '' ? undefined : rest.replace(/^=/, '')}]
}

export function flagsOf({flags = {}}: CommandSpec): InputSpec[] {
  return Object.entries(flags).map(([name, flag]) => ({...flag, name}))
}
