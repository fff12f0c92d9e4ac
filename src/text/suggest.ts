// "Did you mean": the known names nearest to a wrong one.
import {distance} from 'fastest-levenshtein'

import {oneLine} from './escape.js'

const MOST_SUGGESTIONS = 5

/** Without the differences of case, `_` and `-`. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, '')
}

/** The nearest first. */
export function nearNames(wrong: string, known: string[]): string[] {
  const folded = foldName(wrong)
  const tolerance = Math.max(2, Math.floor(folded.length / 3))
  const score = (name: string): number =>
    Math.min(distance(folded, name), folded.length > 2 && name.includes(folded) ? tolerance : Infinity)
  return known
    .map((name) => ({name, score: score(foldName(name))}))
    .filter(({score}) => score <= tolerance)
    .sort((a, b) => a.score - b.score)
    .slice(0, MOST_SUGGESTIONS)
    .map(({name}) => name)
}

/** A hint that offers the near names, if there are any, and then the next step. */
export function didYouMean(wrong: string, known: string[], nextStep: string): string {
  const near = nearNames(wrong, known).map(oneLine)
  return near.length > 0 ? `Did you mean ${near.join(', ')}? ${nextStep}` : nextStep
}
