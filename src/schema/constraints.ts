// What schemas demand of one value, with $ref and allOf folded in. Unlike a Shape, it never blends a union's branches.
import {roundedValue} from '../json/exact.js'
import {Fingerprints} from '../json/fingerprint.js'
import {asArray, asObject, isObject, type JsonObject, jsonTypeOf, stringsIn} from '../json/values.js'
import {RANGE_KEYWORDS} from './ranges.js'
import {resolveReference} from './references.js'
import {validationErrors} from './validator.js'

export interface Union {
  branches: unknown[]
  keyword: 'anyOf' | 'oneOf'
}

export interface Constraints {
  /** Every keyword that refuses no value, from the nearest schema that has it. */
  annotations: JsonObject
  /** Schemas that all hold, cut down to the keywords that can refuse a value. A schema always gives the same object. */
  parts: JsonObject[]
  unions: Union[]
}

/** One schema, with the schemas that it includes by $ref and allOf not yet read. */
type Split = Constraints & {included: unknown[]}

export const ASSERTIONS = new Set([
  ...RANGE_KEYWORDS,
  ...`type nullable const enum multipleOf pattern format not if then else
    items prefixItems additionalItems unevaluatedItems uniqueItems contains
    properties required additionalProperties unevaluatedProperties patternProperties propertyNames
    dependentRequired dependentSchemas dependencies`.split(/\s+/),
])
export const DEFINITIONS = ['$defs', 'definitions']
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef']

const TYPE_KEYWORDS = ['const', 'enum', 'nullable', 'type']
/** The schema `false`, as a part. */
const NOTHING = {type: []}

export class ConstraintReader {
  readonly #enums = new WeakMap<JsonObject, Map<number, unknown>>()
  readonly #splits = new Map<JsonObject, Split>()

  /** Readers whose values are compared with each other share their `prints`. */
  constructor(
    readonly root: JsonObject,
    readonly prints = new Fingerprints(),
  ) {}

  read(schemas: unknown[]): Constraints {
    const found: Constraints = {annotations: {}, parts: [], unions: []}
    const pending = new Set(schemas)
    for (const schema of pending) {
      if (schema === false) found.parts.push(NOTHING)
      if (!isObject(schema)) continue
      const {annotations, included, parts, unions} = this.#followAliases(schema)
      found.annotations = {...annotations, ...found.annotations}
      found.parts.push(...parts)
      found.unions.push(...unions)
      for (const next of included) pending.add(next)
    }
    return {...found, parts: [...new Set(found.parts)]}
  }

  /** By fingerprint, the values that every enum and const allows. Undefined when there is neither. */
  valuesOf(parts: JsonObject[]): Map<number, unknown> | undefined {
    const [shortest, ...others] = parts.flatMap((part) => this.#enumOf(part) ?? []).sort((a, b) => a.size - b.size)
    if (!shortest) return undefined
    const [types, accepts] = [typesOf(parts), acceptorOf(parts)]
    const isAllowed = ([print, value]: [number, unknown]): boolean =>
      others.every((other) => other.has(print)) &&
      (types?.some((type) => covers(type, typeOf(value))) ?? true) &&
      accepts(value) !== false
    return new Map([...shortest].filter(isAllowed))
  }

  #enumOf(part: JsonObject): Map<number, unknown> | undefined {
    const values = part.const === undefined ? part.enum : [part.const]
    if (Array.isArray(values) && !this.#enums.has(part))
      this.#enums.set(part, new Map(values.map((value) => [this.prints.of(value), value])))
    return this.#enums.get(part)
  }

  /** A schema that only includes one other is pointed at the end of its chain, so that no chain is walked twice. */
  #followAliases(schema: JsonObject): Split {
    const aliases = new Set<Split>()
    let next: unknown = schema
    while (isObject(next)) {
      const split = this.#split(next)
      if (split.included.length !== 1 || split.parts.length + split.unions.length > 0 || aliases.has(split)) break
      aliases.add(split)
      next = split.included[0]
    }
    let inherited = {}
    for (const alias of [...aliases].reverse()) {
      inherited = alias.annotations = {...inherited, ...alias.annotations}
      alias.included = [next]
    }
    return this.#split(schema)
  }

  #split(schema: JsonObject): Split {
    const known = this.#splits.get(schema)
    if (known) return known
    const target = resolveReference(schema, this.root)
    const split: Split = {annotations: {}, included: target === undefined ? [] : [target], parts: [], unions: []}
    const [assertions, annotations]: [Array<[string, unknown]>, Array<[string, unknown]>] = [[], []]
    for (const [keyword, value] of Object.entries(schema)) {
      if (ASSERTIONS.has(keyword)) assertions.push([keyword, value])
      else if (keyword === 'allOf') split.included = split.included.concat(asArray(value))
      else if (keyword === 'anyOf' || keyword === 'oneOf') split.unions.push({branches: asArray(value), keyword})
      else if (REFERENCES.includes(keyword) ? target === undefined : !DEFINITIONS.includes(keyword))
        annotations.push([keyword, value])
    }
    split.annotations = Object.fromEntries(annotations)
    if (assertions.length > 0) split.parts.push(Object.fromEntries(assertions))
    this.#splits.set(schema, split)
    return split
  }
}

/** What the parts say under one keyword. */
export function valuesAt(parts: JsonObject[], keyword: string): unknown[] {
  return parts.map((part) => part[keyword]).filter((value) => value !== undefined)
}

/** The schemas of each name under a keyword such as `properties`. */
export function membersAt(parts: JsonObject[], keyword: string): Map<string, unknown[]> {
  const members = new Map<string, unknown[]>()
  for (const part of parts)
    for (const [name, schema] of Object.entries(asObject(part[keyword]))) {
      if (!members.has(name)) members.set(name, [])
      members.get(name)!.push(schema)
    }
  return members
}

export function requiredOf(parts: JsonObject[]): Set<string> {
  return new Set(parts.flatMap((part) => stringsIn(part.required)))
}

/** The types that every part allows. Undefined when none names a type. */
export function typesOf(parts: JsonObject[]): string[] | undefined {
  let common: string[] | undefined
  for (const {nullable, type} of parts) {
    if (type === undefined) continue
    const [own, earlier] = [stringsIn([type, nullable === true && 'null'].flat()), common]
    const allows = (types: string[], name: string): boolean => types.some((wide) => covers(wide, name))
    common = earlier
      ? [...new Set([...earlier, ...own])].filter((name) => allows(earlier, name) && allows(own, name))
      : own
  }
  return common
}

/** Whether every value of the second type is one of the first. Undefined stands for any type. */
export function covers(wide: string | undefined, narrow: string | undefined): boolean {
  return wide === undefined || wide === narrow || (wide === 'number' && narrow === 'integer')
}

export function typeOf(value: unknown): string {
  return Number.isInteger(roundedValue(value)) ? 'integer' : jsonTypeOf(value)
}

export function hasOnlyType(parts: JsonObject[]): boolean {
  return parts.every((part) => Object.keys(part).every((keyword) => TYPE_KEYWORDS.includes(keyword)))
}

/** Tests a value against all but the parts' types and enums. The test gives undefined where it cannot tell. */
export function acceptorOf(parts: JsonObject[]): (value: unknown) => boolean | undefined {
  if (hasOnlyType(parts)) return () => true
  const keep = ([keyword]: [string, unknown]): boolean => !TYPE_KEYWORDS.includes(keyword)
  let schema: JsonObject | undefined = {
    allOf: parts.map((part) => Object.fromEntries(Object.entries(part).filter(keep))),
  }
  return (value) => {
    try {
      return schema && validationErrors(schema, value, 'first').length === 0
    } catch {
      // A part may refer to a schema outside itself, or hold a pattern that never ends.
      return (schema = undefined)
    }
  }
}
