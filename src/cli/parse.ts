// Parses a command's words with oclif's parser, less its hooks, which would need the whole config loaded.
import type {Input, ParserOutput} from '@oclif/core/interfaces'
import {parse} from '@oclif/core/parser'

import {type CliError, messageOf, usageError} from '../errors.js'
import type {Secrets} from '../text/secrets.js'
import {didYouMean} from '../text/suggest.js'

export type Values = Record<string, unknown>

export type FlagTable = Record<string, {char?: string; type: 'boolean' | 'option'}>

export type Parsed<F extends Values = Values, A extends Values = Values> = Omit<ParserOutput<F, Values, A>, 'argv'> & {
  /** The words that are no flags, in order. */
  words: string[]
}

type Command<F extends Values, A extends Values> = Input<F, Values, A> & {id?: string; usage?: string | string[]}

/** Throws a usage error. Its hint may repeat the words, so `secrets` learns the credentials among them. */
export async function parseWords<F extends Values, A extends Values>(
  argv: string[],
  command: Command<F, A>,
  secrets: Secrets,
): Promise<Parsed<F, A>> {
  // One more than the declared arguments, since the first word of a run may be a flag's value.
  const kept = command.strict === false ? Object.keys(command.args ?? {}).length + 1 : Infinity
  const {folded, runs} = foldRuns(argv, kept)
  try {
    const output = await parse<F, Values, A>(folded, command)
    const raw = output.raw.flatMap((token) => runs.get(token.input)?.map((input) => ({...token, input})) ?? token)
    return {...output, raw, words: raw.filter(({type}) => type === 'arg').map(({input}) => input)}
  } catch (error) {
    throw await explain(error, argv, command, secrets)
  }
}

/**
 * oclif's parser takes time that is quadratic in the number of words. So of each run of words that are no flags it
 * gets the first `kept`, and one placeholder for the others.
 */
function foldRuns(argv: string[], kept: number): {folded: string[]; runs: Map<string, string[]>} {
  const folded: string[] = []
  const runs = new Map<string, string[]>()
  let length = 0
  for (const word of argv) {
    length = word.startsWith('-') ? 0 : length + 1
    if (length <= kept) folded.push(word)
    else if (length > kept + 1) runs.get(folded.at(-1)!)!.push(word)
    else {
      // No word of a command line can hold a NUL.
      folded.push(`\0${runs.size}`)
      runs.set(folded.at(-1)!, [word])
    }
  }
  return {folded, runs}
}

async function explain<F extends Values, A extends Values>(
  error: unknown,
  argv: string[],
  {flags, id = '', usage = ''}: Command<F, A>,
  secrets: Secrets,
): Promise<CliError> {
  const message = messageOf(error)
    .replace(/\nSee more help.*|\n\nNote: .*/s, '')
    .replace(/^Parsing (\S+) \n\t/, '$1: ')
  const name = id.replaceAll(':', ' ')
  const help = `See mcpcli help ${name}.`
  const unknown = (error as {flags?: string[]}).flags ?? []
  if (unknown.length === 0) return usageError(message, help)

  secrets.addServer({args: argv})
  const takesPairs = usage.includes('[key=value]')
  const line = takesPairs ? (await import('./tool-help.js')).lineWithPairs(name, argv, unknown) : undefined
  const known = Object.keys(flags ?? {}).map((flag) => `--${flag}`)
  const next = line ? `Arguments are written as pairs: ${line}` : help
  const wrong = unknown[0]!.split('=')[0]!
  // A key as short as `--id` is near to many flags, and is a typo of none.
  return usageError(message, line && wrong.length <= '--abc'.length ? next : didYouMean(wrong, known, next))
}
