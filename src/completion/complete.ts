// What may stand where the cursor is. The shells' Tab and `mcpcli shell` share it.
import {summaryOf} from '../explore/tool-summary.js'
import type {Context} from '../terminal/context.js'
import {matchCommand} from '../text/command-id.js'
import {type AskServer, type Candidate, prefixed, type Source} from './candidate.js'
import {flagsIn, flagsOf, readLine} from './line.js'
import {type CommandLoader, type CommandSpec, furtherCommands, ownCommands} from './manifests.js'
import {type CompletionContext, positionalCandidates, valueCandidates} from './values.js'

export interface CompleteOptions {
  /** The words after the cursor. */
  after?: string[]
  askServer?: AskServer
  /** Also gives the candidates that do not start with the typed word, for a shell that matches more loosely. */
  isLoose?: boolean
  loadCommands?: CommandLoader
}

// No line of a terminal can show these as they are, and half a surrogate pair would arrive as another name.
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]/u

const TOP_FLAGS: Candidate[] = [
  {description: 'Show help.', word: '--help'},
  {description: 'Show the version.', word: '--version'},
]

/**
 * `words` are those after `mcpcli`, unquoted, and the last is the one being typed: `['call', 'add', '']`.
 * It never fails. A description is the server's own text, so pass it through `oneLine` to show it.
 */
export async function complete(
  context: Context,
  words: string[],
  source: Source,
  options: CompleteOptions = {},
): Promise<Candidate[]> {
  const typed = words.at(-1) ?? ''
  const found = await candidatesFor(context, words.slice(0, -1), typed, source, options).catch(() => [])
  const seen = new Set([''])
  return found.filter(
    ({word}) =>
      (options.isLoose || word.startsWith(typed)) && !UNPRINTABLE.test(word) && !seen.has(word) && seen.add(word),
  )
}

async function candidatesFor(
  context: Context,
  before: string[],
  typed: string,
  source: Source,
  {after = [], askServer, loadCommands}: CompleteOptions,
): Promise<Candidate[]> {
  if (before.length === 0 && typed.startsWith('-')) return TOP_FLAGS
  const isHelp = before[0] === 'help'
  const path = isHelp ? before.slice(1) : before
  const own = ownCommands()
  const further = matchCommand(
    path,
    own.map(({id}) => id),
  )
    ? undefined
    : await furtherCommands(context.env, loadCommands)
  const commands = [...own, ...(further?.commands ?? [])]
  const next = nextWords(commands, path, further?.topics)
  const match = matchCommand(
    path,
    commands.map(({id}) => id),
  )
  if (!match || isHelp) return next

  const command = commands.find(({id}) => id === match.id)!
  const line = readLine(command, match.rest, after)
  return [...next, ...(await insideCommand(typed, {askServer, command, context, line, source}))]
}

/** The commands and topics one level below `path`. */
function nextWords(commands: CommandSpec[], path: string[], topics?: Map<string, string | undefined>): Candidate[] {
  const parent = path.map((word) => `${word}:`).join('')
  return commands
    .filter(({hidden, id}) => !hidden && id.startsWith(parent))
    .map(({id}) => {
      const word = id.slice(parent.length).split(':')[0]!
      const command = commands.find((one) => one.id === parent + word)
      return {description: command ? helpOf(command) : topics?.get(parent + word), word}
    })
}

async function insideCommand(typed: string, completion: CompletionContext): Promise<Candidate[]> {
  const {command, line} = completion
  if (!line.awaiting && !line.isPastFlags && typed.startsWith('-')) {
    const {flag, value} = flagsIn(typed, command).at(-1) ?? {}
    if (!flag || value === undefined) return flagCandidates(typed, completion)
    return prefixed(typed.slice(0, typed.length - value.length), await valueCandidates(flag, value, completion))
  }
  const candidates = await (line.awaiting
    ? valueCandidates(line.awaiting, typed, completion)
    : positionalCandidates(typed, completion))
  // A server must not get a flag onto the line by naming a tool `--server=…`.
  return line.isPastFlags ? candidates : candidates.filter(({word}) => !word.startsWith('-'))
}

function flagCandidates(typed: string, {command, line}: CompletionContext): Candidate[] {
  const flags = flagsOf(command)
  const given = flags.filter(({name}) => line.flags.has(name))
  const open = flags.filter(
    ({exclusive = [], hidden, multiple, name}) =>
      !hidden &&
      (multiple || !line.flags.has(name)) &&
      !given.some((other) => exclusive.includes(other.name) || other.exclusive?.includes(name)),
  )
  const candidates = open.flatMap((flag) => {
    const words = [`--${flag.name}`]
    if (flag.allowNo) words.push(`--no-${flag.name}`)
    if (typed === `-${flag.char}`) words.push(typed)
    return words.map((word) => ({description: helpOf(flag), word}))
  })
  return [...candidates, TOP_FLAGS[0]!]
}

function helpOf({description, summary}: {description?: string; summary?: string}): string {
  return summaryOf(summary ?? description).replace(/<%=\s*config\.bin\s*%>/g, 'mcpcli')
}
