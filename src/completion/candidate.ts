// What Tab offers, and where it learns of a server's tools, prompts and resources.
import type {ListName} from '../mcp/list-kinds.js'
import type {Choice} from '../servers/resolve.js'
import type {JsonObject} from '../json/values.js'

export interface Candidate {
  description?: string
  /** More is typed right after it, as after `key=` or a folder, so no space follows. */
  isPartial?: boolean
  /** The whole word, not quoted. */
  word: string
}

/** The items of one list, in the protocol's form. `choice` is what the line says of the server. */
export type Source = (list: ListName, choice: Choice) => Promise<JsonObject[]>

export function prefixed(prefix: string, candidates: Candidate[]): Candidate[] {
  return candidates.map((candidate) => ({...candidate, word: prefix + candidate.word}))
}

export function plain(words: readonly string[]): Candidate[] {
  return words.map((word) => ({word}))
}
