// Loading Ajv and compiling a schema takes longer than the rest of a call. Most results fit a schema that uses only
// a few keywords, and that can be seen without it. Whatever is in doubt is left to Ajv.
import {ExactNumber} from '../json/exact.js'
import {asObject, getOwn, isObject, type JsonObject, jsonTypeOf} from '../json/values.js'
import {resolveReference} from './references.js'

// A $ref that loops ends here, and so does a value so large that Ajv is the faster way.
const DEEPEST = 64
const MOST_STEPS = 100_000

const ANNOTATIONS = /^(?:\$schema|\$defs|\$comment|definitions|title|description|default|examples|deprecated|x-.*)$/

/** True only when the value surely fits. */
export function plainlyFits(root: JsonObject, whole: unknown): boolean {
  let steps = 0
  return fits(root, whole, 0)

  function fits(schema: unknown, value: unknown, depth: number): boolean {
    if (depth > DEEPEST || ++steps > MOST_STEPS) return false
    if (!isObject(schema)) return schema === true
    for (const keyword in schema) if (!holds(keyword, schema, value, depth + 1)) return false
    return true
  }

  function holds(keyword: string, schema: JsonObject, value: unknown, depth: number): boolean {
    const rule = schema[keyword]
    switch (keyword) {
      case 'type':
        return Array.isArray(rule) ? rule.some((type) => hasType(value, type)) : hasType(value, rule)
      case 'const':
        return rule === value
      case 'enum':
        return Array.isArray(rule) && rule.includes(value)
      case 'minimum':
        return typeof value === 'number' && typeof rule === 'number' && value >= rule
      case 'maximum':
        return typeof value === 'number' && typeof rule === 'number' && value <= rule
      case 'required':
        return !isObject(value) || (Array.isArray(rule) && rule.every((key: string) => Object.hasOwn(value, key)))
      case 'properties':
        return everyMember(value, (key, member) => fits(getOwn(asObject(rule), key) ?? true, member, depth))
      case 'additionalProperties':
        return everyMember(
          value,
          (key, member) => Object.hasOwn(asObject(schema.properties), key) || fits(rule, member, depth),
        )
      case 'items':
        return !Array.isArray(value) || value.every((item) => fits(rule, item, depth))
      case 'allOf':
        return Array.isArray(rule) && rule.every((part) => fits(part, value, depth))
      case 'anyOf':
        return Array.isArray(rule) && rule.some((branch) => fits(branch, value, depth))
      case '$ref':
        return String(rule).startsWith('#/') && fits(resolveReference(schema, root), value, depth)
      default:
        return ANNOTATIONS.test(keyword)
    }
  }
}

function hasType(value: unknown, type: unknown): boolean {
  if (type !== 'integer') return jsonTypeOf(value) === type
  return value instanceof ExactNumber ? /^-?\d+$/.test(value.digits) : Number.isInteger(value)
}

function everyMember(value: unknown, test: (key: string, member: unknown) => boolean): boolean {
  if (isObject(value)) for (const key in value) if (!test(key, value[key])) return false
  return true
}
