// Reads any schema as a union, however it is spelt.
import type {JsonObject} from '../json/values.js'
import {
  acceptorOf,
  type ConstraintReader,
  type Constraints,
  covers,
  hasOnlyType,
  membersAt,
  typeOf,
  typesOf,
  type Union,
} from '../schema/constraints.js'
import {show} from './changes.js'

/** All the values of one type that meet some constraints. */
export interface Branch extends Constraints {
  /** The parts that it does not share with the other branches. */
  own: JsonObject[]
  /** The constant property that tells it from the other branches, such as `kind=card`. */
  tag?: string
  /** Undefined for any type. */
  type?: string
}

export interface Literal {
  annotations: JsonObject
  value: unknown
}

const MOST_LABELS = 6
// Trying each value on each branch of a wide union would take their product. A value that is not tried counts as refused.
const MOST_BRANCHES_TRIED = 8

export class Alternatives {
  /** The annotations of its only branch, if it has just one besides null. */
  readonly annotations: JsonObject
  readonly branches: Branch[] = []
  /** What enum, const and the type null allow, by fingerprint. */
  readonly literals = new Map<number, Literal>()
  /** The types of the branches and of the literals. */
  readonly types = new Set<string | undefined>()
  readonly #acceptors = new Map<string, Array<(value: unknown) => boolean | undefined>>()
  /** The types of which it takes every value. */
  readonly #wholeTypes = new Set<string | undefined>()

  /** `schema` has at most one union. */
  constructor(
    schema: Constraints,
    private readonly reader: ConstraintReader,
  ) {
    const leaves = leavesOf(schema, reader)
    // What is said of X still holds of "X or null", which is how an optional value is written.
    const filled = leaves.filter(({parts}) => typesOf(parts)?.join() !== 'null')
    const only = filled.length === 1 ? filled[0] : undefined
    this.annotations = only?.annotations ?? {}
    for (const leaf of leaves) this.#add(leaf === only ? {...leaf, annotations: {}} : leaf)
    if (schema.unions.length > 0) this.#tagBranches()
  }

  get isUnion(): boolean {
    return this.branches.length > 1 || this.types.size > 1
  }

  /** Such as `string | null`. */
  get label(): string {
    const literalTypes = [...this.literals.values()].map(({value}) => typeOf(value))
    return joinLabels([...this.branches.map((branch) => this.labelOf(branch)), ...literalTypes], ' | ') || 'never'
  }

  /** Whether a branch takes this value. */
  accepts(value: unknown): boolean {
    const type = typeOf(value)
    if (!this.#acceptors.has(type)) {
      const candidates = this.branches.filter((branch) => covers(branch.type, type) && branch.unions.length === 0)
      this.#acceptors.set(
        type,
        candidates.slice(0, MOST_BRANCHES_TRIED).map(({parts}) => acceptorOf(parts)),
      )
    }
    return this.#acceptors.get(type)!.some((accepts) => accepts(value))
  }

  hasType(type: string | undefined): boolean {
    return [...this.types].some((own) => covers(own, type))
  }

  labelOf({annotations, own, tag, type = 'any'}: Branch): string {
    if (tag !== undefined) return tag
    const {title} = annotations
    const required = own.flatMap((part) => (Array.isArray(part.required) ? (part.required as unknown[]) : []))
    const names = required.length > 0 ? required : [...membersAt(own, 'properties').keys()]
    if (typeof title === 'string' && type === 'object') return show(title)
    return names.length > 0 ? `{${joinLabels(names.map(show), ', ')}}` : type
  }

  takesEvery(type: string | undefined): boolean {
    if ([...this.#wholeTypes].some((whole) => covers(whole, type))) return true
    return type === 'boolean' && [true, false].every((value) => this.literals.has(this.reader.prints.of(value)))
  }

  #add(leaf: Branch): void {
    const {annotations, parts, unions} = leaf
    const types = typesOf(parts)
    if (unions.length > 0) return this.#addBranch({...leaf, type: types?.length === 1 ? types[0] : undefined})
    const values = this.reader.valuesOf(parts)
    for (const value of values?.values() ?? (types?.includes('null') ? [null] : [])) {
      this.literals.set(this.reader.prints.of(value), {annotations, value})
      this.types.add(typeOf(value))
    }
    if (!values) for (const type of types ?? [undefined]) if (type !== 'null') this.#addBranch({...leaf, type})
  }

  #addBranch(branch: Branch): void {
    this.branches.push(branch)
    this.types.add(branch.type)
    if (branch.unions.length === 0 && hasOnlyType(branch.parts)) this.#wholeTypes.add(branch.type)
  }

  /** The discriminator is the constant property with the most different values. */
  #tagBranches(): void {
    const byName = new Map<string, Map<Branch, string>>()
    for (const branch of this.branches)
      for (const [name, schemas] of membersAt(branch.own, 'properties')) {
        const values = this.reader.valuesOf(this.reader.read(schemas).parts)
        if (values?.size !== 1) continue
        if (!byName.has(name)) byName.set(name, new Map())
        byName.get(name)!.set(branch, `${name}=${show([...values.values()][0])}`)
      }
    const candidates = [...byName].map(([name, tags]) => ({name, tags, variety: new Set(tags.values()).size}))
    const [best] = candidates.sort((a, b) => b.variety - a.variety || (a.name < b.name ? -1 : 1))
    for (const [branch, tag] of best?.tags ?? []) branch.tag = tag
  }
}

export function joinLabels(labels: string[], separator: string): string {
  const distinct = [...new Set(labels)]
  const rest = distinct.length > MOST_LABELS ? [`${distinct.length - MOST_LABELS} more`] : []
  return [...distinct.slice(0, MOST_LABELS), ...rest].join(separator)
}

/** Opens unions within unions, but not where the constraints around them pile up: those can combine in very many ways. */
function leavesOf(schema: Constraints, reader: ConstraintReader): Branch[] {
  const leaves: Branch[] = []
  const opened = new Map<Union, Set<JsonObject | undefined>>()
  const pending: Branch[] = [{...schema, annotations: {}, own: []}]
  for (const outer of pending) {
    const [union] = outer.unions
    if (!union || outer.unions.length > 1 || outer.own.length > 1) {
      leaves.push(outer)
      continue
    }
    const contexts = opened.get(union) ?? new Set()
    if (contexts.has(outer.own[0])) continue
    opened.set(union, contexts.add(outer.own[0]))
    for (const branch of union.branches) {
      const {annotations, parts, unions} = reader.read([branch])
      const own = [...new Set([...outer.own, ...parts])]
      pending.push({
        annotations: {...outer.annotations, ...annotations},
        own,
        parts: [...new Set([...schema.parts, ...own])],
        unions,
      })
    }
  }
  return leaves
}
