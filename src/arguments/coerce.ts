// Types the strings of a JSON object by the schema, for rows that came from a CSV file.
import {isObject, type JsonObject} from '../json/values.js'
import {narrow} from '../schema/discriminators.js'
import {Shape} from '../schema/shape.js'
import {typeText} from './typing.js'

/**
 * A string stays one where the schema names no type. An empty cell is no value, unless the property takes an empty
 * string: it is left out, or is null if the property is required and may be null.
 */
export function coerceArguments(inputSchema: JsonObject, values: JsonObject): JsonObject {
  return coerceObject(values, Shape.of(inputSchema))
}

function coerce(value: unknown, shape: Shape): unknown {
  if (shape.isBlank) return value
  if (typeof value === 'string') return shape.types?.size ? typeText(value, shape) : value
  if (Array.isArray(value)) return value.map((item, index) => coerce(item, shape.item(index)))
  return isObject(value) ? coerceObject(value, shape) : value
}

function coerceObject(object: JsonObject, declared: Shape): JsonObject {
  const shape = narrow(declared, object)
  const entries = Object.entries(object).flatMap(([key, value]): Array<[string, unknown]> => {
    if (value !== '') return [[key, coerce(value, shape.property(key))]]
    // A table has the columns of every branch, and a row leaves those of the other branches empty.
    if (declared.declares(key) && !shape.declares(key)) return []
    const field = shape.property(key)
    if (field.hasFreeString || field.choices.includes('')) return [[key, '']]
    return field.types?.has('null') && shape.requires(key) ? [[key, null]] : []
  })
  return Object.fromEntries(entries)
}
