// The properties of a schema, nested ones too, each under the key that a pair would name it by.
import {isDeepStrictEqual} from 'node:util'

import type {JsonObject} from '../json/values.js'
import {asTyped, fieldNames, limitNotes, typeLabel, valueNotes} from '../schema/describe.js'
import {discriminatorsOf, narrow} from '../schema/discriminators.js'
import {choiceText, requiredChoices} from '../schema/required.js'
import type {Shape} from '../schema/shape.js'
import type {Paint} from '../terminal/paint.js'
import {oneLine} from '../text/escape.js'

interface Place {
  /** How many levels of objects are shown. */
  depth: number
  indent: string
  paint: Paint
  /** The objects that this place is inside. */
  parents: Array<{fields: Shape[]; prefix: string}>
  prefix: string
}

// Schemas share and recur, so a small one can unfold without end.
const DEEPEST = 10
const MOST_LINES = 500
const MOST_BRANCHES = 200
const MOST_DISCRIMINATORS = 2

/** As many levels as fit, so that one large argument does not crowd out the others. */
export function fieldLines(shape: Shape, paint: Paint): string[] {
  const lines = (depth: number): Generator<string> =>
    linesOf(shape, {depth, indent: '  ', paint, parents: [], prefix: ''})
  let shown = [...lines(1)]
  for (let depth = 2; depth <= DEEPEST; depth++) {
    const deeper: string[] = []
    for (const line of lines(depth)) if (deeper.push(line) > Math.max(MOST_LINES, shown.length)) return shown
    if (isDeepStrictEqual(deeper, shown)) break
    shown = deeper
  }
  return shown
}

function* linesOf(shape: Shape, place: Place): Generator<string, void> {
  const {depth, indent, parents, prefix} = place
  const names = fieldNames(shape)
  if (names.length === 0) {
    const isList = shape.types?.has('array') && !prefix.endsWith('.0.0.0.')
    if (isList) yield* linesOf(shape.item(0), {...place, prefix: `${prefix}0.`})
    return
  }

  const fields = names.map((name) => shape.property(name))
  const isSame = (other: Shape[]): boolean =>
    other.length === fields.length && other.every((field, at) => field === fields[at])
  const repeated = parents.find((parent) => isSame(parent.fields))
  if (repeated || parents.length === depth) {
    const note = repeated ? `like ${oneLine(repeated.prefix.slice(0, -1)) || 'the whole'}` : 'see --json'
    yield `${indent}${oneLine(prefix)}…  ${note}`
    return
  }
  yield* objectLines(shape, names, {}, {...place, parents: [...parents, {fields, prefix}]})
}

/** First what all the branches of a union have alike, then each branch under its discriminator's values. */
function* objectLines(shape: Shape, names: string[], chosen: JsonObject, place: Place): Generator<string, void> {
  const {indent, paint, prefix} = place
  const open = [...discriminatorsOf(shape)].filter(
    ([name, values]) => !Object.hasOwn(chosen, name) && values.length <= MOST_BRANCHES,
  )
  if (open.length === 0 || Object.keys(chosen).length === MOST_DISCRIMINATORS) {
    for (const name of names) yield* propertyLines(shape, name, place)
    for (const choice of requiredChoices(shape))
      yield `${indent}${paint.red('required')}: ${oneLine(choiceText(choice, prefix))}`
    return
  }

  const [discriminator, values] = open[0]!
  const branches = new Map<Shape, unknown[]>()
  for (const value of values) {
    const branch = narrow(shape, {[discriminator]: value})
    branches.set(branch, [...(branches.get(branch) ?? []), value])
  }
  const all = [...branches.keys()]
  const first = all[0]!
  const isAlike = (name: string): boolean =>
    all.every(
      (branch) => branch.property(name) === first.property(name) && branch.requires(name) === first.requires(name),
    )
  const shared = new Set(names.filter((name) => name === discriminator || isAlike(name)))
  for (const name of shared) yield* propertyLines(shape, name, place)

  const left = new Set(names.filter((name) => !shared.has(name)))
  for (const [branch, its] of branches) {
    const own = fieldNames(branch).filter((name) => left.has(name))
    if (own.length === 0) continue
    yield `${indent}${paint.bold(oneLine(`with ${prefix}${discriminator}=${its.map(asTyped).join(' or ')}:`))}`
    yield* objectLines(branch, own, {...chosen, [discriminator]: its[0]}, {...place, indent: `${indent}  `})
  }
}

function* propertyLines(shape: Shape, name: string, place: Place): Generator<string, void> {
  const {indent, paint, prefix} = place
  const field = shape.property(name)
  const notes = [
    typeLabel(field),
    shape.requires(name) && paint.red('required'),
    ...valueNotes(field),
    ...limitNotes(field),
  ]
  yield `${indent}${paint.cyan(oneLine(prefix + name))}  ${notes.filter(Boolean).join('; ')}`
  if (field.description) yield `${indent}    ${oneLine(field.description)}`
  yield* linesOf(field, {...place, prefix: `${prefix}${name}.`})
}
