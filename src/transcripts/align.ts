// Pairs the patterns of an expectation that fails with the lines of the output, so that the least has to change.
import {matcher} from './match.js'
import {ANY_LINES, type Captures, type Pattern} from './pattern.js'

/** With both indexes, the line takes the pattern's place. With one, the pattern is a `...` or is gone, or the line is new. */
export interface Pairing {
  line?: number
  pattern?: number
}

interface Range {
  end: number
  start: number
}

// Keeping a pattern is worth more than all else. A line that resembles a stale pattern is its best replacement.
const SCORES = {insert: -0.1, keep: 100, replace: 1}
// A larger table is cut in two, which is fast and may miss the best pairing.
const MOST_CELLS = 100_000
const FEW_PATTERNS = 24
const COMPARED_LENGTH = 40

const enum Move {
  Pair,
  NextLine,
  NextPattern,
}

export function align(patterns: Pattern[], lines: string[], known: Captures): Pairing[] {
  return new Alignment(patterns, lines, known).pairings
}

class Alignment {
  readonly pairings: Pairing[] = []
  /** Whether a line matches each pattern. */
  readonly #tests: Array<(line: string) => boolean>

  constructor(
    private readonly patterns: Pattern[],
    private readonly lines: string[],
    known: Captures,
  ) {
    this.#tests = patterns.map((pattern) => lineTest(pattern, known))
    this.#pairRanges({end: patterns.length, start: 0}, {end: lines.length, start: 0})
  }

  /** The line at which a pattern from the middle stands, if it matches just one; else the middle of the lines. */
  #cutAt(middle: number, patterns: Range, lines: Range): [pattern: number, line: number] {
    for (let pattern = middle; pattern < Math.min(middle + FEW_PATTERNS / 2, patterns.end); pattern++) {
      const matching = this.lines.slice(lines.start, lines.end).map(this.#tests[pattern]!)
      const first = matching.indexOf(true)
      if (first !== -1 && first === matching.lastIndexOf(true)) return [pattern, lines.start + first]
    }
    return [middle, (lines.start + lines.end) >> 1]
  }

  #pairByTable(patterns: Range, lines: Range): void {
    const width = lines.end - lines.start + 1
    const moves = new Uint8Array((patterns.end - patterns.start + 1) * width).fill(Move.NextLine)
    // The best score of what is left from each line on: for the next pattern, and for this one.
    let below = Float64Array.from({length: width}, (_, column) => (width - 1 - column) * SCORES.insert)
    let row = new Float64Array(width)
    for (let pattern = patterns.end - 1; pattern >= patterns.start; pattern--, [below, row] = [row, below]) {
      const isSkip = this.patterns[pattern] === ANY_LINES
      for (let column = width - 1; column >= 0; column--) {
        const isEnd = column === width - 1
        const paired = isEnd || isSkip ? -Infinity : below[column + 1]! + this.#score(pattern, lines.start + column)
        const passed = isEnd ? -Infinity : row[column + 1]! + (isSkip ? 0 : SCORES.insert)
        const best = (row[column] = Math.max(paired, passed, below[column]!))
        moves[(pattern - patterns.start) * width + column] =
          best === paired ? Move.Pair : best === below[column] ? Move.NextPattern : Move.NextLine
      }
    }

    for (let [pattern, line] = [patterns.start, lines.start]; pattern < patterns.end || line < lines.end;) {
      const move: Move = moves[(pattern - patterns.start) * width + line - lines.start]!
      if (move === Move.Pair) this.pairings.push({line: line++, pattern: pattern++})
      else if (move === Move.NextPattern) this.pairings.push({pattern: pattern++})
      else if (pattern < patterns.end && this.patterns[pattern] === ANY_LINES) line++
      else this.pairings.push({line: line++})
    }
  }

  #pairRanges({...patterns}: Range, {...lines}: Range): void {
    const fits = (pattern: number, line: number): boolean =>
      patterns.start < patterns.end && lines.start < lines.end && this.#tests[pattern]!(this.lines[line]!)
    const count = patterns.end - patterns.start
    if (count <= FEW_PATTERNS || count * (lines.end - lines.start) <= MOST_CELLS)
      return this.#pairByTable(patterns, lines)

    const tail: Pairing[] = []
    while (fits(patterns.start, lines.start)) this.pairings.push({line: lines.start++, pattern: patterns.start++})
    while (fits(patterns.end - 1, lines.end - 1)) tail.push({line: --lines.end, pattern: --patterns.end})
    const [pattern, line] = this.#cutAt((patterns.start + patterns.end) >> 1, patterns, lines)
    this.#pairRanges({...patterns, end: pattern}, {...lines, end: line})
    this.#pairRanges({...patterns, start: pattern}, {...lines, start: line})
    for (const pairing of tail.reverse()) this.pairings.push(pairing)
  }

  #score(index: number, lineIndex: number): number {
    const line = this.lines[lineIndex]!
    if (this.#tests[index]!(line)) return SCORES.keep
    const [start] = (this.patterns[index] as Exclude<Pattern, string>).parts
    let shared = 0
    while (
      typeof start === 'string' &&
      shared < COMPARED_LENGTH &&
      shared < start.length &&
      start[shared] === line[shared]
    )
      shared++
    return SCORES.replace + shared
  }
}

function lineTest(pattern: Pattern, known: Captures): (line: string) => boolean {
  if (pattern === ANY_LINES) return () => false
  const [start = ''] = pattern.parts
  const prefix = typeof start === 'string' ? start : ''
  if (pattern.parts.length === 1 && start === prefix)
    return (line) => line === prefix || line === prefix + pattern.padding
  const matches = matcher([pattern], known)
  return (line) => line.startsWith(prefix) && matches([line]) !== undefined
}
