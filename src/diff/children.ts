// Lines up the schemas inside two versions of a branch: its properties, its items and its conditions.
import {asObject, getOwn, type JsonObject} from '../json/values.js'
import {covers, membersAt, requiredOf, valuesAt} from '../schema/constraints.js'
import {itemSchema, tupleOf} from '../schema/keywords.js'
import {merged, negated, show, UNKNOWN_MEANING} from './changes.js'
import type {Place} from './place.js'
import type {Branch} from './unions.js'

export interface Walk {
  place: Place
  /** The properties that all branches share, and that none has compared yet. Each is compared once. */
  sharedNames: Set<string>
  /** The same place, for a change that concerns this branch alone. */
  tagged: Place
  /** Compares what all of the old schemas allow with what all of the new ones do. */
  visit: (before: unknown[], after: unknown[], place: Place) => void
}

export const ANY_OBJECT = {type: 'object'}
const ANY_NAME = {type: 'string'}
const requiredNames = new WeakMap<JsonObject, Set<string>>()

export function compareChildren(before: Branch, after: Branch, walk: Walk): void {
  const applies = (type: string): boolean => covers(before.type, type) && covers(after.type, type)
  if (applies('object')) compareProperties(before, after, walk)
  if (applies('object')) compareOtherProperties(before.parts, after.parts, walk)
  if (applies('array')) compareItems(before.parts, after.parts, walk)

  const {place, visit} = walk
  const compareKeyword = (keyword: string, meaning = place.meaning): void => {
    const [old, now] = [valuesAt(before.parts, keyword), valuesAt(after.parts, keyword)]
    // A condition with no consequence refuses nothing, so `then` and `else` speak for it.
    const isCondition = keyword === 'if'
    if (old.length === now.length)
      for (const [index, schema] of old.entries())
        visit([schema], [now[index]], place.under(`under ${keyword}`, meaning))
    else if (old.length < now.length && !isCondition) place.shift('narrowed', `now has ${keyword} ${show(now.at(-1))}`)
    else if (!isCondition) place.shift('widened', `no longer has ${keyword} ${show(old.at(-1))}`)
  }
  if (applies('array')) compareKeyword('contains')
  compareKeyword('not', negated(place.meaning))
  compareKeyword('if', UNKNOWN_MEANING)
  compareKeyword('then')
  compareKeyword('else')
}

/** The properties that the parts declare or require. */
export function namesIn(parts: JsonObject[]): Set<string> {
  return merged(membersAt(parts, 'properties').keys(), requiredOf(parts))
}

function compareProperties(before: Branch, after: Branch, {place, sharedNames, tagged, visit}: Walk): void {
  const ownNames = namesIn([...before.own, ...after.own])
  for (const name of merged(sharedNames, ownNames)) {
    if (!ownNames.has(name)) sharedNames.delete(name)
    const here = (ownNames.has(name) ? tagged : place).at(`.${name}`)
    const [old, now] = [schemasOf(before.parts, name), schemasOf(after.parts, name)]
    const [existed, exists] = [old.length > 0, now.length > 0]
    const [wasRequired, isRequired] = [requires(before.parts, name), requires(after.parts, name)]
    if (existed && !exists) here.shift('removed', 'was removed')
    else if (isRequired && !wasRequired)
      here.shift('narrowed', exists && !existed ? 'is new, and required' : 'is now required')
    else if (wasRequired && !isRequired) here.shift('loosened', 'is no longer required')
    else if (exists && !existed) here.shift('added', 'was added')
    if (existed && exists) visit(old, now, here)
  }
}

function schemasOf(parts: JsonObject[], name: string): unknown[] {
  return parts.map((part) => getOwn(asObject(part.properties), name)).filter((schema) => schema !== undefined)
}

function requires(parts: JsonObject[], name: string): boolean {
  for (const part of parts) if (!requiredNames.has(part)) requiredNames.set(part, requiredOf([part]))
  return parts.some((part) => requiredNames.get(part)!.has(name))
}

function compareOtherProperties(before: JsonObject[], after: JsonObject[], {place, tagged, visit}: Walk): void {
  const others = (parts: JsonObject[]): unknown[] => [
    ...valuesAt(parts, 'additionalProperties'),
    ...valuesAt(parts, 'unevaluatedProperties'),
  ]
  const [wasClosed, isClosed] = [others(before).includes(false), others(after).includes(false)]
  if (isClosed && !wasClosed) tagged.shift('narrowed', 'is now closed to other properties (additionalProperties)')
  else if (wasClosed && !isClosed) tagged.shift('widened', 'is now open to other properties (additionalProperties)')
  else if (!isClosed) visit(others(before), others(after), tagged.at('.*'))

  const [oldPatterns, newPatterns] = [membersAt(before, 'patternProperties'), membersAt(after, 'patternProperties')]
  for (const pattern of merged(oldPatterns.keys(), newPatterns.keys()))
    visit(
      oldPatterns.get(pattern) ?? others(before),
      newPatterns.get(pattern) ?? others(after),
      tagged.at(`./${pattern}/`),
    )

  const names = (parts: JsonObject[]): unknown[] => [...valuesAt(parts, 'propertyNames'), ANY_NAME]
  visit(names(before), names(after), place.under('in the names of its properties'))

  const [oldDependents, newDependents] = [dependentSchemas(before), dependentSchemas(after)]
  for (const name of merged(oldDependents.keys(), newDependents.keys())) {
    const schemas = (dependents: Map<string, unknown[]>): unknown[] => [...(dependents.get(name) ?? []), ANY_OBJECT]
    visit(schemas(oldDependents), schemas(newDependents), place.under(`when ${name} is given`))
  }
}

function compareItems(before: JsonObject[], after: JsonObject[], {place, visit}: Walk): void {
  const itemAt = (parts: JsonObject[], index: number): unknown[] =>
    parts.map((part) => itemSchema(part, index) ?? part.unevaluatedItems).filter((schema) => schema !== undefined)
  const length = Math.max(0, ...[...before, ...after].map((part) => tupleOf(part).length))
  for (let index = 0; index <= length; index++)
    visit(itemAt(before, index), itemAt(after, index), place.at(index < length ? `.${index}` : '[]'))
}

/** Before 2019-09, `dependencies` held both these and lists of names. */
function dependentSchemas(parts: JsonObject[]): Map<string, unknown[]> {
  return membersAt(
    parts.map((part) => ({dependents: {...asObject(part.dependencies), ...asObject(part.dependentSchemas)}})),
    'dependents',
  )
}
