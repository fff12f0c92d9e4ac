// Finds keys that the schema does not declare, and the declared names that they may be typos for.
import {distance} from 'fastest-levenshtein'

import {objectsIn} from './objects.js'
import type {Shape} from './shape.js'
import {foldName} from '../text/suggest.js'

export interface Undeclared {
  /** The declared key, not given itself, that this one nearly is. */
  meant?: string
  path: string
}

const SHORTEST_EDITED_NAME = 4

export function findUndeclared(rootShape: Shape, root: unknown): Undeclared[] {
  const found: Undeclared[] = []
  for (const {object, prefix, shape} of objectsIn(rootShape, root)) {
    // Where no property is declared, any key is as good as another.
    if (shape.propertyNames.length === 0) continue
    for (const key of Object.keys(object)) {
      if (shape.declares(key) || shape.required.includes(key)) continue
      const meant = shape.propertyNames.find((name) => !Object.hasOwn(object, name) && isNearMiss(key, name))
      found.push({meant: meant && prefix + meant, path: prefix + key})
    }
  }
  return found
}

function isNearMiss(given: string, declared: string): boolean {
  const [a, b] = [foldName(given), foldName(declared)]
  return a === b || (declared.length >= SHORTEST_EDITED_NAME && (distance(a, b) === 1 || hasSwappedPair(a, b)))
}

function hasSwappedPair(a: string, b: string): boolean {
  const at = [...a].findIndex((letter, index) => letter !== b[index])
  return at !== -1 && b === a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2)
}
