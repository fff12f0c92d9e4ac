// JSON.parse with a nesting limit and exact numbers. Only text that holds such a number is read twice.
import {MAX_NESTING, tooDeep} from '../limits.js'
import {numberFrom, roundedValue} from './exact.js'
import {type Token, tokensOf} from './scan.js'
import {getOwn, isContainer, type JsonObject, setOwn} from './values.js'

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
  if (Array.isArray(value)) for (const item of value) found = holdsUnsafeNumber(item, depth + 1) || found
  // Most members are strings, and a process this short-lived pays for each call and each array.
  else
    for (const key in value) {
      const member = (value as JsonObject)[key]
      if (typeof member !== 'string') found = holdsUnsafeNumber(member, depth + 1) || found
    }
  return found
}

/** Puts each number that was rounded back in its place. */
function restoreDigits(parsed: unknown, text: string): unknown {
  const holder = [parsed]
  // An index for each open array, and the latest key, still unread, for each open object.
  const path: Array<number | Token | undefined> = [0]
  for (const token of tokensOf(text)) {
    const mark = text[token.start]
    const step = path.at(-1)
    if (mark === '[') path.push(0)
    else if (mark === '{') path.push(undefined)
    else if (mark === ']' || mark === '}') path.pop()
    else if (mark === ',') path[path.length - 1] = typeof step === 'number' ? step + 1 : undefined
    else if (mark === '"') path[path.length - 1] = step ?? token
    else restoreNumber(text.slice(token.start, token.end))
  }
  return holder[0]

  function restoreNumber(literal: string): void {
    if (!MAY_ROUND.test(literal)) return
    const keys = path.map((step) => (typeof step === 'number' ? step : readKey(step!)))
    const last = keys.pop()!
    const parent = keys.reduce<unknown>((node, key) => (isContainer(node) ? getOwn(node, key) : undefined), holder)
    // Of a repeated key only the last was kept, so the place may hold something else.
    if (isContainer(parent) && roundedValue(getOwn(parent, last)) === Number(literal))
      setOwn(parent, last, numberFrom(literal))
  }

  function readKey({end, start}: Token): string {
    return JSON.parse(text.slice(start, end)) as string
  }
}
