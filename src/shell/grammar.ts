// What a line of the shell means.
import {messageOf, usageError} from '../errors.js'
import {splitWords} from '../text/words.js'

/** The first words of the commands that have two. */
const TOPICS = ['prompts', 'resources']
/** The commands that run as they do outside, with the shell's server. */
const COMMANDS = ['call', 'describe', 'info', 'list', 'request', ...TOPICS]
const OWN = ['exit', 'help', 'restart'] as const

export const FIRST_WORDS = [...COMMANDS, ...OWN]

export const HELP = `TOOL key=value…                call a tool; with no pairs it asks for each argument
call TOOL key=value…           the same, also for a tool with one of the names below
list [WORDS]                   the tools
describe TOOL                  one tool in full
info                           the server
resources list|read|watch URI
prompts list|get NAME key=value…
request METHOD key=value…      send any request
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
  return refuseStdin(asCommand(words))
}

/** The words, if none of them reads stdin. */
export function refuseStdin(words: string[]): string[] {
  const readsStdin = (word: string, index: number): boolean =>
    /^(?:(?:--[\w-]+=)?[^=]+@|--input)=(?:-|\/dev\/stdin)$/.test(
      words[index - 1] === '--input' ? `--input=${word}` : word,
    )
  if (!words.some(readsStdin)) return words
  throw usageError('The shell reads its lines from stdin, so an argument cannot come from there.', 'Put it in a file.')
}

/** The index of the word after a command's name, which names the tool, the URI or the like. */
export function subjectIndex([first]: string[]): number {
  return TOPICS.includes(first!) ? 2 : 1
}

function wordsOf(line: string): string[] {
  try {
    return splitWords(line)
  } catch (error) {
    throw usageError(`The line cannot be split into words: ${messageOf(error)}.`, 'Close its quotes.')
  }
}
