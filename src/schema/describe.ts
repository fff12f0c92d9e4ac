// A schema in a few words, for prompts, lists and completion.
import {stringifyJson} from '../json/exact.js'
import {asNumber, asString} from '../json/values.js'
import {oneLine} from '../text/escape.js'
import type {Shape} from './shape.js'

const DEEPEST_ITEM_TYPE = 3
const DEEPEST_LIMITS = 4
// The branches of a recursive union lead to the same shapes again and again.
const knownLimits = new WeakMap<Shape, string[][]>()

// In draft 4, `exclusiveMinimum: true` changes the meaning of `minimum`.
const LIMITS: Array<[keyword: string, phrase: (value: string, shape: Shape) => string]> = [
  ['minimum', (value, shape) => `${shape.keyword('exclusiveMinimum') === true ? '>' : '>='} ${value}`],
  ['exclusiveMinimum', (value) => (value === 'true' ? '' : `> ${value}`)],
  ['maximum', (value, shape) => `${shape.keyword('exclusiveMaximum') === true ? '<' : '<='} ${value}`],
  ['exclusiveMaximum', (value) => (value === 'true' ? '' : `< ${value}`)],
  ['multipleOf', (value) => `multiple of ${value}`],
  ['minLength', (value) => `length >= ${value}`],
  ['maxLength', (value) => `length <= ${value}`],
  ['minItems', (value) => `items >= ${value}`],
  ['maxItems', (value) => `items <= ${value}`],
  ['uniqueItems', () => 'unique items'],
  ['minProperties', (value) => `keys >= ${value}`],
  ['maxProperties', (value) => `keys <= ${value}`],
  ['format', (value) => `format: ${value}`],
  ['pattern', (value) => `pattern: ${value}`],
]

/** `integer`, `string[]`, `number|null`. */
export function typeLabel(shape: Shape, depth = 0): string {
  const label = (type: string): string => {
    const item = type === 'array' && depth < DEEPEST_ITEM_TYPE ? typeLabel(shape.item(0), depth + 1) : 'any'
    return item === 'any' ? type : item.includes('|') ? `(${item})[]` : `${item}[]`
  }
  return [...(shape.types ?? [])].map(label).join('|') || 'any'
}

/** A value as the user would type it after `key=`. */
export function asTyped(value: unknown): string {
  return typeof value === 'string' ? value : stringifyJson(value)
}

/** The choices and the default, where there are any. */
export function valueNotes(shape: Shape): string[] {
  const choices = shape.choices.length > 0 || !shape.types?.has('array') ? shape.choices : shape.item(0).choices
  const fallback = shape.keyword('default')
  return [
    choices.length > 0 ? `one of: ${choices.map(asTyped).join(', ')}` : '',
    fallback === undefined ? '' : `default: ${fallback === '' ? '""' : asTyped(fallback)}`,
  ]
    .filter(Boolean)
    .map(oneLine)
}

/** The bounds, formats and patterns, also those of a list's items and of each branch of a union. */
export function limitNotes(shape: Shape, depth = 0): string[] {
  const byDepth = knownLimits.get(shape) ?? []
  knownLimits.set(shape, byDepth)
  return (byDepth[depth] ??= findLimits(shape, depth))
}

function findLimits(shape: Shape, depth: number): string[] {
  const own = LIMITS.flatMap(([keyword, phrase]) =>
    shape.keywords(keyword).flatMap((value) => (isNoLimit(value) ? [] : oneLine(phrase(asTyped(value), shape)))),
  )
  if (depth === DEEPEST_LIMITS) return own
  const ofBranches = shape.alternatives.flatMap((group) => {
    const branches = group.filter(({isNull}) => !isNull)
    if (branches.length === 1) return limitNotes(branches[0]!, depth + 1)
    return branches.flatMap((branch) => labelled(`as ${typeLabel(branch)}`, limitNotes(branch, depth + 1)))
  })
  const ofItems = shape.keywords('items').length > 0 ? labelled('each', limitNotes(shape.item(0), depth + 1)) : []
  return [...new Set([...own, ...ofBranches, ...ofItems])].filter(Boolean)
}

function labelled(label: string, notes: string[]): string[] {
  return notes.length > 0 ? [`${label}: ${notes.join(', ')}`] : []
}

/** Generators write the range of a safe integer where the author set no bound. */
function isNoLimit(value: unknown): boolean {
  return value === false || Math.abs(asNumber(value) ?? 0) === Number.MAX_SAFE_INTEGER
}

/** A word that stands for a value that the user must supply: `TEXT`, `NUMBER`, `DATE_TIME`. */
export function placeholder(shape: Shape): string {
  if (shape.isChoice) return 'CHOICE'
  const type = mainType(shape)
  if (type !== 'string') return type === 'array' || type === 'object' ? 'JSON' : type.toUpperCase()
  const format = asString(shape.keyword('format')) ?? ''
  return /^[a-z][\w-]{0,30}$/i.test(format) ? format.toUpperCase().replaceAll('-', '_') : 'TEXT'
}

/** The first type that is not null, or else the one that the other keywords imply. */
export function mainType(shape: Shape): string {
  const declared = [...(shape.types ?? [])].find((type) => type !== 'null' || shape.isNull)
  return declared ?? (fieldNames(shape).length > 0 ? 'object' : shape.item(0).isBlank ? 'string' : 'array')
}

/** The declared and the required properties, in the schema's order. */
export function fieldNames(shape: Shape): string[] {
  return [...new Set([...shape.propertyNames, ...shape.required])]
}
