// The changes to an expectation, as a diff of bounded size.
import {unicodeEscape} from '../json/narrow.js'
import {counted} from '../text/count.js'
import {truncate} from '../text/escape.js'
import {type Change, isKept} from './revise.js'

const CONTEXT_LINES = 3
const MOST_CHANGES = 100
const MOST_LENGTH = 500
// Unusual spaces, marks of no width or direction, and accents that are not joined to their letter.
const UNSEEN = /[\u0300-\u036f\xa0\xad\u2000-\u200b\u200e\u200f\u2028-\u202f\u2060-\u2069\ufeff]/g

/** `-` is expected and `+` is real. `mask` comes before any cut, which could halve a secret. */
export function diffLines(changes: Change[], mask: (text: string) => string): string[] {
  const differing = changes.flatMap((change, index) => (isKept(change) ? [] : index))
  const shown = new Set(differing.slice(0, MOST_CHANGES))
  const lines: string[] = []
  const added: string[] = []
  let previous: number | undefined
  for (const index of withContext(shown, changes)) {
    const change = changes[index]!
    const [before, after] = [change.before?.text, change.after].map((text) => text && mask(text))
    const skipped = sharedLength(before, after)
    if (!shown.has(index)) lines.push(...added.splice(0))
    if (previous !== undefined && index > previous + 1) lines.push('  ⋮')
    previous = index
    if (!shown.has(index)) lines.push(`  ${excerpt(before!, 0)}`)
    else {
      if (before !== undefined) lines.push(`- ${excerpt(before, skipped)}`)
      if (after !== undefined) added.push(`+ ${excerpt(after, skipped)}`)
    }
  }
  const more = differing.length - shown.size
  return [...lines, ...added, ...(more > 0 ? [`  and ${counted(more, 'more line')}`] : [])]
}

function withContext(shown: Set<number>, changes: Change[]): number[] {
  const offsets = Array.from({length: 2 * CONTEXT_LINES + 1}, (_, index) => index - CONTEXT_LINES)
  const near = new Set([...shown].flatMap((index) => offsets.map((offset) => index + offset)))
  return [...near].filter((index) => shown.has(index) || (changes[index] && isKept(changes[index])))
}

function sharedLength(first = '', second = ''): number {
  let length = 0
  while (length < first.length && first[length] === second[length]) length++
  return length
}

/** A long line is shown from just before where it differs. What could not be seen is made visible. */
function excerpt(text: string, differsAt: number): string {
  const start = differsAt < MOST_LENGTH / 2 || text.length <= MOST_LENGTH ? 0 : differsAt - MOST_LENGTH / 5
  const shown = truncate(start > 0 ? `…${text.slice(start)}` : text, MOST_LENGTH).toWellFormed()
  return shown.trimEnd().padEnd(shown.length, '·').replace(UNSEEN, unicodeEscape)
}
