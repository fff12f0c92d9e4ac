// Finds keys that the schema does not declare, and the declared names that they may be slips for.
import {distance} from 'fastest-levenshtein'

import {isObject} from '../json/values.js'
import type {Shape} from '../schema/shape.js'
import {foldName} from '../terminal/suggest.js'

export interface Undeclared {
  /** The declared key, not given itself, that this one nearly is. */
  meant?: string
  path: string
}

const SHORTEST_EDITED_NAME = 4

export function findUndeclared(shape: Shape, value: unknown, prefix = ''): Undeclared[] {
  if (Array.isArray(value))
    return value.flatMap((item, index) => findUndeclared(shape.item(index), item, `${prefix}${index}.`))
  if (!isObject(value)) return []
  return Object.entries(value).flatMap(([key, member]) => {
    const inside = findUndeclared(shape.property(key), member, `${prefix}${key}.`)
    if (shape.propertyNames.length === 0 || shape.declares(key) || shape.required.includes(key)) return inside
    const meant = shape.propertyNames.find((name) => !Object.hasOwn(value, name) && isNearMiss(key, name))
    return [{meant: meant && prefix + meant, path: prefix + key}, ...inside]
  })
}

function isNearMiss(given: string, declared: string): boolean {
  const [a, b] = [foldName(given), foldName(declared)]
  return a === b || (declared.length >= SHORTEST_EDITED_NAME && (distance(a, b) === 1 || hasSwappedPair(a, b)))
}

function hasSwappedPair(a: string, b: string): boolean {
  const at = [...a].findIndex((letter, index) => letter !== b[index])
  return at !== -1 && b === a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2)
}
