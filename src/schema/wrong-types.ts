// Finds values that are of no type that the schema declares, and says how to write each.
import {roundedValue} from '../json/exact.js'
import {isContainer, jsonTypeOf} from '../json/values.js'
import {quoteWord} from '../text/command-line.js'
import {asTyped, fieldNames, mainType, placeholder, typeLabel} from './describe.js'
import type {PlacedObject} from './objects.js'
import type {Shape} from './shape.js'

export interface WrongType {
  path: string
  shape: Shape
  value: unknown
}

const LONGEST_SHOWN_VALUE = 40

export function fitsType(value: unknown, {types}: Shape): boolean {
  if (!types?.size || types.has(jsonTypeOf(value))) return true
  return types.has('integer') && Number.isInteger(roundedValue(value))
}

export function findWrongTypes(objects: PlacedObject[]): WrongType[] {
  const found: WrongType[] = []
  const visit = (value: unknown, shape: Shape, prefix: string, key: number | string): void => {
    if (!fitsType(value, shape)) found.push({path: prefix + key, shape, value})
    else if (Array.isArray(value) && !shape.isBlank) {
      const inner = `${prefix}${key}.`
      for (const [index, item] of value.entries()) visit(item, shape.item(index), inner, index)
    }
  }
  for (const {object, prefix, shape} of objects)
    for (const key of Object.keys(object)) visit(object[key], shape.property(key), prefix, key)
  return found
}

/** `labels takes string[], not a string. Write labels[]=bug.` */
export function explainWrongType({path, shape, value}: WrongType): string {
  const given = value === null ? 'null' : `${isContainer(value) ? 'an' : 'a'} ${jsonTypeOf(value)}`
  const fault = typeof value === 'number' && shape.allows('integer') ? 'a fraction' : given
  const form = mainType(shape) === 'boolean' ? `${path}=true or ${path}=false` : pairForm(path, shape, value)
  return `${path} takes ${typeLabel(shape)}, not ${fault}. Write ${form}.`
}

/** How a pair for this place is written, for a shell. A short `item` is shown as the item of a list. */
export function pairForm(path: string, shape: Shape, item?: unknown): string {
  const type = mainType(shape)
  const word = (key: string, text: string): string => quoteWord(`${key}=${text}`)
  if (type !== 'array' && type !== 'object') return word(path, placeholder(shape))

  const inner = type === 'array' ? shape.item(0) : shape
  const key = type === 'array' ? `${path}[]` : path
  if (mainType(inner) === 'object') {
    const [name] = [...inner.required, ...fieldNames(inner)]
    return name === undefined ? word(`${key}.KEY`, 'VALUE') : word(`${key}.${name}`, placeholder(inner.property(name)))
  }
  const text = item == null || isContainer(item) ? '' : asTyped(item)
  const isShown = text !== '' && text.length <= LONGEST_SHOWN_VALUE && !/^[[{]|[,\n]/.test(text)
  return word(key, isShown ? text : placeholder(inner))
}
