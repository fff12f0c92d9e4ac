// Schemas whose keywords contradict each other, so that no value can meet them.
import {asArray, asObject, isObject, type JsonObject} from '../json/values.js'
import {
  ConstraintReader,
  type Constraints,
  covers,
  membersAt,
  requiredOf,
  typesOf,
  valuesAt,
} from '../schema/constraints.js'
import {isEmpty, RANGE_KEYWORDS, rangesOf} from '../schema/ranges.js'
import {resolveReference} from '../schema/references.js'
import type {Subschema} from './subschemas.js'

/** Why, by JSON Pointer. A contradiction is given where it arises, and not at each schema that includes it. */
export function contradictionsIn(root: JsonObject, subschemas: Subschema[]): Map<string, string> {
  const reader = new ConstraintReader(root)
  const known = new Map<unknown, string | undefined>()
  const reasonOf = (node: unknown): string | undefined => {
    if (!known.has(node)) {
      const schema = reader.read([node])
      known.set(node, conflict(schema, reader) ?? combinedConflict(schema, reader))
    }
    return known.get(node)
  }
  const includedBy = (node: unknown): unknown[] =>
    isObject(node) ? [resolveReference(node, root), ...asArray(node.allOf)] : []
  const pointers = new Map<unknown, string>(subschemas.map(({node, pointer}) => [node, pointer]))
  // What a sound schema includes is sound too, so the search goes down only from a contradiction.
  const included = new Set(subschemas.flatMap(({node}) => includedBy(node)))
  const pending = new Set<unknown>(
    subschemas.filter(({isTest, node}) => !isTest && (node === root || !included.has(node))).map(({node}) => node),
  )
  const found = new Map<string, string>()
  for (const node of pending) {
    const reason = reasonOf(node)
    if (reason === undefined) continue
    const causes = includedBy(node).filter((part) => pointers.has(part) && reasonOf(part) !== undefined)
    for (const cause of causes) pending.add(cause)
    if (causes.length === 0) found.set(pointers.get(node)!, reason)
  }
  return found
}

/** `false` and `{"not": {}}` are how an author forbids a value on purpose. */
function isForbidden({parts}: Constraints): boolean {
  return parts.some(
    ({not, type}) =>
      not === true || (isObject(not) && Object.keys(not).length === 0) || (Array.isArray(type) && type.length === 0),
  )
}

function conflict(schema: Constraints, reader: ConstraintReader): string | undefined {
  const {parts} = schema
  if (parts.length === 0 || isForbidden(schema)) return undefined
  const types = typesOf(parts)
  if (types?.length === 0)
    return `it must be of type ${valuesAt(parts, 'type')
      .map((type) => [type].flat().join(' or '))
      .join(' and of type ')}`
  return (
    rangeConflict(parts, types) ??
    (reader.valuesOf(parts)?.size === 0 ? 'no value of its enum or const meets its other keywords' : undefined) ??
    (allowsOtherThan('object', types) ? undefined : requiredConflict(parts, reader))
  )
}

/** A value of such a type meets the schema, whatever the keywords for this one say. */
function allowsOtherThan(type: string, declared: string[] = []): boolean {
  return declared.some((own) => !covers(type, own))
}

function rangeConflict(parts: JsonObject[], types: string[] | undefined): string | undefined {
  if (!parts.some((part) => Object.keys(part).some((keyword) => RANGE_KEYWORDS.includes(keyword)))) return undefined
  const isInteger = types?.includes('integer') === true && !types.includes('number')
  for (const range of rangesOf(parts, isInteger)) {
    const {lower, type, upper} = range
    if (!lower || !upper || allowsOtherThan(type, types)) continue
    const between = `between ${lower.text} and ${upper.text}`
    if (isEmpty(range)) return `no ${type === 'number' && isInteger ? 'integer' : type} lies ${between}`
    const steps = type === 'number' ? valuesAt(parts, 'multipleOf').map(Number).filter(Number.isInteger) : []
    const step = steps.find((size) => Math.ceil(Number(lower.value) / size) * size > Number(upper.value))
    if (step !== undefined) return `no multiple of ${step} lies ${between}`
  }
  return undefined
}

function requiredConflict(parts: JsonObject[], reader: ConstraintReader): string | undefined {
  const required = requiredOf(parts)
  if (required.size === 0) return undefined
  const most = valuesAt(parts, 'maxProperties').find((limit) => Number(limit) < required.size)
  if (most !== undefined) return `it requires ${required.size} properties, and has maxProperties ${Number(most)}`
  const properties = membersAt(parts, 'properties')
  const closed = parts.filter((part) => part.additionalProperties === false && part.patternProperties === undefined)
  // A required property that no part declares has a rule of its own.
  for (const name of [...required].filter((name) => properties.has(name))) {
    if (isForbidden(reader.read(properties.get(name)!))) return `${name} is both required and forbidden`
    if (closed.some((part) => !Object.hasOwn(asObject(part.properties), name)))
      return `${name} is required, and additionalProperties refuses it, since it is declared in another part of the schema`
  }
  return undefined
}

/** Conflicts between schemas that are each sound by themselves. */
function combinedConflict(schema: Constraints, reader: ConstraintReader): string | undefined {
  const isSound = (own: Constraints): boolean => conflict(own, reader) === undefined
  for (const [name, schemas] of schema.parts.length > 1 ? membersAt(schema.parts, 'properties') : []) {
    const reason =
      schemas.length > 1 &&
      schemas.every((one) => isSound(reader.read([one]))) &&
      conflict(reader.read(schemas), reader)
    if (reason) return `for ${name}, ${reason}`
  }
  for (const {branches, keyword} of schema.unions) {
    const clashes = (branch: unknown): boolean => {
      const own = reader.read([branch])
      return isSound(own) && !isSound({...own, parts: [...schema.parts, ...own.parts]})
    }
    if (branches.length > 0 && schema.parts.length > 0 && branches.every(clashes))
      return `each branch of its ${keyword} contradicts its other keywords`
    if (keyword === 'oneOf' && areAllRepeated(branches, reader))
      return 'each branch of its oneOf allows the same values as another, so no value matches exactly one'
  }
  return undefined
}

function areAllRepeated(branches: unknown[], reader: ConstraintReader): boolean {
  const counts = new Map<number, number>()
  for (const branch of branches) {
    const {parts, unions} = reader.read([branch])
    const print = reader.prints.of([parts, unions])
    counts.set(print, (counts.get(print) ?? 0) + 1)
  }
  return counts.size > 0 && [...counts.values()].every((count) => count > 1)
}
