// Walks a value and its schema together. It follows the value, so it ends on a recursive schema.
import {isContainer, isObject, type JsonObject} from '../json/values.js'
import {narrow} from './discriminators.js'
import type {Shape} from './shape.js'

export interface PlacedObject {
  object: JsonObject
  /** What goes before one of its keys in a pair: `edits.0.` */
  prefix: string
  /** Narrowed by the object's discriminators. */
  shape: Shape
}

/** Each object that the schema says anything about, outermost first. */
export function objectsIn(rootShape: Shape, root: unknown): PlacedObject[] {
  const found: PlacedObject[] = []
  const visit = (declared: Shape, value: unknown, prefix: string): void => {
    if (declared.isBlank) return
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries())
        if (isContainer(item)) visit(declared.item(index), item, `${prefix}${index}.`)
    } else if (isObject(value)) {
      const shape = narrow(declared, value)
      found.push({object: value, prefix, shape})
      for (const [key, member] of Object.entries(value))
        if (isContainer(member)) visit(shape.property(key), member, `${prefix}${key}.`)
    }
  }
  visit(rootShape, root, '')
  return found
}
