// Arguments that a tool would accept, with a placeholder wherever the user must decide.
import {isDeepStrictEqual} from 'node:util'

import {stringifyJson} from '../json/exact.js'
import {asNumber, asObject, getOwn, isContainer, isObject, type JsonObject, setOwn, stringsIn} from '../json/values.js'
import {asTyped, fieldNames, mainType, placeholder} from '../schema/describe.js'
import {discriminatorsOf, narrow} from '../schema/discriminators.js'
import type {Shape} from '../schema/shape.js'
import {fitsType} from '../schema/wrong-types.js'
import {oneLine} from '../text/escape.js'
import {buildArguments} from './build.js'
import {parsePair} from './grammar.js'
import type {ValuePair} from './raw.js'

// Schemas share and recur, so a small one can require more than a line holds.
const MOST_STEPS = 2000
const DEEPEST = 100
const MOST_EXAMPLES = 10

/** One for each value of the first discriminator that is required, and else one. None if the schema asks too much. */
export function exampleArguments(shape: Shape): JsonObject[] {
  const first = new Example(0)
  const examples = [first.of(shape)]
  for (let branch = 1; branch < Math.min(first.branchCount, MOST_EXAMPLES); branch++)
    examples.push(new Example(branch).of(shape))
  return examples.filter(isObject)
}

/** The plainest pairs that give exactly these values. Undefined if a key cannot be written in a pair. */
export function asPairs(values: JsonObject, shape: Shape): string[] | undefined {
  const read = (words: string[]): JsonObject | undefined => {
    try {
      return buildArguments({pairs: words.map(parsePair) as ValuePair[]}, shape)
    } catch {
      return undefined
    }
  }
  const asJson = (key: string, value: unknown): string => `${key}:=${stringifyJson(value)}`
  const asText = (key: string, value: unknown): string =>
    oneLine(asTyped(value)) === asTyped(value) ? `${key}=${asTyped(value)}` : asJson(key, value)
  const entries = Object.entries(values)
  const leaves = entries.flatMap(([key, value]) => leavesOf(key, value))
  return [
    leaves.map(([key, value]) => asText(key, value)),
    leaves.map(([key, value]) => asJson(key, value)),
    entries.map(([key, value]) => asJson(key, value)),
  ].find((words) => isDeepStrictEqual(read(words), values))
}

function leavesOf(key: string, value: unknown): Array<[string, unknown]> {
  if (!isContainer(value) || Object.keys(value).length === 0) return [[key, value]]
  const isPlainList = Array.isArray(value) && !value.some(isContainer)
  return Object.entries(value).flatMap(([name, member]) =>
    leavesOf(isPlainList ? `${key}[]` : `${key}.${name}`, member),
  )
}

class Example {
  /** How many values the first discriminator has. */
  branchCount = 0
  readonly #enclosing: Shape[] = []
  #steps = 0

  /** `branch` is which of those values to take. */
  constructor(private readonly branch: number) {}

  of(shape: Shape): unknown {
    return this.#enter(shape, () => this.#inBranch(shape, {}))
  }

  /** Undefined for a shape that needs itself, so that another branch or an empty list is taken. */
  #enter(shape: Shape, make: () => unknown): unknown {
    if (this.#enclosing.length === DEEPEST || this.#steps++ > MOST_STEPS) return undefined
    if (this.#repeats(shape) > 1 || this.#enclosing.includes(shape)) return undefined
    this.#enclosing.push(shape)
    const value = make()
    this.#enclosing.pop()
    return value
  }

  #value(shape: Shape): unknown {
    // Even a default is not suggested for a choice, since a pasted `event=APPROVE` would act.
    if (shape.isChoice) return shape.choices.length === 1 ? shape.choices[0] : placeholder(shape)
    const fallback = shape.keyword('default')
    const isWord = typeof fallback === 'string' || typeof fallback === 'boolean'
    return isWord && fitsType(fallback, shape) ? fallback : this.of(shape)
  }

  /** How often the walk is already inside this union. Each reference to a union has a shape of its own. */
  #repeats({unions: [union]}: Shape): number {
    return this.#enclosing.filter((outer) => union && outer.unions[0]?.owner === union.owner).length
  }

  /** Settles one union at a time, on the first branch that has an example. */
  #inBranch(shape: Shape, chosen: JsonObject): unknown {
    const [name, values = []] = [...discriminatorsOf(shape)].find(([key]) => !Object.hasOwn(chosen, key)) ?? []
    if (name === undefined) return this.#inFirstBranch(shape, chosen, () => true)

    const start = this.branchCount === 0 ? this.branch : 0
    this.branchCount ||= values.length
    const withValue = (value: unknown): unknown => {
      const more = {...chosen, [name]: value}
      return this.#inBranch(narrow(shape, more), more)
    }
    const byValue = (): unknown => this.#firstOf([...values.slice(start), ...values.slice(0, start)], withValue)
    const noObject = (): unknown => this.#inFirstBranch(shape, chosen, (branch) => !branch.allows('object'))
    // Inside itself, as in a tree of expressions, a union ends soonest on a branch that is no object.
    return this.#firstOf(this.#repeats(shape) > 1 ? [noObject, byValue] : [byValue, noObject], (make) => make())
  }

  #inFirstBranch(shape: Shape, chosen: JsonObject, isWanted: (branch: Shape) => boolean): unknown {
    const [union] = shape.unions
    if (!union) return this.#ofType(shape, chosen)
    const branches = union.branches.filter(isWanted).sort((a, b) => Number(a.isNull) - Number(b.isNull))
    return this.#firstOf(branches, (branch) => {
      const kept = shape.keeping((each) => (each === union ? [branch] : each.branches))
      return kept.types?.size === 0 ? undefined : this.#enter(kept, () => this.#inBranch(kept, chosen))
    })
  }

  #firstOf<T>(options: T[], make: (option: T) => unknown): unknown {
    for (const option of options) {
      const value = this.#steps++ > MOST_STEPS ? undefined : make(option)
      if (value !== undefined) return value
    }
    return undefined
  }

  #ofType(shape: Shape, chosen: JsonObject): unknown {
    const type = mainType(shape)
    if (shape.isChoice) return this.#value(shape)
    if (type === 'integer' || type === 'number') return numberWithin(shape)
    if (type === 'null') return null
    if (type !== 'array' && type !== 'object') return placeholder(shape)
    const value = type === 'array' ? this.#list(shape) : this.#object(shape, chosen)
    return value ?? (shape.types?.has('null') ? null : undefined)
  }

  #list(shape: Shape): unknown[] | undefined {
    const [contained] = shape.keywords('contains')
    const leastContained = contained === undefined ? 0 : (asNumber(shape.keyword('minContains')) ?? 1)
    const least = Math.max(asNumber(shape.keyword('minItems')) ?? 0, leastContained)
    const length = Math.min(Math.max(least, 1), asNumber(shape.keyword('maxItems')) ?? Infinity)
    const items: unknown[] = []
    while (items.length < length) {
      const own = shape.item(items.length)
      const itemShape = items.length < leastContained ? shape.at({allOf: [contained, own.node]}) : own
      const item = this.#steps++ > MOST_STEPS ? undefined : this.#value(itemShape)
      if (item === undefined) return least > 0 ? undefined : []
      const isRepeat = shape.keyword('uniqueItems') === true && typeof item === 'number' && items.includes(item)
      items.push(isRepeat ? placeholder(itemShape) : item)
    }
    return items
  }

  #object(shape: Shape, chosen: JsonObject): JsonObject | undefined {
    const names = new Set([...Object.keys(chosen).filter((name) => shape.declares(name)), ...shape.required])
    const least = Math.min(asNumber(shape.keyword('minProperties')) ?? 0, MOST_STEPS)
    for (const name of fieldNames(shape)) if (names.size < least) names.add(name)
    for (let number = 1; names.size < least; number++) names.add(number === 1 ? 'KEY' : `KEY${number}`)
    const object: JsonObject = {}
    for (const name of names) {
      const value = Object.hasOwn(chosen, name) ? chosen[name] : this.#value(shape.property(name))
      if (value === undefined) return undefined
      setOwn(object, name, value)
      for (const needs of [...shape.keywords('dependentRequired'), ...shape.keywords('dependencies')])
        for (const other of stringsIn(getOwn(asObject(needs), name))) names.add(other)
    }
    return object
  }
}

/** The default or 1 if the bounds allow it, and else a number near one of them. */
function numberWithin(shape: Shape): number | string {
  const bounds = (keyword: string): number[] => shape.keywords(keyword).filter((bound) => typeof bound === 'number')
  // In draft 4, `exclusiveMinimum: true` makes `minimum` exclusive.
  const exclusive = (keyword: string, plain: string): number[] =>
    bounds(shape.keyword(keyword) === true ? plain : keyword)
  const [above, below] = [exclusive('exclusiveMinimum', 'minimum'), exclusive('exclusiveMaximum', 'maximum')]
  const [low, high] = [Math.max(...bounds('minimum'), ...above), Math.min(...bounds('maximum'), ...below)]
  const [step = 1] = bounds('multipleOf')
  const [first, last] = [Math.ceil(low / step) * step, Math.floor(high / step) * step]
  const fits = (number: number): boolean =>
    number >= low &&
    number <= high &&
    ![...above, ...below].includes(number) &&
    Number.isFinite(number) &&
    fitsType(number, shape) &&
    bounds('multipleOf').every((factor) => Number.isInteger(number / factor))
  return (
    [...bounds('default'), 1, step, first, first + step, last, last - step, (low + high) / 2].find(fits) ??
    placeholder(shape)
  )
}
