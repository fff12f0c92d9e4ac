// A program's values as the JSON that will be sent, so that the checks see what the server will.
import {usageError} from '../errors.js'
import {ExactNumber, numberFrom} from '../json/exact.js'
import {MAX_NESTING, tooDeep} from '../limits.js'

/** A copy. A bigint keeps its digits, and members that are undefined are left out. */
export function asJson(given: unknown, depth = 0): unknown {
  if (given instanceof ExactNumber) return given
  if (typeof given === 'bigint') return numberFrom(String(given))
  const {toJSON} = (given ?? {}) as {toJSON?: unknown}
  const value: unknown = typeof toJSON === 'function' ? toJSON.call(given) : given
  // JSON would turn it into null, which is another value.
  if (typeof value === 'number' && !Number.isFinite(value))
    throw usageError(`JSON has no number ${value}.`, 'Pass a finite one.')
  if (typeof value !== 'object' || value === null) return value
  if (depth >= MAX_NESTING) throw tooDeep()
  if (Array.isArray(value)) return Array.from(value, (item) => asJson(item, depth + 1) ?? null)
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  return Object.fromEntries(members.map(([key, member]) => [key, asJson(member, depth + 1)]))
}
