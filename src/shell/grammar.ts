// What a line of the shell means.
import {messageOf, usageError} from '../errors.js'
import {splitWords} from '../text/words.js'

/** The commands that run as they do outside, with the shell's server. */
const COMMANDS = ['call', 'describe', 'info', 'list', 'prompts', 'resources']
const OWN = ['exit', 'help', 'restart'] as const

export const FIRST_WORDS = [...COMMANDS, ...OWN]

export const HELP = `TOOL key=value…                call a tool; with no pairs it asks for each argument
call TOOL key=value…           the same, also for a tool with one of the names below
list [WORDS]                   the tools
describe TOOL                  one tool in full
info                           the server
resources list|read|watch URI
prompts list|get NAME key=value…
restart                        start the server again
exit                           or Ctrl-D. Ctrl-C cancels the running call.
Flags such as --json, --structured and --save work as they do outside.`

export type Action = (typeof OWN)[number] | 'nothing' | string[]

/** The words as mcpcli would get them from outside. */
export function asCommand(words: string[]): string[] {
  return COMMANDS.includes(words[0]!) ? words : ['call', ...words]
}

export function readAction(line: string): Action {
  const words = line.trimStart().startsWith('#') ? [] : wordsOf(line)
  const [first, ...rest] = words
  if (first === undefined) return 'nothing'
  const own = OWN.find((name) => name === first)
  if (own && own !== 'help' && rest.length > 0)
    throw usageError(`${own} takes no arguments.`, `To call a tool of that name, write: call ${own} …`)
  if (own) return own
  if (rest.includes('--help') || rest.includes('-h')) return COMMANDS.includes(first) ? 'help' : ['describe', first]
  if (
    rest.some((word, index) => /^(?:[^=]+@|--input)=-$/.test(word) || (word === '-' && rest[index - 1] === '--input'))
  )
    throw usageError(
      'The shell reads its lines from stdin, so an argument cannot come from there.',
      'Put it in a file.',
    )
  return asCommand(words)
}

function wordsOf(line: string): string[] {
  try {
    return splitWords(line)
  } catch (error) {
    throw usageError(`The line cannot be split into words: ${messageOf(error)}.`, 'Close its quotes.')
  }
}
