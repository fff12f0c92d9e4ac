// Numbers that a double would round, and the stringify that writes their digits.
import {isSafeNumber} from 'lossless-json'

// Node 20 has no JSON.rawJSON, so such a number is written as a marked string and unquoted afterwards.
const MARK = `exact-${Math.random().toString(36).slice(2)}:`
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g')
let marking: {found: boolean} | undefined

export class ExactNumber {
  constructor(readonly digits: string) {}

  toJSON(): string {
    if (!marking) return this.digits
    marking.found = true
    return MARK + this.digits
  }

  toString(): string {
    return this.digits
  }
}

/** The value of a JSON number literal, with no digit lost. */
export function numberFrom(literal: string): ExactNumber | number {
  const value = Number(literal)
  if (String(value) === literal) return value
  const isSafe = /^-?\d+$/.test(literal) ? Number.isSafeInteger(value) : isSafeNumber(literal)
  return isSafe ? value : new ExactNumber(literal)
}

/** The nearest double for an exact number, and any other value as it is. */
export function roundedValue(value: unknown): unknown {
  return value instanceof ExactNumber ? Number(value.digits) : value
}

export function stringifyJson(value: unknown, indent?: number): string {
  const run = (marking = {found: false})
  try {
    const text = JSON.stringify(value, undefined, indent)
    return run.found ? text.replace(MARKED, '$1') : text
  } finally {
    marking = undefined
  }
}
