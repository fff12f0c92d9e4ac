// Writes a line of real output as a line of a transcript that matches it.
import {truncate} from '../text/escape.js'
import {WELL_KNOWN_SECRET} from '../text/secret-shapes.js'
import {MASK} from '../text/secrets.js'
import {match} from './match.js'
import {
  ANY_LINES,
  type Captures,
  HOLE,
  type Hole,
  isCommand,
  isCommentOrBlank,
  isFailure,
  type LinePattern,
  readFailure,
  readPattern,
} from './pattern.js'

const ANYTHING = '{{}}'
// A shorter capture, such as 1, turns up by chance.
const LEAST_NAMED_LENGTH = 4
// Each is sought in each new line.
const MOST_SOUGHT_CAPTURES = 1000
const MOST_FAILURE_LENGTH = 200
const AFTER_HOLE = /^\s*(?:[\p{L}\d]+|\S)/u
const BEFORE_HOLE = /[\p{L}\d]*[^\p{L}\d]*$/u
const WORD = /[\p{L}\d]/u

export interface Spelling {
  captures: Captures
  /** The line must not look like this end of a Markdown block. */
  fence?: string
  mask: (text: string) => string
}

/** A secret becomes `{{}}`, and the value of a capture its name, since it may be another in the next run. */
export function spellLine(line: string, spelling: Spelling): string {
  const shown = withoutSecrets(line, spelling)
  const hasHole = line.search(HOLE) !== -1
  const text = shown === line && hasHole ? line : asPattern(line, shown, spelling.captures)
  if (text === line) return hasHole || isSyntax(line, spelling) || (line && !line.trim()) ? `\\${line}` : line
  const written = isSyntax(text, spelling) ? ANYTHING + text : text
  return match([readPattern(written)], [line], spelling.captures)?.size === 0 ? written : ANYTHING
}

/**
 * The line with the wildcards and captures of the pattern that it no longer matches, if the text on both sides of each
 * is still there: `Order {{id}} was made` becomes `Order {{id}} was placed`.
 */
export function respellLine(stale: LinePattern, line: string, spelling: Spelling): string | undefined {
  if (stale.parts.every((part) => typeof part === 'string')) return undefined
  // What may have changed is captured under a number, which no name in a file can be.
  const loose = stale.parts.flatMap((part, index) => {
    if (typeof part !== 'string') return part
    const head = index === 0 ? '' : (AFTER_HOLE.exec(part)?.[0] ?? '')
    const tail = index === stale.parts.length - 1 ? '' : BEFORE_HOLE.exec(part.slice(head.length).slice(-80))![0]
    return [head, {name: String(index)}, tail].filter(Boolean)
  })
  const found = match([{padding: '', parts: loose}], [line], spelling.captures)
  if (!found) return undefined
  const textOf = ({name}: Hole): string => (/^\d/.test(name) ? found.get(name)! : `{{${name}}}`)
  const written = loose.map((part) => (typeof part === 'string' ? part : textOf(part))).join('')
  const isSafe = withoutSecrets(line, spelling) === line && line.search(HOLE) === -1 && !isSyntax(written, spelling)
  return isSafe && match([readPattern(written)], [line], spelling.captures) ? written : undefined
}

/** The `! TEXT` for the first line of a message. */
export function spellFailure(message: string[], spelling: Spelling): string {
  const line = message.find((text) => text.trim())?.trim() ?? ''
  const shown = truncate(withoutSecrets(line, spelling), MOST_FAILURE_LENGTH).replace(/\uFFFD?…$/, '')
  const written = `! ${asPattern(line, shown, spelling.captures)}`.trimEnd()
  return match([readFailure(written)], [line], spelling.captures)?.size === 0 ? written : '!'
}

/** The last line of an output, which would otherwise be taken for a comment or a gap before the next command. */
export function asLastLine(written: string, line: string): string {
  if (!isCommentOrBlank(written)) return written
  return written.search(HOLE) === -1 ? `\\${line}` : ANYTHING + written
}

function withoutSecrets(line: string, {mask}: Spelling): string {
  const masked = mask(line)
  return WELL_KNOWN_SECRET.test(masked) ? masked.replace(new RegExp(WELL_KNOWN_SECRET, 'gi'), MASK) : masked
}

function asPattern(line: string, shown: string, captures: Captures): string {
  const general = shown.replace(HOLE, ANYTHING)
  let pieces = (line.startsWith(shown) ? general : general.replaceAll(MASK, ANYTHING)).split(/(\{\{\}\})/)
  const sought = captures.size > MOST_SOUGHT_CAPTURES ? [] : [...captures]
  const named = sought.filter(([, value]) => value.length >= LEAST_NAMED_LENGTH && shown.includes(value))
  // Text and holes take turns, so that no value is sought inside the name of another.
  for (const [name, value] of named.sort(([, a], [, b]) => b.length - a.length))
    pieces = pieces.flatMap((piece, index) => (index % 2 === 1 ? piece : nameValue(piece, value, `{{${name}}}`)))
  return pieces.join('')
}

/** Cuts the text where the value stands as a whole word. */
function nameValue(text: string, value: string, hole: string): string[] {
  const pieces: string[] = []
  let start = 0
  for (let at = text.indexOf(value); at !== -1; at = text.indexOf(value, Math.max(at + 1, start))) {
    if (WORD.test(text.charAt(at - 1) + text.charAt(at + value.length))) continue
    pieces.push(text.slice(start, at), hole)
    start = at + value.length
  }
  return [...pieces, text.slice(start)]
}

function isSyntax(line: string, {fence}: Spelling): boolean {
  const endsBlock = fence !== undefined && line.trimStart().startsWith(fence)
  return endsBlock || isCommand(line) || isFailure(line) || line.startsWith('\\') || readPattern(line) === ANY_LINES
}
