// Walks a value and its schema together. It follows the value, so it ends on a recursive schema.
import {isContainer, isObject, type JsonObject} from '../json/values.js'
import type {Shape} from './shape.js'

export interface PlacedObject {
  object: JsonObject
  /** What goes before one of its keys in a pair: `edits.0.` */
  prefix: string
  shape: Shape
}

/** Each object that the schema says anything about, outermost first. */
export function* objectsIn(shape: Shape, value: unknown, prefix = ''): Generator<PlacedObject> {
  if (shape.isBlank) return
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      if (isContainer(item)) yield* objectsIn(shape.item(index), item, `${prefix}${index}.`)
  } else if (isObject(value)) {
    yield {object: value, prefix, shape}
    for (const [key, member] of Object.entries(value))
      if (isContainer(member)) yield* objectsIn(shape.property(key), member, `${prefix}${key}.`)
  }
}
