// What an expectation must become to match the output. It is both the diff of a failure and the edit of --update.
import {align} from './align.js'
import {capture} from './match.js'
import {ANY_LINES, readPattern} from './pattern.js'
import type {SourceLine} from './source.js'
import {asLastLine, respellLine, spellLine, type Spelling} from './spell.js'

/** A line that is kept, changed, removed or added. */
export interface Change {
  /** The line of the transcript afterwards. */
  after?: string
  before?: SourceLine
}

export function revise(expected: SourceLine[], lines: string[], spelling: Spelling): Change[] {
  const patterns = expected.map(({text}) => readPattern(text))
  const captures = new Map(spelling.captures)
  const current = {...spelling, captures}
  const changes = align(patterns, lines, spelling.captures).map(({line, pattern}): Change => {
    const [before, read] = pattern === undefined ? [] : [expected[pattern]!, patterns[pattern]!]
    if (line === undefined) return {after: read === ANY_LINES ? before!.text : undefined, before}
    const text = lines[line]!
    // The alignment has tried each pattern alone, and a name must have one value in all of them.
    if (read && capture([read], [text], captures)) return {after: before!.text, before}
    const respelt = read && read !== ANY_LINES ? respellLine(read, text, current) : undefined
    if (respelt !== undefined) capture([readPattern(respelt)], [text], captures)
    return {after: respelt ?? spellLine(text, current), before}
  })
  const last = changes.findLast(({after}) => after !== undefined)
  if (last) last.after = asLastLine(last.after!, lines.at(-1)!)
  return changes
}

export const isKept = ({after, before}: Change): boolean => after === before?.text
