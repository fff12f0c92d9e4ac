// What one schema says by its own keywords, in any draft. No reference is followed here.
import {asArray, isObject, type JsonObject, jsonTypeOf, stringsIn} from '../json/values.js'

const JSON_TYPES = new Set(['array', 'boolean', 'integer', 'null', 'number', 'object', 'string'])
const LINKS = new Set(['$dynamicRef', '$recursiveRef', '$ref', 'allOf', 'anyOf', 'oneOf'])

/** What a schema says itself, without the keywords that bring in other schemas for the same place. */
export function withoutLinks(part: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(part).filter(([keyword]) => !LINKS.has(keyword)))
}

/** Whether it has a schema for keys that it does not name. */
export function isOpen({additionalProperties, patternProperties}: JsonObject): boolean {
  return isObject(additionalProperties) || isObject(patternProperties)
}

export function tupleOf(part: JsonObject): unknown[] {
  return asArray(part.prefixItems ?? part.items)
}

export function ownChoices(part: JsonObject): unknown[][] {
  if (part.const !== undefined) return [[part.const]]
  return Array.isArray(part.enum) ? [part.enum] : []
}

export function ownTypes(part: JsonObject): Set<string> | undefined {
  const declared = stringsIn([part.type].flat()).filter((type) => JSON_TYPES.has(type))
  const types = declared.length > 0 ? declared : ownChoices(part).flat().map(jsonTypeOf)
  return types.length > 0 ? new Set(part.nullable === true ? [...types, 'null'] : types) : undefined
}

/** The schema of a list's item at that index. */
export function itemSchema(part: JsonObject, index: number): unknown {
  return tupleOf(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items)
}

/** Whether all its properties are in its own `properties`, so that they can be read without a Shape. */
export function isFlat({$ref, allOf, anyOf, oneOf}: JsonObject): boolean {
  return !($ref ?? allOf ?? anyOf ?? oneOf)
}
