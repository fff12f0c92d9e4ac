// Completes `key=value` from a schema.
import {shapeAt} from '../arguments/build.js'
import {summaryOf} from '../explore/tool-summary.js'
import {stringifyJson} from '../json/exact.js'
import {isContainer} from '../json/values.js'
import {asTyped, fieldNames, typeLabel} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import {type Candidate, plain, prefixed} from './candidate.js'

// With `=` after it, such a key would be read as another key, or as `key@=file` or `key:=json`.
const UNTYPABLE_KEY = /^$|=|[:@]$/

/** `others` are the other pairs on the line. */
export function pairCandidates(schema: unknown, typed: string, others: string[]): Candidate[] {
  const shape = Shape.of(schema)
  const [, key, separator] = /^([^=]*?)(:?=)/.exec(typed) ?? []
  if (key !== undefined) return prefixed(key + separator!, plain(valuesOf(shapeAt(key, shape), separator === ':=')))
  const given = others.map((word) => word.replace(/[:@]?=.*/s, ''))
  return keysOf(shape, '', typed, given)
}

function keysOf(shape: Shape, parent: string, typed: string, given: string[]): Candidate[] {
  const names = new Set([...shape.required, ...fieldNames(shape)].filter((name) => !UNTYPABLE_KEY.test(name)))
  return [...names].flatMap((name) => {
    const [key, inner] = [parent + name, shape.property(name)]
    if (given.includes(key)) return []
    const goesOn = (step: string): string | undefined => [typed, ...given].find((word) => word.startsWith(key + step))
    const description = describe(inner, shape.required.includes(name))

    if (inner.types?.has('array')) {
      const index = typed.startsWith(key) ? /^(?:\.\d+|\[\d*\])\./.exec(typed.slice(key.length))?.[0] : undefined
      if (index) return keysOf(inner.item(0), key + index, typed, index === '[].' ? [] : given)
      const isAppended = goesOn('[') ?? goesOn('.') ?? !inner.item(0).types?.has('object')
      if (isAppended && inner.types.size === 1 + Number(inner.types.has('null')))
        return {description, isPartial: true, word: `${key}[]=`}
    }
    if (goesOn('.') && fieldNames(inner).length > 0) return keysOf(inner, `${key}.`, typed, given)
    return {description, isPartial: true, word: `${key}=`}
  })
}

function describe(shape: Shape, isRequired: boolean): string {
  const summary = summaryOf(shape.description)
  return `${typeLabel(shape)}${isRequired ? ', required' : ''}${summary && `: ${summary}`}`
}

function valuesOf(shape: Shape, asJson: boolean): string[] {
  const booleans = shape.choices.length === 0 && shape.types?.has('boolean') ? [true, false] : []
  const values = [...shape.choices, ...booleans]
  if (asJson) return values.map((value) => stringifyJson(value))
  // After `=`, null is only text wherever a string is allowed too.
  return values.filter((value) => !isContainer(value) && (value !== null || !shape.hasFreeString)).map(asTyped)
}
