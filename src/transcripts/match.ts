// Matches output against patterns, by backtracking that drops every choice which cannot help. A regular expression
// would keep them all, and take exponential time on a row of wildcards.
import {CliError} from '../errors.js'
import {ANY_LINES, type Captures, type Pattern} from './pattern.js'

type Token =
  | {kind: 'end'; padding: string}
  /** `isRepeated` when its name comes again, so that what it takes matters, and not only where it ends. */
  | {isRepeated?: boolean; kind: 'hole'; name: string}
  /** `rest` is the number of lines after it, if it is the last `...`. */
  | {kind: 'lines'; rest?: number}
  | {kind: 'repeat'; name: string}
  | {kind: 'text'; text: string}

/** A wildcard that has begun at a place, and could reach further than it does. */
interface Choice {
  column: number
  index: number
  /** The least row, for `...`, or column at which it may end next. */
  next: number
  row: number
}

// Names that repeat make matching NP-hard, so the work is bounded. Ordinary patterns take a few steps a line.
const MOST_STEPS = 20_000_000
const CHARACTERS_A_STEP = 16

/** What the patterns capture, beyond the `known` names. Undefined unless they match all of the lines. */
export function match(patterns: Pattern[], lines: string[], known: Captures): Captures | undefined {
  return matcher(patterns, known)(lines)
}

/** Whether the patterns match. If so, `captures` gains what they capture. */
export function capture(patterns: Pattern[], lines: string[], captures: Map<string, string>): boolean {
  const found = match(patterns, lines, captures)
  for (const [name, value] of found ?? []) captures.set(name, value)
  return found !== undefined
}

/** For patterns that are tried on several outputs. */
export function matcher(patterns: Pattern[], known: Captures): (lines: string[]) => Captures | undefined {
  const tokens = tokensOf(patterns, known)
  const floors = floorsOf(tokens)
  return (lines) => new Search(tokens, floors, lines).run()
}

function tokensOf(patterns: Pattern[], known: Captures): Token[] {
  const tokens: Token[] = []
  const holes = new Map<string, Token & {kind: 'hole'}>()
  const lastSkip = patterns.lastIndexOf(ANY_LINES)
  for (const [index, pattern] of patterns.entries()) {
    if (pattern === ANY_LINES) {
      tokens.push({kind: 'lines', rest: index === lastSkip ? patterns.length - index - 1 : undefined})
      continue
    }
    for (const part of pattern.parts) {
      if (typeof part === 'string') tokens.push({kind: 'text', text: part})
      else if (known.has(part.name)) tokens.push({kind: 'text', text: known.get(part.name)!})
      else if (holes.has(part.name)) {
        holes.get(part.name)!.isRepeated = true
        tokens.push({kind: 'repeat', name: part.name})
      } else {
        const hole = {kind: 'hole' as const, name: part.name}
        if (part.name) holes.set(part.name, hole)
        tokens.push(hole)
      }
    }
    tokens.push({kind: 'end', padding: pattern.padding})
  }
  return tokens
}

/**
 * For each token, the last one whose choice is still worth changing once it is reached. A later choice could only
 * arrive further on, from where a wildcard reaches less, unless it changes a capture that is yet to be repeated.
 */
function floorsOf(tokens: Token[]): number[] {
  const lastRepeats = new Map(tokens.flatMap((token, index) => (token.kind === 'repeat' ? [[token.name, index]] : [])))
  const awaited: Array<{index: number; lastRepeat: number}> = []
  let lineStart = 0
  return tokens.map((token, index) => {
    if (token.kind === 'hole' && token.isRepeated) awaited.push({index, lastRepeat: lastRepeats.get(token.name)!})
    if (token.kind === 'text' || token.kind === 'repeat') return index
    // Within a line, a repeat that has been passed still counts, since its length decides the column.
    if (token.kind !== 'hole') while (awaited.length > 0 && awaited.at(-1)!.lastRepeat < index) awaited.pop()
    const floor = Math.max(awaited.at(-1)?.index ?? -1, token.kind === 'lines' ? -1 : lineStart - 1)
    if (token.kind !== 'hole') lineStart = index + 1
    return floor
  })
}

class Search {
  readonly #captures = new Map<string, string>()
  readonly #choices: Choice[] = []
  #column = 0
  #index = 0
  #row = 0
  #steps = 0

  constructor(
    private readonly tokens: Token[],
    private readonly floors: number[],
    private readonly lines: string[],
  ) {}

  run(): Captures | undefined {
    const mostSteps = MOST_STEPS + this.tokens.length + 4 * this.lines.length
    while (this.#index < this.tokens.length || this.#row < this.lines.length) {
      if (++this.#steps > mostSteps) throw tooAmbiguous()
      if (this.#advance()) this.#index++
      else if (!this.#chooseNext()) return undefined
    }
    return this.#captures
  }

  /** Whether the token fits here. A wildcard only becomes a choice, which `chooseNext` then makes. */
  #advance(): boolean {
    const [token, line, column] = [this.tokens[this.#index], this.lines[this.#row], this.#column]
    if (!token || (line === undefined && token.kind !== 'lines')) return false
    if (token.kind === 'text' || token.kind === 'repeat') {
      const text = this.#textOf(token)!
      this.#steps += Math.min(text.length, line!.length - column) / CHARACTERS_A_STEP
      this.#column += text.length
      return line!.startsWith(text, column)
    }
    if (token.kind === 'end' && column < line!.length && line!.slice(column) !== token.padding) return false

    while (this.#choices.length > 0 && this.#choices.at(-1)!.index > this.floors[this.#index]!) this.#choices.pop()
    if (token.kind === 'end') {
      this.#row++
      this.#column = 0
      return true
    }
    const next = token.kind === 'lines' ? this.#row : column
    this.#choices.push({column, index: this.#index, next, row: this.#row})
    return false
  }

  /** Gives the latest wildcard that can take more its next shortest extent, and goes on from there. */
  #chooseNext(): boolean {
    for (let choice; (choice = this.#choices.at(-1)); this.#choices.pop()) {
      const token = this.tokens[choice.index]!
      const end = token.kind === 'lines' ? this.#endOfLines(choice, token.rest) : this.#endOfHole(choice)
      if (end < choice.next) continue
      choice.next = end + 1
      this.#index = choice.index + 1
      this.#row = token.kind === 'lines' ? end : choice.row
      this.#column = token.kind === 'lines' ? 0 : end
      if (token.kind === 'hole' && token.name)
        this.#captures.set(token.name, this.lines[choice.row]!.slice(choice.column, end))
      return true
    }
    return false
  }

  #endOfHole({index, next, row}: Choice): number {
    const [line, hole, following] = [this.lines[row]!, this.tokens[index] as {name: string}, this.tokens[index + 1]!]
    if (next > line.length) return -1
    if (following.kind === 'end') {
      const unpadded = line.length - following.padding.length
      return next <= unpadded && line.endsWith(following.padding) ? unpadded : line.length
    }
    const text = following.kind === 'repeat' && following.name === hole.name ? '' : (this.#textOf(following) ?? '')
    const end = line.indexOf(text, next)
    this.#steps += ((end === -1 ? line.length : end) - next) / CHARACTERS_A_STEP
    return end
  }

  #endOfLines({next}: Choice, rest: number | undefined): number {
    if (rest !== undefined) return this.lines.length - rest
    return next <= this.lines.length ? next : -1
  }

  #textOf(token: Token): string | undefined {
    if (token.kind === 'repeat') return this.#captures.get(token.name)
    return token.kind === 'text' ? token.text : undefined
  }
}

function tooAmbiguous(): CliError {
  const hint = 'Put more fixed text around its wildcards and its repeated names.'
  return new CliError('LIMIT', 'The expected output fits the real one in too many ways to try them all.', hint)
}
