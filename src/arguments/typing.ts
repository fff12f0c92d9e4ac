// Gives typed text the type that the schema asks for. Text that does not fit stays as it is.
import {type ExactNumber, numberFrom} from '../json/exact.js'
import {tryUserJson} from '../json/parse.js'
import {isContainer, jsonTypeOf} from '../json/values.js'
import type {Shape} from '../schema/shape.js'

const NUMERIC = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$/
const PLAIN_DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/
const TRUE_WORDS = new Set(['1', 'on', 'true', 'y', 'yes'])
const FALSE_WORDS = new Set(['0', 'false', 'n', 'no', 'off'])

export interface TextOrigin {
  /** The line end that closes a file is part of a string, but not of a number or a boolean. */
  isFromFile?: boolean
  /** Whether the value lies inside an argument, and is not one itself. */
  isNested?: boolean
}

export function typeText(text: string, shape: Shape, {isFromFile, isNested}: TextOrigin = {}): unknown {
  if (!shape.types?.size) {
    if (isNested) return sameNumber(text) ?? sameBoolean(text) ?? text
    return PLAIN_DECIMAL.test(text) ? numberFrom(text) : text
  }
  if (shape.choices.includes(text)) return text
  const bare = isFromFile ? text.trimEnd() : text
  const typed = shape.hasFreeString ? besideString(text, shape) : withoutString(bare, shape)
  return typed === undefined ? text : typed
}

export function asBoolean(text: string): boolean | undefined {
  const word = text.toLowerCase()
  return TRUE_WORDS.has(word) || (FALSE_WORDS.has(word) ? false : undefined)
}

/** A string would do, so another type is taken only if nothing is lost by it. */
function besideString(text: string, shape: Shape): unknown {
  if (shape.types!.size === 1) return undefined
  const mayBeNumber = shape.allows('number') || (shape.allows('integer') && /^-?\d+$/.test(text))
  const number = mayBeNumber ? sameNumber(text) : undefined
  const boolean = shape.allows('boolean') ? sameBoolean(text) : undefined
  return number ?? boolean ?? asContainer(text, shape)
}

/** The number, if it prints back as the text. Not `1.10`, `007` or a commit such as `12e4567`. */
function sameNumber(text: string): ExactNumber | number | undefined {
  const number = PLAIN_DECIMAL.test(text) ? numberFrom(text) : undefined
  return String(number) === text ? number : undefined
}

function sameBoolean(text: string): boolean | undefined {
  return text === 'true' || (text === 'false' ? false : undefined)
}

function withoutString(text: string, shape: Shape): unknown {
  if (text === 'null' && shape.allows('null')) return null
  if (shape.choices.includes(text)) return text
  const number = shape.allows('number') || shape.allows('integer') ? asNumber(text) : undefined
  const boolean = shape.allows('boolean') ? asBoolean(text) : undefined
  return number ?? boolean ?? asContainer(text, shape)
}

/** Takes `+1`, `08`, `.5` and `5.` too, which JSON does not. */
function asNumber(text: string): ExactNumber | number | undefined {
  const [match, sign, whole = '', fraction, exponent = ''] = NUMERIC.exec(text) ?? []
  if (match === undefined) return undefined
  const digits = (whole.replace(/^0+/, '') || '0') + (fraction ? `.${fraction}` : '')
  return numberFrom((sign === '-' ? '-' : '') + digits + exponent)
}

function asContainer(text: string, shape: Shape): unknown {
  if (!shape.allows('array') && !shape.allows('object')) return undefined
  const value = tryUserJson(text)
  return isContainer(value) && shape.allows(jsonTypeOf(value)) ? value : undefined
}
