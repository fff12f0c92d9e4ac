// Finds missing required properties.
import {asTyped} from './describe.js'
import {discriminatorsOf, objectBranches} from './discriminators.js'
import type {PlacedObject} from './objects.js'
import {lacking} from './required-validator.js'
import type {Shape} from './shape.js'

export interface Missing {
  /** The schema of the one property that is missing. A choice between properties has none. */
  field?: Shape
  /** A path, or a choice between paths. */
  text: string
}

export function findMissing(objects: PlacedObject[]): Missing[] {
  const missing: Missing[] = []
  for (const {object, prefix, shape} of objects) {
    const names = lacking(object, shape.required)
    for (const name of names) missing.push({field: shape.property(name), text: prefix + name})
    // What else is needed depends on the discriminator.
    if (names.some((name) => discriminatorsOf(shape).has(name))) continue
    for (const choice of requiredChoices(shape))
      if (choice.every((option) => lacking(object, option).length > 0))
        missing.push(unknownDiscriminator({object, prefix, shape}) ?? {text: choiceText(choice, prefix)})
  }
  return missing
}

/** For each union of several kinds of object, what each kind requires beyond what all do. */
export function requiredChoices(shape: Shape, seen = new Set<Shape>()): string[][][] {
  if (shape.unions.length === 0 || seen.has(shape)) return []
  seen.add(shape)
  const shared = new Set(shape.required)
  return shape.unions.map(objectBranches).flatMap((branches) => {
    if (branches.length < 2) return branches.flatMap((branch) => requiredChoices(branch, seen))
    const choice = branches.map(({required}) => required.filter((name) => !shared.has(name)))
    return choice.every((option) => option.length > 0) ? [choice] : []
  })
}

/** `either id or owner and repo`. */
export function choiceText(choice: string[][], prefix: string): string {
  const options = choice.map((names) => names.map((name) => prefix + name).join(' and '))
  return `either ${[...new Set(options)].join(' or ')}`
}

/** A value that chooses no branch is the cause, and the keys that the branches lack are only its effect. */
function unknownDiscriminator({object, prefix, shape}: PlacedObject): Missing | undefined {
  for (const [name, values] of discriminatorsOf(shape)) {
    const known = values.map(asTyped)
    if (Object.hasOwn(object, name) && !known.includes(asTyped(object[name])))
      return {text: `a ${prefix}${name} that is one of ${known.join(', ')}`}
  }
  return undefined
}
