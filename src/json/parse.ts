// JSON.parse with a nesting limit and exact numbers. Only text that holds such a number is read twice.
import {MAX_NESTING, tooDeep} from '../limits.js'
import {ExactNumber, numberFrom, roundedValue} from './exact.js'
import {announceIfLarge} from './large-texts.js'
import {type Token, tokensOf} from './scan.js'
import {getOwn, isContainer, type JsonObject, setOwn} from './values.js'

/** `key` is its text, once that has been read. */
type Key = Token & {key?: string}

const MAY_ROUND = /[\d.]{16}|\d[eE][+-]?\d{3}/
// Also 1.0, 1.10, 1e3, 0.0000001 and -0, which JavaScript writes in another way.
const MAY_CHANGE = /[:,[]\s*(?:-?(?:[\d.]{16}|\d+\.\d*0\b|[\d.]+[eE]|0\.0{6})|-0\b)/
// The protocol compares these or counts with them, and some servers write every number as a float.
const PROTOCOL_NUMBERS =
  /^(?:\d+\.)+(?:id|error\.code|params\.(?:progress|progressToken|requestId|total)|result\.(?:pollInterval|pollIntervalMs|ttlMs))$/

/** For a server's messages: integers beyond 2^53 keep their digits. */
export function parseJson(text: string): unknown {
  const value = parse(text)
  return holdsUnsafeNumber(value, 0) ? restoreDigits(value, text) : value
}

/** For what the user gives: long decimals keep their digits too. */
export function parseUserJson(text: string): unknown {
  const value = parse(text)
  return holdsUnsafeNumber(value, 0) || MAY_ROUND.test(text) ? restoreDigits(value, text) : value
}

/** For a message that is passed on: each number stays as it was written, since 1 and 1.0 differ in many languages. */
export function parseVerbatim(text: string): unknown {
  const value = parse(text)
  return holdsUnsafeNumber(value, 0) || MAY_CHANGE.test(text) ? restoreDigits(value, text, true) : value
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

function parse(text: string): unknown {
  announceIfLarge(text)
  return JSON.parse(text)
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

/** Puts each number that was rounded back in its place or, with `isVerbatim`, each that would be written otherwise. */
function restoreDigits(parsed: unknown, text: string, isVerbatim = false): unknown {
  const holder = [parsed]
  // An index for each open array, and the latest key, still unread, for each open object.
  const path: Array<Key | number | undefined> = [0]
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
    if (!MAY_ROUND.test(literal) && (!isVerbatim || String(Number(literal)) === literal)) return
    const keys = path.map((step) => (typeof step === 'number' ? step : readKey(step!)))
    const isKept = isVerbatim && String(Number(literal)) !== literal && !PROTOCOL_NUMBERS.test(keys.join('.'))
    const last = keys.pop()!
    const parent = keys.reduce<unknown>((node, key) => (isContainer(node) ? getOwn(node, key) : undefined), holder)
    // Of a repeated key only the last was kept, so the place may hold something else.
    if (isContainer(parent) && roundedValue(getOwn(parent, last)) === Number(literal))
      setOwn(parent, last, isKept ? new ExactNumber(literal) : numberFrom(literal))
  }

  function readKey(token: Key): string {
    return (token.key ??= JSON.parse(text.slice(token.start, token.end)) as string)
  }
}
