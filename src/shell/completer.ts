// Tab in the shell: the completer of the system shells, over the live connection.
import type {CompleterResult} from 'node:readline'

import {fetchListOrNone} from '../mcp/lists.js'
import type {Interaction} from '../interaction/interaction.js'
import {listTools} from '../mcp/tools.js'
import {quoteWithin, splitUnfinished} from '../completion/bash.js'
import {plain, type Source} from '../completion/candidate.js'
import {complete} from '../completion/complete.js'
import {settlesWithin} from '../waiting.js'
import {asCommand, FIRST_WORDS} from './grammar.js'

// The editor takes no key while it waits.
const PATIENCE_MS = 2000

export async function completeLine(interaction: Interaction, line: string): Promise<CompleterResult> {
  const {quote, words} = splitUnfinished(line)
  const typed = words.at(-1)!
  const source: Source = async (list) =>
    list === 'tools'
      ? (await listTools(interaction.call())).map(({definition}) => definition)
      : fetchListOrNone(interaction.call(), list)

  const isFirst = words.length === 1
  const pending = complete(interaction.context, isFirst ? ['call', typed] : asCommand(words), source)
  const found = (await settlesWithin(pending, PATIENCE_MS)) ? await pending : []
  // A tool that has a command's name is reached through `call`.
  const candidates = isFirst
    ? [
        ...plain(FIRST_WORDS.filter((word) => word.startsWith(typed))),
        ...found.filter(({word}) => !FIRST_WORDS.includes(word)),
      ]
    : found
  const answers = candidates.map(
    ({isPartial, word}) => `${typed}${quoteWithin(quote, word.slice(typed.length))}${isPartial ? '' : `${quote} `}`,
  )
  return [answers, typed]
}
