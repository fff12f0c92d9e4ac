// What Tab offers, and where it learns of a server's tools, prompts and resources.
import type {JsonObject} from '../json/values.js'
import type {ListName} from '../mcp/list-kinds.js'

export interface Candidate {
  description?: string
  /** More is typed right after it, as after `key=` or a folder, so no space follows. */
  isPartial?: boolean
  /** The whole word, not quoted. */
  word: string
}

/** What the line says of the server. */
export interface ServerChoice {
  config?: string
  /** Whether it has -e, -H or --transport. Their values may hold what only the shell can expand. */
  hasOverrides: boolean
  isReadOnly?: boolean
  server?: string
}

/** The items of one list, in the protocol's form. */
export type Source = (list: ListName, choice: ServerChoice) => Promise<JsonObject[]>

/** Sends `completion/complete` with these params, and gives its result. */
export type AskServer = (params: JsonObject, choice: ServerChoice) => Promise<unknown>

export function prefixed(prefix: string, candidates: Candidate[]): Candidate[] {
  return candidates.map((candidate) => ({...candidate, word: prefix + candidate.word}))
}

export function plain(words: readonly string[]): Candidate[] {
  return words.map((word) => ({word}))
}
