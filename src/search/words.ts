// Cuts text into the words that search compares.
import {splitHumps} from '../lists/humps.js'
import {ABBREVIATIONS} from './synonyms.js'

// By ranges, since a pattern with Unicode properties takes milliseconds to compile.
const FOREIGN_LETTERS = '\\xc0-\\u1fff\\u3040-\\ud7ff'
/** The pattern for one character of a word, in folded text. */
export const LETTER = `[a-z\\d${FOREIGN_LETTERS}]`
const WORD = new RegExp(`${LETTER}+`, 'g')
const NEEDS_FOLDING = new RegExp(`[${FOREIGN_LETTERS}\\ufb00-\\uffdc]`)
const ACCENTS = /[\u0300-\u036f]/g
// Thai, Japanese and Chinese are written without spaces.
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+/g

/** Words that a sentence needs, and that say nothing about a tool. */
const STOP_WORDS = new Set(
  `a about also am an and any are as at be been but by can could d did do does for from had has have he help her him
  his how i if im in into is it its just let like ll m may me might my need of on or our please re s shall she should
  so some t than that the their them then there these they this those to us ve want was we were what when where which
  who whom why will with would you your`.split(/\s+/),
)

/** In lower case and without accents. */
export function fold(text: string): string {
  if (!NEEDS_FOLDING.test(text)) return text.toLowerCase()
  return text.normalize('NFKD').replace(ACCENTS, '').normalize().replace(UNSPACED, inPairs).toLowerCase()
}

export function wordsIn(folded: string): string[] {
  return folded.match(WORD) ?? []
}

/** The words of a query that are worth looking for. `GitHub` is looked for both whole and in parts. */
export function queryWords(query: string): string[] {
  const typed = wordsIn(fold(`${splitHumps(query)} ${query}`))
  const words = [...new Set(typed.flatMap((word) => [word, ...wordsIn(ABBREVIATIONS.get(word) ?? '')]))]
  const telling = words.filter((word) => !STOP_WORDS.has(word))
  return telling.length > 0 ? telling : words
}

/** With no dictionary to find the words, each two neighbouring characters count as one. */
function inPairs(run: string): string {
  const pairs = Array.from({length: Math.max(1, run.length - 1)}, (_, index) => run.slice(index, index + 2))
  return ` ${pairs.join(' ')} `
}
