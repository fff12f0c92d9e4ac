// JSON.parse with a nesting limit and exact numbers. Only text that holds such a number is read twice.
import {visit} from 'jsonc-parser'

import {MAX_NESTING, tooDeep} from '../limits.js'
import {ExactNumber, numberFrom} from './exact.js'
import {isContainer, setOwn} from './values.js'

const MAY_ROUND = /[\d.]{16}|\d[eE][+-]?\d{3}/

/** For a server's messages: integers beyond 2^53 keep their digits. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text)
  return holdsUnsafeNumber(value, 0) ? restoreDigits(value, text) : value
}

/** For what the user gives: long decimals keep their digits too. */
export function parseUserJson(text: string): unknown {
  const value: unknown = JSON.parse(text)
  return holdsUnsafeNumber(value, 0) || MAY_ROUND.test(text) ? restoreDigits(value, text) : value
}

/** The value, or undefined when the text is not JSON. */
export function tryUserJson(text: string): unknown {
  try {
    return parseUserJson(text)
  } catch (error) {
    if (error instanceof SyntaxError) return undefined
    throw error
  }
}

function holdsUnsafeNumber(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER
  if (typeof value !== 'object' || value === null) return false
  if (depth >= MAX_NESTING) throw tooDeep()
  let found = false
  for (const member of Array.isArray(value) ? value : Object.values(value))
    found = holdsUnsafeNumber(member, depth + 1) || found
  return found
}

function restoreDigits(parsed: unknown, text: string): unknown {
  const holder = [parsed]
  visit(text, {
    onLiteralValue(rounded: unknown, offset, length, _line, _column, pathOf) {
      if (typeof rounded !== 'number') return
      const exact = numberFrom(text.slice(offset, offset + length))
      if (!(exact instanceof ExactNumber)) return
      const path = [0, ...pathOf()]
      const key = path.pop()!
      const parent = path.reduce<unknown>((node, step) => (isContainer(node) ? node[step] : undefined), holder)
      // Of a repeated key only the last was kept, so the place may hold something else.
      if (isContainer(parent) && Number(parent[key]) === rounded) setOwn(parent, key, exact)
    },
  })
  return holder[0]
}
