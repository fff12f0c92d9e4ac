// What a JSON Schema says about one place in a value, seen through $ref, allOf, anyOf and oneOf.
// It reads any draft and never fails: what it cannot follow counts as "anything".
import {asArray, asObject, asString, getOwn, isObject, type JsonObject, stringsIn} from '../json/values.js'
import {isOpen, itemSchema, ownChoices, ownTypes, tupleOf, withoutLinks} from './keywords.js'
import {NameIndex} from './name-index.js'
import {patternSchemas} from './patterns.js'
import {resolveReference} from './references.js'

// A chain of unions is followed by recursion, which must end before the stack does.
export const DEEPEST_UNION = 300
const roots = new WeakMap<JsonObject, Shape>()
let depth = 0

type Combinator = 'allOf' | 'anyOf'

/** One anyOf or oneOf. */
export interface Union {
  branches: Shape[]
  keyword: string
  /** The schema that has the keyword. */
  owner: JsonObject
}

export class Shape {
  /** Set on a shape that stands for no one schema, but for several taken together. */
  #combines?: {keyword: Combinator; members: Shape[]}
  readonly #id: number
  /** The schemas that all hold here. */
  readonly #parts = new Set<JsonObject>()
  readonly #known = new Map<string, unknown>()
  #index?: {groups: Array<NameIndex<Shape>>; parts: NameIndex<JsonObject>}
  #names?: Set<string>
  #requiredNames?: Set<string>
  #unions?: Union[]
  #withoutUnions?: Shape

  private constructor(
    readonly node: unknown,
    readonly root: JsonObject,
    private readonly shapes: Map<unknown, Shape>,
  ) {
    const pending = [node]
    for (const part of pending) {
      if (!isObject(part) || this.#parts.has(part)) continue
      this.#parts.add(part)
      pending.push(resolveReference(part, root), ...asArray(part.allOf))
    }
    this.#id = shapes.set(node, this).size
  }

  static of(schema: unknown): Shape {
    const root = asObject(schema)
    if (!roots.has(root)) roots.set(root, new Shape(root, root, new Map()))
    return roots.get(root)!
  }

  /** The branches of each anyOf and oneOf. */
  get alternatives(): Shape[][] {
    return this.unions.map(({branches}) => branches)
  }

  /** Every value that an enum or const names, here or in a branch. */
  get choices(): unknown[] {
    return this.#once('choices', [], () => {
      const [own] = [...this.#parts].flatMap((part) => ownChoices(part))
      return own ?? [...new Set(this.#branches.flatMap((branch) => branch.choices))]
    })
  }

  get description(): string | undefined {
    return asString(this.keyword('description'))
  }

  /** Whether it takes any string, as opposed to none or only listed ones. */
  get hasFreeString(): boolean {
    return this.#once('hasFreeString', false, () => {
      if (this.types?.has('string') === false || [...this.#parts].some((part) => ownChoices(part).length > 0))
        return false
      return this.alternatives.every((group) => group.some((branch) => branch.hasFreeString))
    })
  }

  /** Whether no schema applies here at all. */
  get isBlank(): boolean {
    return this.#parts.size === 0
  }

  /** Whether it takes no value but its `choices`, and perhaps null. */
  get isChoice(): boolean {
    return this.#once('isChoice', false, () => {
      if ([...this.#parts].some((part) => ownChoices(part).length > 0)) return true
      const isListed = (branch: Shape): boolean => branch.isChoice || branch.isNull
      return this.choices.length > 0 && this.alternatives.some((group) => group.every(isListed))
    })
  }

  get isNull(): boolean {
    return this.types?.size === 1 && this.types.has('null')
  }

  /** In the order of their declaration, those of the branches included. */
  get propertyNames(): string[] {
    return this.#once('propertyNames', [], () => {
      const own = [...this.#parts].flatMap((part) => Object.keys(asObject(part.properties)))
      return [...new Set([...own, ...this.#branches.flatMap((branch) => branch.propertyNames)])]
    })
  }

  /** The properties that an object needs, whichever branch it takes. */
  get required(): string[] {
    return this.#once('required', [], () => {
      const own = [...this.#parts].flatMap((part) => stringsIn(part.required))
      const shared = this.alternatives.flatMap((group) => {
        const lists = group.filter((branch) => branch.allows('object')).map(({required}) => new Set(required))
        return [...(lists[0] ?? [])].filter((name) => lists.every((names) => names.has(name)))
      })
      return [...new Set([...own, ...shared])]
    })
  }

  /** Undefined when nothing narrows the type. */
  get types(): Set<string> | undefined {
    return this.#once<Set<string> | undefined>('types', new Set(), () => {
      const ofGroups = this.alternatives.map((group) => unionOf(group.map(({types}) => types)))
      const limits = [...[...this.#parts].map(ownTypes), ...ofGroups].filter((types) => types !== undefined)
      return limits.length > 0 ? limits.reduce(intersectionOf) : undefined
    })
  }

  get unions(): Union[] {
    return (this.#unions ??= [...this.#parts].flatMap((owner) =>
      ['anyOf', 'oneOf']
        .map((keyword) => ({branches: asArray(owner[keyword]).map((node) => this.at(node)), keyword, owner}))
        .filter(({branches}) => branches.length > 0),
    ))
  }

  allows(type: string): boolean {
    return this.types?.has(type) ?? true
  }

  /** The shape of another part of the same schema. */
  at(node: unknown): Shape {
    return this.shapes.get(node) ?? new Shape(node, this.root, this.shapes)
  }

  /** Whether the schema names this key, itself or by a pattern. */
  declares(name: string): boolean {
    if (this.hasProperty(name)) return true
    return this.#openParts.some((part) => patternSchemas(part, name).length > 0)
  }

  /** Whether `properties` names this key. */
  hasProperty(name: string): boolean {
    return (this.#names ??= new Set(this.propertyNames)).has(name)
  }

  item(index: number): Shape {
    // All the items after a tuple share one shape, however long the list.
    const isInTuple = this.#allParts.some((part) => index < tupleOf(part).length)
    return this.#child(isInTuple ? `[${index}]` : '[]', () => ({
      groups: this.alternatives.map((group) => group.map((branch) => branch.item(index))),
      nodes: [...this.#parts].map((part) => itemSchema(part, index)),
    }))
  }

  /** The same place, with each union cut down to the branches that `select` gives. */
  keeping(select: (union: Union) => Shape[]): Shape {
    if (this.unions.length === 0) return this
    if (!this.#withoutUnions) {
      // A schema that is only a union then adds no level, so a chain of them narrows to its one last branch.
      const allOf = [...this.#parts].map(withoutLinks).filter((part) => Object.keys(part).length > 0)
      this.#withoutUnions = this.at(allOf.length > 0 ? {allOf} : undefined)
    }
    const kept = this.unions.map((union) => this.#combine('anyOf', select(union)))
    return this.#combine('allOf', [this.#withoutUnions, ...kept])
  }

  /** The value of an annotation such as `default`, from the nearest schema that has it. */
  keyword(name: string): unknown {
    return this.#once<unknown>(`keyword ${name}`, undefined, () => {
      const own = [...this.#parts].find((part) => part[name] !== undefined)
      const filled = this.#branches.filter(({isNull}) => !isNull)
      return own ? own[name] : filled.length === 1 ? filled[0]!.keyword(name) : undefined
    })
  }

  /** The values of a keyword such as `minimum`, from each schema that holds whichever branch is taken. */
  keywords(name: string): unknown[] {
    return [...new Set([...this.#parts].map((part) => part[name]))].filter((value) => value !== undefined)
  }

  /** Pass undefined for a key that is not declared. */
  property(name?: string): Shape {
    const key = name !== undefined && this.declares(name) ? name : undefined
    const pick = (part: JsonObject): unknown[] => {
      const named = key === undefined ? [] : [getOwn(asObject(part.properties), key), ...patternSchemas(part, key)]
      return named.some((schema) => schema !== undefined) ? named : [part.additionalProperties]
    }
    return this.#child(key === undefined ? '*' : `.${key}`, () => {
      const {groups, parts} = (this.#index ??= {
        groups: this.alternatives.map(
          (group) =>
            new NameIndex(group, (branch) => (branch.#openParts.length > 0 ? undefined : branch.propertyNames)),
        ),
        parts: new NameIndex([...this.#parts], (part) =>
          isOpen(part) ? undefined : Object.keys(asObject(part.properties)),
        ),
      })
      return {
        groups: groups.map((group) => group.about(key).map((branch) => branch.property(key))),
        nodes: parts.about(key).flatMap(pick),
      }
    })
  }

  requires(name: string): boolean {
    return (this.#requiredNames ??= new Set(this.required)).has(name)
  }

  /** Its own schemas, and those of its branches at any depth. */
  get #allParts(): JsonObject[] {
    return this.#once('allParts', [], () => {
      const ofBranches = this.#branches.flatMap((branch) => branch.#allParts)
      return [...new Set([...this.#parts, ...ofBranches])]
    })
  }

  get #branches(): Shape[] {
    return this.alternatives.flat()
  }

  get #openParts(): JsonObject[] {
    return this.#once('openParts', [], () => this.#allParts.filter(isOpen))
  }

  /** The shape one step down: all that the parts say of that place, and for each group what any branch says. */
  #child(step: string, gather: () => {groups: Shape[][]; nodes: unknown[]}): Shape {
    return this.#once(`child ${step}`, this.at(undefined), () => {
      const {groups, nodes} = gather()
      const ofParts = nodes.map((node) => this.at(node))
      const ofGroups = groups.map((group) => this.#combine('anyOf', group))
      return this.#combine('allOf', [...ofParts, ...ofGroups])
    })
  }

  /** The same members give the same shape, so a walk down a recursive union comes back to one that it has seen. */
  #combine(keyword: Combinator, shapes: Shape[]): Shape {
    const flat = shapes.flatMap((shape) => (shape.#combines?.keyword === keyword ? shape.#combines.members : shape))
    const members = [...new Set(flat)].filter(({isBlank}) => !isBlank)
    if (members.length < 2) return members[0] ?? this.at(undefined)
    const key = `${keyword} ${members
      .map((shape) => shape.#id)
      .sort()
      .join()}`
    const combined = this.shapes.get(key) ?? this.at({[keyword]: members.map(({node}) => node)})
    combined.#combines = {keyword, members}
    this.shapes.set(key, combined)
    return combined
  }

  /** Computes once. A schema that refers to itself meets `whileComputing` instead of looping. */
  #once<T>(name: string, whileComputing: T, compute: () => T): T {
    if (this.#known.has(name)) return this.#known.get(name) as T
    if (depth === DEEPEST_UNION) return whileComputing
    depth++
    try {
      return this.#known.set(name, whileComputing).set(name, compute()).get(name) as T
    } finally {
      depth--
    }
  }
}

function unionOf(sets: Array<Set<string> | undefined>): Set<string> | undefined {
  return sets.includes(undefined) ? undefined : new Set(sets.flatMap((set) => [...set!]))
}

function intersectionOf(first: Set<string>, second: Set<string>): Set<string> {
  const has = (set: Set<string>, type: string): boolean => set.has(type) || (type === 'integer' && set.has('number'))
  return new Set([...first, ...second].filter((type) => has(first, type) && has(second, type)))
}
