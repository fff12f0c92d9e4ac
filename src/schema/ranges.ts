// The lower and upper bounds that schemas put on a number, a length or a count.
import {ExactNumber} from '../json/exact.js'
import {jsonTypeOf, type JsonObject} from '../json/values.js'

export interface Bound {
  /** Such as `maximum 10`. */
  text: string
  isExclusive: boolean
  value: bigint | number
}

export interface Range {
  /** The type of value that it applies to. */
  type: string
  lower?: Bound
  upper?: Bound
}

export type End = 'lower' | 'upper'

const KINDS = [
  {type: 'number', lower: 'minimum', upper: 'maximum'},
  {type: 'string', lower: 'minLength', upper: 'maxLength'},
  {type: 'array', lower: 'minItems', upper: 'maxItems'},
  {type: 'array', lower: 'minContains', upper: 'maxContains'},
  {type: 'object', lower: 'minProperties', upper: 'maxProperties'},
]
const EXCLUSIVE = {lower: 'exclusiveMinimum', upper: 'exclusiveMaximum'}

export const RANGE_KEYWORDS = [...KINDS, EXCLUSIVE].flatMap(({lower, upper}) => [lower, upper])

/** The tightest bounds of each kind, always in the same order. For integers they are made whole and inclusive. */
export function rangesOf(schemas: JsonObject[], isInteger: boolean): Range[] {
  return KINDS.map((kind) => {
    const tightest = (end: End): Bound | undefined => {
      let found: Bound | undefined
      for (const schema of schemas)
        for (const written of boundsIn(schema, kind[end], kind.type === 'number' ? EXCLUSIVE[end] : undefined)) {
          const bound = isInteger && kind.type === 'number' ? whole(written, end) : written
          if (isTighter(bound, found, end)) found = bound
        }
      return found
    }
    const lower = tightest('lower')
    // No length or count is below zero, so that minimum bounds nothing.
    return {
      type: kind.type,
      lower: kind.type !== 'number' && lower?.value === 0 ? undefined : lower,
      upper: tightest('upper'),
    }
  })
}

export function isTighter(bound: Bound | undefined, other: Bound | undefined, end: End): boolean {
  if (!bound || !other) return bound !== undefined
  if (bound.value < other.value) return end === 'upper'
  if (bound.value > other.value) return end === 'lower'
  return bound.isExclusive && !other.isExclusive
}

export function isEmpty({lower, upper}: Range): boolean {
  if (!lower || !upper) return false
  return lower.isExclusive || upper.isExclusive ? lower.value >= upper.value : lower.value > upper.value
}

function boundsIn(schema: JsonObject, keyword: string, exclusiveKeyword?: string): Bound[] {
  const exclusive = exclusiveKeyword && schema[exclusiveKeyword]
  // In draft 4 the exclusive keyword is a flag on the plain one.
  const candidates = [[schema[keyword], exclusive === true] as const, [exclusive, true] as const]
  return candidates
    .filter(([value]) => jsonTypeOf(value) === 'number')
    .map(([value, isExclusive]) => ({
      text: `${isExclusive ? exclusiveKeyword : keyword} ${String(value)}`,
      isExclusive,
      value: value instanceof ExactNumber && /^-?\d+$/.test(value.digits) ? BigInt(value.digits) : Number(value),
    }))
}

function whole(bound: Bound, end: End): Bound {
  const {isExclusive, text, value} = bound
  if (typeof value === 'number' && !Number.isFinite(value)) return bound
  const inward = BigInt(typeof value === 'bigint' ? value : end === 'lower' ? Math.ceil(value) : Math.floor(value))
  const step = isExclusive && (typeof value === 'bigint' || Number.isInteger(value)) ? (end === 'lower' ? 1n : -1n) : 0n
  return {text, isExclusive: false, value: inward + step}
}
