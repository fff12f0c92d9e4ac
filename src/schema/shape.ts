// What a JSON Schema says about one place in a value, seen through $ref, allOf, anyOf and oneOf.
// It reads any draft and never fails: what it cannot follow counts as "anything".
import {asArray, asObject, asString, getOwn, isObject, type JsonObject, jsonTypeOf, stringsIn} from '../json/values.js'
import {patternSchemas} from './patterns.js'
import {resolveReference} from './references.js'

const JSON_TYPES = new Set(['array', 'boolean', 'integer', 'null', 'number', 'object', 'string'])
// A chain of unions is followed by recursion, which must end before the stack does.
const DEEPEST_UNION = 300
const roots = new WeakMap<JsonObject, Shape>()
let depth = 0

type Combinator = 'allOf' | 'anyOf'

export class Shape {
  /** Set on a shape that stands for no one schema, but for several taken together. */
  #combines?: {keyword: Combinator; members: Shape[]}
  readonly #id: number
  /** Each group is one anyOf or oneOf. */
  readonly #groups: unknown[][] = []
  /** The schemas that all hold here. */
  readonly #parts = new Set<JsonObject>()
  readonly #known = new Map<string, unknown>()

  private constructor(
    private readonly node: unknown,
    private readonly root: JsonObject,
    private readonly shapes: Map<unknown, Shape>,
  ) {
    const pending = [node]
    for (const part of pending) {
      if (!isObject(part) || this.#parts.has(part)) continue
      this.#parts.add(part)
      pending.push(resolveReference(part, root), ...asArray(part.allOf))
      for (const group of [part.anyOf, part.oneOf]) if (asArray(group).length > 0) this.#groups.push(asArray(group))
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
    return this.#groups.map((group) => group.map((node) => this.#shapeOf(node)))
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
        const [first = [], ...rest] = group.filter((branch) => branch.allows('object')).map(({required}) => required)
        return first.filter((name) => rest.every((names) => names.includes(name)))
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

  allows(type: string): boolean {
    return this.types?.has(type) ?? true
  }

  /** Whether the schema names this key, itself or by a pattern. */
  declares(name: string): boolean {
    if (this.propertyNames.includes(name)) return true
    return this.#allParts.some((part) => patternSchemas(part, name).length > 0)
  }

  item(index: number): Shape {
    // All the items after a tuple share one shape, however long the list.
    const isInTuple = this.#allParts.some((part) => index < tupleOf(part).length)
    return this.#child(
      isInTuple ? `[${index}]` : '[]',
      (part) => [tupleOf(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items)],
      (branch) => branch.item(index),
    )
  }

  /** The value of an annotation such as `default`, from the nearest schema that has it. */
  keyword(name: string): unknown {
    return this.#once<unknown>(`keyword ${name}`, undefined, () => {
      const own = [...this.#parts].find((part) => part[name] !== undefined)
      const filled = this.#branches.filter(({types}) => types?.size !== 1 || !types.has('null'))
      return own ? own[name] : filled.length === 1 ? filled[0]!.keyword(name) : undefined
    })
  }

  /** Pass undefined for a key that is not declared. */
  property(name?: string): Shape {
    const key = name !== undefined && this.declares(name) ? name : undefined
    const pick = (part: JsonObject): unknown[] => {
      const named = key === undefined ? [] : [getOwn(asObject(part.properties), key), ...patternSchemas(part, key)]
      return named.some((schema) => schema !== undefined) ? named : [part.additionalProperties]
    }
    return this.#child(key === undefined ? '*' : `.${key}`, pick, (branch) => branch.property(key))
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

  /** The shape one step down: all that the parts say of that place, and for each group what any branch says. */
  #child(step: string, ofPart: (part: JsonObject) => unknown[], ofBranch: (branch: Shape) => Shape): Shape {
    return this.#once(`child ${step}`, this.#shapeOf(undefined), () => {
      const ofParts = [...this.#parts].flatMap(ofPart).map((node) => this.#shapeOf(node))
      const ofGroups = this.alternatives.map((group) => this.#combine('anyOf', group.map(ofBranch)))
      return this.#combine('allOf', [...ofParts, ...ofGroups])
    })
  }

  /** The same members give the same shape, so a walk down a recursive union comes back to one that it has seen. */
  #combine(keyword: Combinator, shapes: Shape[]): Shape {
    const flat = shapes.flatMap((shape) => (shape.#combines?.keyword === keyword ? shape.#combines.members : shape))
    const members = [...new Set(flat)].filter(({isBlank}) => !isBlank)
    if (members.length < 2) return members[0] ?? this.#shapeOf(undefined)
    const key = `${keyword} ${members
      .map((shape) => shape.#id)
      .sort()
      .join()}`
    const combined = this.shapes.get(key) ?? this.#shapeOf({[keyword]: members.map(({node}) => node)})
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

  #shapeOf(node: unknown): Shape {
    return this.shapes.get(node) ?? new Shape(node, this.root, this.shapes)
  }
}

function tupleOf(part: JsonObject): unknown[] {
  return asArray(part.prefixItems ?? part.items)
}

function ownChoices(part: JsonObject): unknown[][] {
  if (part.const !== undefined) return [[part.const]]
  return Array.isArray(part.enum) ? [part.enum] : []
}

function ownTypes(part: JsonObject): Set<string> | undefined {
  const declared = stringsIn([part.type].flat()).filter((type) => JSON_TYPES.has(type))
  const types = declared.length > 0 ? declared : ownChoices(part).flat().map(jsonTypeOf)
  return types.length > 0 ? new Set(part.nullable === true ? [...types, 'null'] : types) : undefined
}

function unionOf(sets: Array<Set<string> | undefined>): Set<string> | undefined {
  return sets.includes(undefined) ? undefined : new Set(sets.flatMap((set) => [...set!]))
}

function intersectionOf(first: Set<string>, second: Set<string>): Set<string> {
  const has = (set: Set<string>, type: string): boolean => set.has(type) || (type === 'integer' && set.has('number'))
  return new Set([...first, ...second].filter((type) => has(first, type) && has(second, type)))
}
