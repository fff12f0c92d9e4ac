// Keys that are nearly a keyword. An unknown key is legal, so only a very near miss counts.
import {distance} from 'fastest-levenshtein'

import {foldName} from '../text/suggest.js'

const SHORTEST_WITH_TYPO = 4
const SHORTEST_WITH_TWO_TYPOS = 9

export class Vocabulary {
  readonly #known: Set<string>
  readonly #meant = new Map<string, string | undefined>()

  /** Both are lists of words between spaces. The `tolerated` ones are never reported, and never suggested. */
  constructor(
    private readonly keywords: string,
    tolerated = '',
  ) {
    this.#known = new Set(`${keywords} ${tolerated}`.split(/\s+/))
  }

  /** Each misspelt key with the keyword that was meant. */
  typosIn(object: object): Array<[written: string, meant: string]> {
    return Object.keys(object).flatMap((key): Array<[string, string]> => {
      if (this.#known.has(key) || /^x[-_A-Z]/.test(key)) return []
      if (!this.#meant.has(key)) this.#meant.set(key, this.#nearest(fold(key)))
      const meant = this.#meant.get(key)
      return meant === undefined ? [] : [[key, meant]]
    })
  }

  #nearest(written: string): string | undefined {
    const keywords = this.keywords.split(/\s+/)
    // `readOnly` for `readOnlyHint`.
    const same = keywords.find((keyword) => [written, `${written}hint`].includes(fold(keyword)))
    const near = (most: number): string | undefined => keywords.find((keyword) => isTypo(written, fold(keyword), most))
    return same ?? near(1) ?? near(2)
  }
}

export function misspelling(written: string, meant: string): string {
  return `"${written}" should be "${meant}".`
}

function fold(key: string): string {
  return foldName(key).replace(/^\$|\s/g, '')
}

function isTypo(written: string, keyword: string, most: number): boolean {
  if (keyword.length < SHORTEST_WITH_TYPO || Math.abs(written.length - keyword.length) > most) return false
  const edits = distance(written, keyword)
  const letters = (word: string): string => [...word].sort().join('')
  // Two letters that changed places count as two edits.
  return (
    edits === 1 ||
    (edits <= most && (keyword.length >= SHORTEST_WITH_TWO_TYPOS || letters(written) === letters(keyword)))
  )
}
