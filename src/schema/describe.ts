// A schema in a few words, for prompts, lists and completion.
import {stringifyJson} from '../json/exact.js'
import {oneLine} from '../text/escape.js'
import type {Shape} from './shape.js'

const DEEPEST_ITEM_TYPE = 3

/** `integer`, `string[]`, `number|null`. */
export function typeLabel(shape: Shape, depth = 0): string {
  const label = (type: string): string => {
    const item = type === 'array' && depth < DEEPEST_ITEM_TYPE ? typeLabel(shape.item(0), depth + 1) : 'any'
    return item === 'any' ? type : item.includes('|') ? `(${item})[]` : `${item}[]`
  }
  return [...(shape.types ?? [])].map(label).join('|') || 'any'
}

/** A value as the user would type it after `key=`. */
export function asTyped(value: unknown): string {
  return typeof value === 'string' ? value : stringifyJson(value)
}

/** The choices and the default, where there are any. */
export function valueNotes(shape: Shape): string[] {
  const choices = shape.choices.length > 0 || !shape.types?.has('array') ? shape.choices : shape.item(0).choices
  const fallback = shape.keyword('default')
  return [
    choices.length > 0 ? `one of: ${choices.map(asTyped).join(', ')}` : '',
    fallback === undefined ? '' : `default: ${fallback === '' ? '""' : asTyped(fallback)}`,
  ]
    .filter(Boolean)
    .map(oneLine)
}

/** The declared and the required properties, in the schema's order. */
export function fieldNames(shape: Shape): string[] {
  return [...new Set([...shape.propertyNames, ...shape.required])]
}
