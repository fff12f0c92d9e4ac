// Finds keys that the schema does not declare, and the declared names that they may be typos for.
import {distance} from 'fastest-levenshtein'

import {foldName} from '../text/suggest.js'
import type {PlacedObject} from './objects.js'
import type {Shape} from './shape.js'

export interface Undeclared {
  /** The declared key, not given itself, that this one nearly is. */
  meant?: string
  path: string
}

const SHORTEST_EDITED_NAME = 4
const LONGEST_EDITED_NAME = 100
const indexes = new WeakMap<Shape, Map<string, string[]>>()

export function findUndeclared(objects: PlacedObject[]): Undeclared[] {
  const found: Undeclared[] = []
  for (const {object, prefix, shape} of objects) {
    // Where no property is declared, any key is as good as another.
    if (shape.propertyNames.length === 0) continue
    for (const key of Object.keys(object)) {
      if (shape.declares(key) || shape.requires(key)) continue
      const meant = similarNames(shape, key).find((name) => !Object.hasOwn(object, name) && isNearMiss(key, name))
      found.push({meant: meant && prefix + meant, path: prefix + key})
    }
  }
  return found
}

/** Two names that are one edit apart share a shortened form, so a key need not be compared with every name. */
function similarNames(shape: Shape, key: string): string[] {
  let index = indexes.get(shape)
  if (!index) {
    indexes.set(shape, (index = new Map<string, string[]>()))
    for (const name of shape.propertyNames)
      for (const form of shortenedForms(name)) index.set(form, [...(index.get(form) ?? []), name])
  }
  return shortenedForms(key).flatMap((form) => index.get(form) ?? [])
}

/** The folded name, and the same with each letter left out in turn. */
function shortenedForms(name: string): string[] {
  const folded = foldName(name)
  const length = folded.length > LONGEST_EDITED_NAME ? 0 : folded.length
  return [folded, ...Array.from({length}, (_, at) => folded.slice(0, at) + folded.slice(at + 1))]
}

function isNearMiss(given: string, declared: string): boolean {
  const [a, b] = [foldName(given), foldName(declared)]
  return a === b || (declared.length >= SHORTEST_EDITED_NAME && (distance(a, b) === 1 || hasSwappedPair(a, b)))
}

function hasSwappedPair(a: string, b: string): boolean {
  const at = [...a].findIndex((letter, index) => letter !== b[index])
  return at !== -1 && b === a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2)
}
