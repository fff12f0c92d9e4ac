// Compares the keywords that limit a value by themselves, with no schema inside them.
import {asObject, type JsonObject, stringsIn} from '../json/values.js'
import {covers, valuesAt} from '../schema/constraints.js'
import {isTighter, rangesOf} from '../schema/ranges.js'
import type {Shift} from './changes.js'
import type {Branch} from './unions.js'

type Shifted = [shift: Shift | undefined, message: string]

/** A shift of undefined is a change whose effect is not known. */
export function* compareBounds(before: Branch, after: Branch): Generator<Shifted> {
  const applies = (type: string): boolean =>
    [before, after].every((branch) => covers(branch.type, type) || covers(type, branch.type))
  const isInteger = before.type === 'integer' || after.type === 'integer'
  const newRanges = rangesOf(after.parts, isInteger)
  for (const [index, range] of rangesOf(before.parts, isInteger).entries())
    for (const end of applies(range.type) ? (['lower', 'upper'] as const) : []) {
      const [old, now] = [range[end], newRanges[index]![end]]
      if (isTighter(now, old, end)) yield ['narrowed', describe(old?.text, now?.text)]
      else if (isTighter(old, now, end)) yield ['widened', describe(old?.text, now?.text)]
    }

  const rules = (read: (parts: JsonObject[]) => string[]): Shifted[] =>
    compareRules(read(before.parts), read(after.parts))
  const written = (keyword: string): Shifted[] =>
    rules((parts) =>
      valuesAt(parts, keyword).flatMap((value) => (value === false ? [] : `${keyword} ${String(value)}`)),
    )
  if (applies('string')) yield* [...written('pattern'), ...written('format')]
  // A number's format, such as int64, says how the server stores it.
  else yield* written('format').map(([, message]): Shifted => [undefined, message])
  if (applies('array')) yield* written('uniqueItems')
  if (applies('object')) yield* rules(dependenciesOf)
  if (applies('number'))
    yield* written('multipleOf').map(([shift, message]): Shifted => [
      shift === 'replaced' ? stepShift(before, after) : shift,
      message,
    ])
}

/** Each rule is a keyword with its value, and refuses some values. */
function compareRules(before: string[], after: string[]): Shifted[] {
  const without = (rules: string[], others: Set<string>): string | undefined =>
    [...new Set(rules)].filter((rule) => !others.has(rule)).join(' and ') || undefined
  const [removed, added] = [without(before, new Set(after)), without(after, new Set(before))]
  if (removed === undefined && added === undefined) return []
  return [[removed === undefined ? 'narrowed' : added === undefined ? 'widened' : 'replaced', describe(removed, added)]]
}

function dependenciesOf(parts: JsonObject[]): string[] {
  return [...valuesAt(parts, 'dependentRequired'), ...valuesAt(parts, 'dependencies')]
    .flatMap((dependencies) => Object.entries(asObject(dependencies)))
    .flatMap(([name, needed]) => stringsIn(needed).map((other) => `dependentRequired (${name} needs ${other})`))
}

function stepShift(before: Branch, after: Branch): Shift {
  const [old, now] = [before, after].map(({parts}) => valuesAt(parts, 'multipleOf').map(Number)) as [number[], number[]]
  // 0.3 / 0.1 is not quite 3 in binary.
  const divides = (small: number, large: number): boolean => Number.isInteger(Number((large / small).toPrecision(12)))
  const implies = (known: number[], wanted: number[]): boolean =>
    wanted.every((small) => known.some((large) => divides(small, large)))
  return implies(old, now) ? 'widened' : implies(now, old) ? 'narrowed' : 'replaced'
}

/** Each text starts with its keyword. */
function describe(before: string | undefined, after: string | undefined): string {
  if (before === undefined) return `now has ${after}`
  if (after === undefined) return `no longer has ${before}`
  const keyword = before.slice(0, before.indexOf(' ') + 1)
  return after.startsWith(keyword)
    ? `${keyword}changed from ${before.slice(keyword.length)} to ${after.slice(keyword.length)}`
    : `${before} changed to ${after}`
}
