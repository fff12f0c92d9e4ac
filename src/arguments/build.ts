// Places each pair in the arguments object, following its key through the schema.
import {type CliError, usageError} from '../errors.js'
import {getOwn, isContainer, type JsonObject, setOwn} from '../json/values.js'
import {MAX_NESTING, tooDeep} from '../limits.js'
import type {Shape} from '../schema/shape.js'
import type {RawArguments, ValuePair} from './raw.js'
import {typeText} from './typing.js'

// `[]` or `[3]` at the start, and a name up to the next dot or such brackets.
const BRACKETS = /^\[(\d*)\](?=$|[.[])/
const NAME = /^.*?(?=$|\.|\[\d*\](?:$|[.[]))/s

interface Place {
  key: number | string
  parent: object
  shape: Shape
  /** The path so far, with each append turned into its index. */
  steps: Array<number | string>
}

export function buildArguments({base = {}, pairs}: RawArguments, shape: Shape): JsonObject {
  const assigned = new Set<string>()
  for (const pair of pairs) {
    const place = locate(pair.key, base, shape, assigned)
    const path = JSON.stringify(place.steps)
    if (assigned.has(path) && place.shape.types?.has('array'))
      throw usageError(`${pair.key} is a list, and was given twice.`, `Add each item with ${pair.key}[]=value.`)
    assigned.add(path)
    setOwn(place.parent, place.key, valueOf(pair, place.shape))
  }

  // Items may be numbered in any order, so a gap shows only at the end.
  const gap = pairs.some(({key}) => /[.[]\d/.test(key)) ? findGap(base) : undefined
  if (gap === undefined) return base
  const hint = 'Number the items from 0, or append with key[]=value.'
  throw usageError(`${gap} is missing, so the list has a gap.`, hint)
}

/** The schema at the place that a key names. */
export function shapeAt(key: string, shape: Shape): Shape {
  return locate(key, {}, shape, new Set()).shape
}

function valueOf(pair: ValuePair, shape: Shape): unknown {
  return pair.kind === 'json' ? pair.value : typeText(pair.text, shape, pair.isFromFile)
}

/** Walks the key, creating the objects and arrays on its way. */
function locate(fullKey: string, root: JsonObject, rootShape: Shape, assigned: Set<string>): Place {
  const steps: Place['steps'] = []
  let parent: object = root
  let shape = rootShape
  let rest = `.${fullKey}`
  for (;;) {
    const [key, remainder]: [number | string, string] = Array.isArray(parent)
      ? nextIndex(rest, parent, fullKey)
      : nextName(rest, shape, fullKey)
    shape = typeof key === 'number' ? shape.item(key) : shape.property(key)
    if (steps.push(key) > MAX_NESTING) throw tooDeep()
    if (remainder === '') return {key, parent, shape, steps}

    let child = getOwn(parent, key)
    if (!isContainer(child)) {
      if (assigned.has(JSON.stringify(steps)))
        throw usageError(
          `${fullKey} goes inside ${steps.join('.')}, which was given a plain value.`,
          'Drop one of the two.',
        )
      setOwn(parent, key, (child = wantsArray(remainder, shape) ? [] : {}))
    }
    parent = child as object
    rest = remainder
  }
}

function wantsArray(rest: string, shape: Shape): boolean {
  if (BRACKETS.test(rest)) return true
  if (!shape.allows('object')) return shape.allows('array')
  const name = NAME.exec(rest.slice(1))![0]
  return shape.allows('array') && /^\d+$/.test(name) && !shape.declares(name)
}

function nextName(rest: string, shape: Shape, fullKey: string): [string, string] {
  if (!rest.startsWith('.')) throw badKey(fullKey, `uses ${rest} on an object`)
  const text = rest.slice(1)
  const endsName = (name: string): boolean =>
    name !== '' && text.startsWith(name) && NAME.exec(text.slice(name.length))![0] === ''
  // A declared name wins over nesting, and the longest such name over a shorter one.
  const [declared] = shape.propertyNames.filter(endsName).sort((a, b) => b.length - a.length)
  const name = declared ?? NAME.exec(text)![0]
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
