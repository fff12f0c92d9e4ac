// Unions of objects that one property tells apart, such as `kind: "card"` and `kind: "invoice"`.
import {asObject, getOwn, isContainer, type JsonObject} from '../json/values.js'
import {asTyped} from './describe.js'
import {DEEPEST_UNION, type Shape, type Union} from './shape.js'

export interface Discriminator {
  /** By the value as it is typed: the value itself, and the branches that list it. */
  cases: Map<string, {branches: Shape[]; value: unknown}>
  name: string
  /** The branches that list no values for it. */
  open: Shape[]
}

const ofUnions = new WeakMap<Union, Discriminator[]>()
const ofShapes = new WeakMap<Shape, Map<string, unknown[]>>()

/** The values of each discriminator by its name, those of nested unions included. */
export function discriminatorsOf(shape: Shape): Map<string, unknown[]> {
  if (ofShapes.has(shape)) return ofShapes.get(shape)!
  const values = new Map<string, Set<unknown>>()
  const shapes = new Set([shape])
  for (const {unions} of shapes)
    for (const union of unions) {
      for (const branch of union.branches) shapes.add(branch)
      for (const {cases, name} of discriminatorsIn(union))
        for (const {value} of cases.values()) values.set(name, (values.get(name) ?? new Set()).add(value))
    }
  const found = new Map([...values].map(([name, set]) => [name, [...set]]))
  ofShapes.set(shape, found)
  return found
}

/** The properties for which two or more branches list different values. The one that most branches have is first. */
export function discriminatorsIn(union: Union): Discriminator[] {
  if (ofUnions.has(union)) return ofUnions.get(union)!
  const branches = objectBranches(union)
  const listed = new Map<string, Map<Shape, unknown[]>>()
  for (const branch of branches.length > 1 ? branches : [])
    for (const [name, values] of listedValues(branch, union))
      listed.set(name, (listed.get(name) ?? new Map<Shape, unknown[]>()).set(branch, values))

  const found: Discriminator[] = []
  for (const [name, byBranch] of listed) {
    const cases: Discriminator['cases'] = new Map()
    for (const [branch, values] of byBranch)
      for (const value of values) {
        const text = asTyped(value)
        if (!cases.has(text)) cases.set(text, {branches: [], value})
        cases.get(text)!.branches.push(branch)
      }
    if ([...cases.values()].some((each) => each.branches.length < byBranch.size))
      found.push({cases, name, open: branches.filter((branch) => !byBranch.has(branch))})
  }
  found.sort((a, b) => a.open.length - b.open.length)
  ofUnions.set(union, found)
  return found
}

/** The shape of this object: only the branches that its discriminators leave. An unknown value rules out none. */
export function narrow(shape: Shape, object: JsonObject): Shape {
  if (discriminatorsOf(shape).size === 0) return shape
  // A required property that is missing will be sent with its default.
  const valueOf = (name: string): unknown =>
    Object.hasOwn(object, name) || !shape.requires(name)
      ? getOwn(object, name)
      : shape.property(name).keyword('default')

  const narrowed = new Map<Shape, Shape>()
  const visit = (each: Shape, depth: number): Shape => {
    if (narrowed.has(each) || depth === DEEPEST_UNION) return narrowed.get(each) ?? each
    narrowed.set(each, each)
    const left = new Map(
      each.unions.map((union) => [union, branchesFor(union, valueOf).map((branch) => visit(branch, depth + 1))]),
    )
    const isUndecided = ([union, branches]: [Union, Shape[]]): boolean =>
      branches.length > 1 && objectBranches(union).every((branch, at) => branch === branches[at])
    const kept = [...left].every(isUndecided) ? each : each.keeping((union) => left.get(union)!)
    narrowed.set(each, kept)
    return kept
  }
  return visit(shape, 0)
}

export function objectBranches({branches}: Union): Shape[] {
  return branches.filter((branch) => branch.allows('object'))
}

function branchesFor(union: Union, valueOf: (name: string) => unknown): Shape[] {
  let left: Shape[] | undefined
  for (const {cases, name, open} of discriminatorsIn(union)) {
    const value = valueOf(name)
    if (value === undefined || isContainer(value)) continue
    const fitting = new Set([...(cases.get(asTyped(value))?.branches ?? []), ...open])
    const both = left ? left.filter((branch) => fitting.has(branch)) : [...fitting]
    if (both.length > 0) left = both
  }
  return left ?? objectBranches(union)
}

/** A branch's values come from `const` and `enum`, or else from the `mapping` of OpenAPI's `discriminator`. */
function listedValues(branch: Shape, {owner}: Union): Array<[string, unknown[]]> {
  const {mapping, propertyName} = asObject(owner.discriminator)
  return branch.propertyNames.flatMap((name): Array<[string, unknown[]]> => {
    const {choices, isChoice} = branch.property(name)
    if (isChoice) return [[name, choices]]
    const targets = name === propertyName ? Object.entries(asObject(mapping)) : []
    const mapped = targets.filter(([, target]) => target === asObject(branch.node).$ref).map(([value]) => value)
    return mapped.length > 0 ? [[name, mapped]] : []
  })
}
