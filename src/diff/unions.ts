// Lines up the alternatives of two versions of a schema, however each spells them.
import {isDeepStrictEqual as isSame} from 'node:util'

import {asArray, asObject, type JsonObject} from '../json/values.js'

interface Union {
  branches: unknown[]
  /** What holds whichever branch is taken. */
  shared: JsonObject
}

const ANNOTATIONS = ['$defs', '$schema', 'default', 'definitions', 'deprecated', 'description', 'examples', 'title']

export function isUnion({anyOf, oneOf, type}: JsonObject): boolean {
  return [anyOf, oneOf, type].some(Array.isArray)
}

/** A schema that is no union has itself as its one branch, so that `string` can be held against `string or null`. */
export function branchesOf(node: JsonObject): Union {
  const key = ['anyOf', 'oneOf'].find((name) => Array.isArray(node[name]))
  const part = (keeps: (name: string) => boolean): JsonObject =>
    Object.fromEntries(Object.entries(node).filter(([name]) => keeps(name)))
  if (key) return {branches: asArray(node[key]), shared: part((name) => name !== key)}

  const rest = part((name) => !ANNOTATIONS.includes(name))
  const types = asArray(node.type).filter((type) => typeof type === 'string')
  const branches = Array.isArray(node.type) ? types.map((type) => (type === 'null' ? {type} : {...rest, type})) : [rest]
  return {branches, shared: part((name) => ANNOTATIONS.includes(name))}
}

/** The surest sign that two branches are one comes first. */
const LIKENESSES: Array<(before: JsonObject, after: JsonObject) => boolean> = [
  isSame,
  (before, after) => before.const !== undefined && isSame(before.const, after.const),
  (before, after) => tagsOf(before).length > 0 && isSame(tagsOf(before), tagsOf(after)),
  (before, after) => before.title !== undefined && before.title === after.title,
  (before, after) => before.type === after.type && isOpen(before) && isOpen(after),
  (before, after) => [before, after].every(({type}) => type === 'integer' || type === 'number'),
  (before, after) => [before, after].some((branch) => Object.keys(branch).length === 0),
]

/** By index. */
export function pairBranches(
  before: JsonObject[],
  after: JsonObject[],
): {added: number[]; pairs: Array<[number, number]>; removed: number[]} {
  const [removed, added] = [new Set(before.keys()), new Set(after.keys())]
  const pairs: Array<[number, number]> = []
  for (const isAlike of LIKENESSES)
    for (const from of removed) {
      const to = [...added].find((index) => isAlike(before[from]!, after[index]!))
      if (to === undefined) continue
      pairs.push([from, to])
      removed.delete(from)
      added.delete(to)
    }
  return {added: [...added], pairs, removed: [...removed]}
}

/** The constant properties by which a tagged union tells its branches apart. */
function tagsOf({properties}: JsonObject): unknown[] {
  return Object.entries(asObject(properties)).flatMap(([name, schema]) =>
    asObject(schema).const === undefined ? [] : [name, asObject(schema).const],
  )
}

function isOpen(branch: JsonObject): boolean {
  return branch.const === undefined && tagsOf(branch).length === 0
}
