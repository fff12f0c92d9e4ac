// Tab for a line editor that has a live connection, as `mcpcli shell` has.
import type {CompleterResult} from 'node:readline'

import type {JsonObject} from '../json/values.js'
import type {ListName} from '../mcp/list-kinds.js'
import type {Context} from '../terminal/context.js'
import {settlesWithin} from '../waiting.js'
import {quoteWithin, splitUnfinished} from './bash.js'
import {plain} from './candidate.js'
import {complete} from './complete.js'

export interface LineEditor {
  /** The words of mcpcli that a line's words stand for. */
  asCommand(words: string[]): string[]
  /** Sends `completion/complete`. */
  askServer(params: JsonObject): Promise<unknown>
  /** What a line may start with, other than a tool's name. */
  firstWords: readonly string[]
  /** The items that the user may see, in the protocol's form. */
  list(list: ListName): Promise<JsonObject[]>
}

// The editor takes no key while it waits.
const PATIENCE_MS = 2000

/** Never fails. */
export async function completeInEditor(context: Context, line: string, editor: LineEditor): Promise<CompleterResult> {
  const {quote, words} = splitUnfinished(line)
  const typed = words.at(-1)!
  const isFirst = words.length === 1
  const pending = complete(context, isFirst ? ['call', typed] : editor.asCommand(words), (list) => editor.list(list), {
    askServer: (params) => editor.askServer(params),
  })
  const found = (await settlesWithin(pending, PATIENCE_MS)) ? await pending : []
  // A tool that has a command's name is reached through `call`.
  const commands = isFirst ? editor.firstWords.filter((word) => word.startsWith(typed)) : []
  const candidates = [...plain(commands), ...found.filter(({word}) => !commands.includes(word))]
  const answers = candidates.map(
    ({isPartial, word}) => `${typed}${quoteWithin(quote, word.slice(typed.length))}${isPartial ? '' : `${quote} `}`,
  )
  return [answers, typed]
}
