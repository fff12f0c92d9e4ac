// Large text and JSON in small pieces, so that neither is held a second time while it is written.
import {stringifyJson} from './exact.js'
import {isContainer} from './values.js'

/** Small enough for V8's young generation, where garbage costs nothing. */
export const PIECE_LENGTH = 32 * 1024

const INDENT = '  '
// Roughly what a value takes beside its own text: an indent, quotes and a comma.
const VALUE_LENGTH = 16

/** Never cuts a surrogate pair. */
export function* textPieces(text: string, length = PIECE_LENGTH): Generator<string> {
  for (let start = 0, end; start < text.length; start = end) {
    end = start + length
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++
    yield text.slice(start, end)
  }
}

/** Joined, they are `stringifyJson(value, 2)`. */
export function* jsonPieces(value: unknown, length = PIECE_LENGTH, margin = ''): Generator<string> {
  if (fits(value, length)) {
    yield indented(value, margin)
  } else if (typeof value === 'string') {
    yield '"'
    for (const piece of textPieces(value, length)) yield JSON.stringify(piece).slice(1, -1)
    yield '"'
  } else if (Array.isArray(value)) {
    yield* arrayPieces(value, length, margin)
  } else {
    yield* objectPieces(value as object, length, margin)
  }
}

/** Runs of small items go to the native stringify together, which is several times faster than one by one. */
function* arrayPieces(items: unknown[], length: number, margin: string): Generator<string> {
  for (let start = 0, end; start < items.length; start = end) {
    yield start === 0 ? '[' : ','
    let room = length
    for (end = start; end < items.length && (room = roomAfter(items[end], room)) >= 0;) end++
    if (end > start) {
      yield indented(items.slice(start, end), margin).slice(1, -`\n${margin}]`.length)
    } else {
      yield `\n${margin}${INDENT}`
      yield* jsonPieces(items[end++] ?? null, length, margin + INDENT)
    }
  }
  yield `\n${margin}]`
}

function* objectPieces(object: object, length: number, margin: string): Generator<string> {
  let separator = '{'
  for (const key of Object.keys(object)) {
    const member = (object as Record<string, unknown>)[key]
    if (member === undefined) continue
    yield `${separator}\n${margin}${INDENT}${JSON.stringify(key)}: `
    yield* jsonPieces(member, length, margin + INDENT)
    separator = ','
  }
  yield separator === '{' ? '{}' : `\n${margin}}`
}

function indented(value: unknown, margin: string): string {
  const text = stringifyJson(value, INDENT.length)
  return margin ? text.replaceAll('\n', `\n${margin}`) : text
}

function fits(value: unknown, length: number): boolean {
  return roomAfter(value, length + VALUE_LENGTH) >= 0
}

/** What is left of `room` once the value is written, by estimate. It stops counting below zero. */
function roomAfter(value: unknown, room: number): number {
  let left = room - VALUE_LENGTH - (typeof value === 'string' ? value.length : 0)
  if (!isContainer(value)) return left
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (left < 0) break
    left = roomAfter(member, left)
  }
  return left
}
