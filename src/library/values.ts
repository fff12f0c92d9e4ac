// A program's values as the JSON that will be sent, so that the checks see what the server will.
import {usageError} from '../errors.js'
import {ExactNumber, numberFrom} from '../json/exact.js'
import {MAX_NESTING, tooDeep} from '../limits.js'

/** A copy. A bigint keeps its digits, and members that JSON leaves out, such as undefined, are left out. */
export function asJson(given: unknown, depth = 0): unknown {
  if (given instanceof ExactNumber) return given
  if (typeof given === 'bigint') return numberFrom(String(given))
  const {toJSON} = (given ?? {}) as {toJSON?: unknown}
  const value: unknown = typeof toJSON === 'function' ? toJSON.call(given) : given
  // JSON would turn it into null, which is another value.
  if (typeof value === 'number' && !Number.isFinite(value))
    throw usageError(`JSON has no number ${value}.`, 'Pass a finite one.')
  if (typeof value === 'function' || typeof value === 'symbol') return undefined
  if (typeof value !== 'object' || value === null) return value
  // JSON would turn these into {}.
  if (value instanceof Map || value instanceof Set || value instanceof Promise)
    throw usageError(`JSON has no ${value.constructor.name}.`, 'Pass a plain object, an array or a value.')
  if (depth >= MAX_NESTING) throw tooDeep()
  if (Array.isArray(value)) return Array.from(value, (item) => asJson(item, depth + 1) ?? null)
  const members = Object.entries(value).map(([key, member]) => [key, asJson(member, depth + 1)] as const)
  return Object.fromEntries(members.filter(([, member]) => member !== undefined))
}
