// Finds where the words of a query occur, and how nearly. It scans the texts for words that start like those of the
// query: for one query that is many times faster than building an index.
import {distance} from 'fastest-levenshtein'
import {stemmer} from 'stemmer'

import {synonymsOf} from './synonyms.js'
import {LETTER} from './words.js'

/** A word of the texts that stands for a word of the query. */
export interface Match {
  /** 1 for a form of the same word, and less for a guess. */
  likeness: number
  /** The index of its text, once for each time that it occurs. */
  places: number[]
}

interface Term {
  root: string
  stem: string
  synonyms: string[]
  word: string
}

interface Found {
  places: number[]
  stem: string
  word: string
}

const LIKENESS = {abbreviation: 0.6, longer: 0.5, same: 1, shorter: 0.4, synonym: 0.4, typo: 0.6, within: 0.5}
// Fewer letters are the start of too many words.
const SHORTEST_PREFIX = 4
const SHORTEST_TYPO = 4
const LONGEST_WORD = 40
// In a long sentence an unknown word is seldom a typo, and the other words say enough.
const MOST_TERMS_TO_GUESS = 6

/** The matches of each word, where forms of one word count as one. `texts` are folded. */
export function findMatches(words: string[], texts: string[]): Match[][] {
  const byStem = new Map(words.map((word) => [stemmer(word), word]))
  const terms = [...byStem].map(([stem, word]): Term => ({root: rootOf(word), stem, synonyms: synonymsOf(stem), word}))
  const starts = terms.flatMap(({synonyms, word}) =>
    [word, ...synonyms].map((one) => `${rootOf(one).slice(0, 3)}${LETTER}*`),
  )
  const found = scan(texts, starts)
  const matches = terms.map((term) => {
    const synonymStems = term.synonyms.map(stemmer)
    return rate(found, (other) => likenessOf(term, synonymStems, other))
  })

  if (terms.length > MOST_TERMS_TO_GUESS) return matches
  // Only a word that no text has is taken for a typo or an abbreviation.
  const unknown = terms.filter((_, index) => !matches[index]!.some(({likeness}) => likeness === LIKENESS.same))
  const guessed = scan(texts, unknown.flatMap(guessPatterns))
  return terms.map((term, index) => {
    if (!unknown.includes(term)) return matches[index]!
    const isNew = ({word}: Found): boolean => !matches[index]!.some((match) => match.word === word)
    return [...matches[index]!, ...rate(guessed, (other) => (isNew(other) ? guessLikeness(term, other) : 0))]
  })
}

/** What all forms of a word start with. A stem may end in a letter that some of them lack: `tri` for `try`. */
function rootOf(word: string): string {
  const stem = stemmer(word)
  return stem.length > 2 ? stem.replace(/[eiy]$/, '') : stem
}

/** The words that one of the patterns matches whole. */
function scan(texts: string[], patterns: string[]): Found[] {
  if (patterns.length === 0) return []
  const pattern = new RegExp(`(?<!${LETTER})(?:${[...new Set(patterns)].join('|')})(?!${LETTER})`, 'g')
  const placesOf = new Map<string, number[]>()
  texts.forEach((text, place) => {
    for (const word of text.match(pattern) ?? []) {
      const places = placesOf.get(word)
      if (places) places.push(place)
      else placesOf.set(word, [place])
    }
  })
  return [...placesOf]
    .filter(([word]) => word.length <= LONGEST_WORD)
    .map(([word, places]) => ({places, stem: stemmer(word), word}))
}

function rate(found: Found[], likenessTo: (other: Found) => number): Array<Found & Match> {
  return found.flatMap((other) => {
    const likeness = likenessTo(other)
    return likeness > 0 ? {...other, likeness} : []
  })
}

function likenessOf({root, stem, word}: Term, synonymStems: string[], other: Found): number {
  if (other.stem === stem) return LIKENESS.same
  if (word.length >= SHORTEST_PREFIX && other.word.startsWith(root.length > SHORTEST_PREFIX ? root : word))
    return LIKENESS.longer
  if (synonymStems.includes(other.stem)) return LIKENESS.synonym
  return other.stem.length >= SHORTEST_PREFIX && word.startsWith(other.stem) ? LIKENESS.shorter : 0
}

/** Patterns for the words that `guessLikeness` may accept. */
function guessPatterns({root, word}: Term): string[] {
  if (word.length < 3 || word.length > LONGEST_WORD || /\d/.test(word)) return []
  if (word.length < SHORTEST_TYPO || isConsonants(word)) return [`${[...word].join(`${LETTER}{0,5}`)}${LETTER}*`]
  return [`${word[0]}${LETTER}{${word.length - 3},${word.length + 1}}`, `${LETTER}{2,12}${root}${LETTER}*`]
}

function guessLikeness({root, word}: Term, other: Found): number {
  if (word.length < 3 || /\d/.test(word)) return 0
  if (other.word.startsWith(word)) return LIKENESS.longer
  if (isConsonants(word)) return isAbbreviation(word, other.word) ? LIKENESS.abbreviation : 0
  if (word.length < SHORTEST_TYPO) return 0
  if (isTypo(word, other.word) || isTypo(word, other.word.replace(/s$/, ''))) return LIKENESS.typo
  return root.length >= SHORTEST_PREFIX && other.word.includes(root) ? LIKENESS.within : 0
}

/** A few letters with the vowels left out. */
function isConsonants(word: string): boolean {
  return /^[a-z][^aeiouy]{1,4}$/.test(word)
}

/** `msg` for `message`: the same first letter, and the others in their order. */
function isAbbreviation(short: string, long: string): boolean {
  let at = 0
  return short[0] === long[0] && [...short].every((letter) => (at = long.indexOf(letter, at) + 1) > 0)
}

/** One edit after the first letter, or two in a long word. Two swapped letters count as one edit. */
function isTypo(typed: string, meant: string): boolean {
  if (typed[0] !== meant[0]) return false
  const edits = distance(typed, meant)
  const isSwap = edits === 2 && [...typed].sort().join('') === [...meant].sort().join('')
  return isSwap || edits <= (typed.length > 8 ? 2 : 1)
}
