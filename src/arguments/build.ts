// Places each pair in the arguments object, following its key through the schema.
import {CliError, usageError} from '../errors.js'
import {getOwn, isContainer, isObject, type JsonObject, setOwn} from '../json/values.js'
import {MAX_NESTING, tooDeep} from '../limits.js'
import {discriminatorsOf, narrow} from '../schema/discriminators.js'
import type {Shape} from '../schema/shape.js'
import type {RawArguments, ValuePair} from './raw.js'
import {typeText} from './typing.js'

// `[]` or `[3]` at the start.
const BRACKETS = /^\[(\d*)\](?=$|[.[])/
// A name ends at a dot, at such brackets, or with the key.
const NAME_END = /$|\.|\[\d*\](?=$|[.[])/g
const MOST_PARTS_IN_NAME = 100

type Step = number | string

interface Place {
  key: Step
  parent: object
  shape: Shape
  /** The path so far, with each append turned into its index. */
  steps: Step[]
}

/** Leaves `base` as it is. */
export function buildArguments({base = {}, pairs}: RawArguments, shape: Shape): JsonObject {
  let draft = new Draft(base, shape).fill(pairs)
  // A discriminator may come after the pairs whose types it decides.
  if (draft.hasMetUnion) draft = new Draft(base, shape, draft.values).fill(pairs)
  if (draft.fault) throw draft.fault

  // Items may be numbered in any order, so a gap shows only at the end.
  const gap = pairs.some(({key}) => /[.[]\d/.test(key)) ? findGap(draft.values) : undefined
  if (gap === undefined) return draft.values
  const hint = 'Number the items from 0, or append with key[]=value.'
  throw usageError(`${gap} is missing, so the list has a gap.`, hint)
}

/** What the pairs of an unfinished line say so far. */
export function draftArguments(pairs: ValuePair[], shape: Shape): JsonObject {
  return new Draft({}, shape).fill(pairs).values
}

/** The schema at the place that a key names, in the branches that `known` values choose. */
export function shapeAt(key: string, shape: Shape, known: JsonObject = {}): Shape {
  return new Draft(known, shape, known).locate(key).shape
}

/** The arguments while they are being built. */
class Draft {
  /** What was wrong with the first pair that could not be placed. */
  fault?: CliError
  hasMetUnion = false
  readonly values: JsonObject
  /** The paths that a pair has set. */
  readonly #assigned = new Set<string>()
  /** The containers that were made here, and so may be changed. */
  readonly #owned = new Set<unknown>()

  /** The discriminators in `known` choose the branches of unions. */
  constructor(
    base: JsonObject,
    private readonly shape: Shape,
    private readonly known?: JsonObject,
  ) {
    this.values = {...base}
  }

  fill(pairs: ValuePair[]): this {
    for (const pair of pairs) {
      try {
        this.#place(pair)
      } catch (error) {
        if (!(error instanceof CliError)) throw error
        this.fault ??= error
      }
    }
    return this
  }

  /** Walks the key, creating the objects and arrays on its way. */
  locate(fullKey: string): Place {
    const steps: Step[] = []
    let parent: object = this.values
    let known: unknown = this.known
    let {shape} = this
    let rest = `.${fullKey}`
    for (;;) {
      this.hasMetUnion ||= discriminatorsOf(shape).size > 0
      if (isObject(known)) shape = narrow(shape, known)
      const [key, remainder]: [Step, string] = Array.isArray(parent)
        ? nextIndex(rest, parent, fullKey)
        : nextName(rest, shape, fullKey)
      shape = typeof key === 'number' ? shape.item(key) : shape.property(key)
      if (steps.push(key) > MAX_NESTING) throw tooDeep()
      if (remainder === '') return {key, parent, shape, steps}

      const child = getOwn(parent, key)
      if (!isContainer(child) && this.#assigned.has(JSON.stringify(steps)))
        throw usageError(
          `${fullKey} goes inside ${steps.join('.')}, which was given a plain value.`,
          'Drop one of the two.',
        )
      if (!this.#owned.has(child)) {
        const container = isContainer(child) ? child : wantsArray(remainder, shape) ? [] : {}
        setOwn(parent, key, Array.isArray(container) ? [...container] : {...container})
      }
      this.#owned.add((parent = getOwn(parent, key) as object))
      known = isContainer(known) ? getOwn(known, key) : undefined
      rest = remainder
    }
  }

  #place(pair: ValuePair): void {
    const {key, parent, shape, steps} = this.locate(pair.key)
    const path = JSON.stringify(steps)
    if (this.#assigned.has(path) && shape.types?.has('array'))
      throw usageError(`${pair.key} is a list, and was given twice.`, `Add each item with ${pair.key}[]=value.`)
    this.#assigned.add(path)
    const isNested = steps.length > 1
    const value =
      pair.kind === 'json' ? pair.value : typeText(pair.text, shape, {isFromFile: pair.isFromFile, isNested})
    setOwn(parent, key, value)
  }
}

function wantsArray(rest: string, shape: Shape): boolean {
  if (BRACKETS.test(rest)) return true
  if (!shape.allows('object')) return shape.allows('array')
  const name = rest.slice(1, 1 + rest.slice(1).search(NAME_END))
  return shape.allows('array') && /^\d+$/.test(name) && !shape.declares(name)
}

function nextName(rest: string, shape: Shape, fullKey: string): [string, string] {
  if (!rest.startsWith('.')) throw badKey(fullKey, `uses ${rest} on an object`)
  const text = rest.slice(1)
  // A declared name wins over nesting, and the longest such name over a shorter one.
  const ends: number[] = []
  for (const {index} of text.matchAll(NAME_END)) if (ends.push(index) === MOST_PARTS_IN_NAME) break
  const name = text.slice(0, ends.findLast((end) => shape.hasProperty(text.slice(0, end))) ?? ends[0])
  if (name === '') throw badKey(fullKey, 'has an empty part')
  return [name, text.slice(name.length)]
}

function nextIndex(rest: string, array: unknown[], fullKey: string): [number, string] {
  const [match, digits] = BRACKETS.exec(rest) ?? /^\.(\d+)(?=$|[.[])/.exec(rest) ?? []
  if (match === undefined) throw badKey(fullKey, 'goes into a list without an index')
  // No command line has enough words to fill a gap this wide.
  if (digits!.length > 6) throw badKey(fullKey, 'has an index far past the end of its list')
  return [digits === '' ? array.length : Number(digits), rest.slice(match.length)]
}

/** The path of the first item that a list lacks. */
function findGap(value: unknown): string | undefined {
  if (!isContainer(value)) return undefined
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (member === undefined) return String(key)
    const inside = findGap(member)
    if (inside !== undefined) return `${key}.${inside}`
  }
  return undefined
}

function badKey(key: string, fault: string): CliError {
  return usageError(
    `The key ${key} ${fault}.`,
    'Nest with a.b=1, index with list.0=x and append with list[]=x. --input takes any key as JSON.',
  )
}
