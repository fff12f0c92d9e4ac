// Gives each required property that is missing its default.
import {asObject, isContainer, type JsonObject, setOwn} from '../json/values.js'
import type {PlacedObject} from './objects.js'
import {requiredChoices} from './required.js'
import type {Shape} from './shape.js'
import {fitsType} from './wrong-types.js'

// With only these keywords, the type and the choices decide, and the whole validator need not load.
const PLAIN = new Set(['default', 'description', 'enum', 'title', 'type'])
const checked = new WeakMap<Shape, Promise<unknown>>()

/** The default, unless it is null or its own schema refuses it. */
export function validDefault(field: Shape): Promise<unknown> {
  if (!checked.has(field)) checked.set(field, checkDefault(field))
  return checked.get(field)!
}

/** A copy of `root` with the defaults in it, or `root` itself if it needs none. `objects` are those in `root`. */
export async function withDefaults(root: JsonObject, objects: PlacedObject[]): Promise<JsonObject> {
  const additions = new Map<unknown, JsonObject>()
  for (const {object, shape} of objects) {
    const absent = (names: string[]): string[] => names.filter((name) => !Object.hasOwn(object, name))
    let added = await defaultsFor(absent(shape.required), shape)
    for (const choice of requiredChoices(shape)) added = {...added, ...(await completeOne(choice.map(absent), shape))}
    if (Object.keys(added).length > 0) additions.set(object, added)
  }
  return additions.size > 0 ? (extended(root, additions) as JsonObject) : root
}

async function defaultsFor(names: string[], shape: Shape): Promise<JsonObject> {
  const defaults: JsonObject = {}
  for (const name of names) {
    const value = await validDefault(shape.property(name))
    if (value !== undefined) setOwn(defaults, name, value)
  }
  return defaults
}

/** Of a union's branches, each lacking some names, the only one that defaults complete. Between two, nothing is guessed. */
async function completeOne(lacking: string[][], shape: Shape): Promise<JsonObject> {
  const filled = await Promise.all(lacking.map((names) => defaultsFor(names, shape)))
  const complete = filled.filter((defaults, index) => Object.keys(defaults).length === lacking[index]!.length)
  return complete.length === 1 ? complete[0]! : {}
}

async function checkDefault(field: Shape): Promise<unknown> {
  const value = field.keyword('default')
  if (value == null || !fitsType(value, field)) return undefined
  const isPlain = !isContainer(value) && Object.keys(asObject(field.node)).every((keyword) => PLAIN.has(keyword))
  if (isPlain && (!field.isChoice || field.choices.includes(value))) return value
  const [{extractSchema}, {validationErrors}] = await Promise.all([import('./extract.js'), import('./validator.js')])
  try {
    return validationErrors(extractSchema(field), value, 'first').length === 0 ? value : undefined
  } catch {
    // A schema that does not compile is left to the server.
    return value
  }
}

function extended(value: unknown, additions: Map<unknown, JsonObject>): unknown {
  if (!isContainer(value)) return value
  if (Array.isArray(value)) return value.map((item) => extended(item, additions))
  const entries = Object.entries(value).map(([key, member]) => [key, extended(member, additions)] as const)
  return {...Object.fromEntries(entries), ...additions.get(value)}
}
