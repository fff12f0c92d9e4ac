// Copies a part of a schema into a schema of its own, in which Ajv reports only the branch that a value chose.
import {isObject, type JsonObject} from '../json/values.js'
import {discriminatorsIn} from './discriminators.js'
import {resolveReference} from './references.js'
import type {Shape, Union} from './shape.js'

const DATA = new Set(['const', 'default', 'enum', 'examples'])
const SCHEMAS_BY_NAME = new Set([
  'dependencies',
  'dependentRequired',
  'dependentSchemas',
  'patternProperties',
  'properties',
])
// References are resolved here, so nothing needs the names and places that they went by.
const NAMES = /^(?:\$(?:anchor|defs|id|schema|(?:dynamic|recursive)(?:Anchor|Ref)|ref)|definitions|id)$/
const extracted = new WeakMap<Shape, JsonObject>()

type Refer = (node: unknown) => JsonObject

export function extractSchema(shape: Shape): JsonObject {
  if (extracted.has(shape)) return extracted.get(shape)!
  const numbers = new Map<unknown, number>()
  const refer: Refer = (node) => {
    if (!numbers.has(node)) numbers.set(node, numbers.size)
    return {$ref: `#/definitions/${numbers.get(node)}`}
  }
  const definitions: JsonObject = {}
  const schema = {$schema: shape.root.$schema, allOf: [refer(shape.node)], definitions}
  for (const [node, number] of numbers) definitions[number] = copy(node ?? {}, shape, refer)
  extracted.set(shape, schema)
  return schema
}

function copy(node: unknown, shape: Shape, refer: Refer): unknown {
  const inner = (member: unknown): unknown => copy(member, shape, refer)
  if (Array.isArray(node)) return node.map(inner)
  if (!isObject(node)) return node

  const unions = shape.at(node).unions.filter(({owner}) => owner === node)
  const entries = Object.entries(node)
    .filter(([keyword]) => !NAMES.test(keyword) && !unions.some((union) => union.keyword === keyword))
    .map(([keyword, value]): [string, unknown] => {
      if (!SCHEMAS_BY_NAME.has(keyword) || !isObject(value)) return [keyword, DATA.has(keyword) ? value : inner(value)]
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, member]) => [name, inner(member)]))]
    })
  const own = Object.fromEntries(entries)
  const target = resolveReference(node, shape.root)
  const linked = [...(target === undefined ? [] : [refer(target)]), ...unions.map((union) => asCases(union, refer))]
  return linked.length > 0 ? {...own, allOf: [own.allOf ?? [], linked].flat()} : own
}

/** A union as `if` and `then`: by the type of a container, and by its discriminator. */
function asCases(union: Union, refer: Refer): JsonObject {
  const among = (branches: Shape[]): JsonObject =>
    branches.length === 1 ? refer(branches[0]!.node) : {[union.keyword]: branches.map(({node}) => refer(node))}
  let schema = among(union.branches)
  for (const type of ['array', 'object']) {
    const branches = union.branches.filter((branch) => branch.allows(type))
    if (branches.length === 1) schema = {else: schema, if: {type}, then: among(branches)}
  }

  const [discriminator] = discriminatorsIn(union)
  if (!discriminator) return schema
  const {cases, name, open} = discriminator
  const having = (values: unknown[]): JsonObject => ({properties: {[name]: {enum: values}}, required: [name]})
  const known = having([...cases.values()].map(({value}) => value))
  const chosen = [...cases.values()].map(({branches, value}) => ({
    if: having([value]),
    then: among([...branches, ...open]),
  }))
  if (open.length > 0) return {else: schema, if: {...known, type: 'object'}, then: {allOf: chosen}}
  return {else: schema, if: {required: [name], type: 'object'}, then: {allOf: [known, ...chosen]}}
}
