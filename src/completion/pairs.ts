// Completes `key=value` from a schema.
import {draftArguments, shapeAt} from '../arguments/build.js'
import {parsePair} from '../arguments/grammar.js'
import type {ValuePair} from '../arguments/raw.js'
import {summaryOf} from '../explore/tool-summary.js'
import {stringifyJson} from '../json/exact.js'
import {asArray, asObject, getOwn, isContainer} from '../json/values.js'
import {asTyped, fieldNames, typeLabel} from '../schema/describe.js'
import {narrow} from '../schema/discriminators.js'
import {Shape} from '../schema/shape.js'
import {type Candidate, plain, prefixed} from './candidate.js'

// With `=` after it, such a key would be read as another key, or as `key@=file` or `key:=json`.
const UNTYPABLE_KEY = /^$|=|[:@]$/

/** `others` are the other pairs on the line. */
export function pairCandidates(schema: unknown, typed: string, others: string[]): Candidate[] {
  const shape = Shape.of(schema)
  const known = draftArguments(others.flatMap(readPair), shape)
  const [, key, separator] = /^([^=]*?)(:?=)/.exec(typed) ?? []
  if (key !== undefined)
    return prefixed(key + separator!, plain(valuesOf(shapeAt(key, shape, known), separator === ':=')))
  const given = others.map((word) => word.replace(/[:@]?=.*/s, ''))
  return keysOf(shape, known, '', typed, given)
}

/** No file is read, and a word that is not a pair yet says nothing. */
function readPair(word: string): ValuePair[] {
  try {
    const pair = parsePair(word)
    return pair.kind === 'file' ? [] : [pair]
  } catch {
    return []
  }
}

/** `known` is what the line already says of this object. */
function keysOf(declared: Shape, known: unknown, parent: string, typed: string, given: string[]): Candidate[] {
  const shape = narrow(declared, asObject(known))
  const names = new Set([...shape.required, ...fieldNames(shape)].filter((name) => !UNTYPABLE_KEY.test(name)))
  return [...names].flatMap((name) => {
    const [key, inner] = [parent + name, shape.property(name)]
    const value = getOwn(asObject(known), name)
    if (given.includes(key)) return []
    const goesOn = (step: string): string | undefined => [typed, ...given].find((word) => word.startsWith(key + step))
    const description = describe(inner, shape.requires(name))

    if (inner.types?.has('array')) {
      const index = typed.startsWith(key) ? /^(?:\.\d+|\[\d*\])\./.exec(typed.slice(key.length))?.[0] : undefined
      if (index) {
        const at = Number(/\d+/.exec(index)?.[0] ?? asArray(value).length)
        return keysOf(inner.item(at), asArray(value)[at], key + index, typed, index === '[].' ? [] : given)
      }
      const isAppended = goesOn('[') ?? goesOn('.') ?? !inner.item(0).types?.has('object')
      if (isAppended && inner.types.size === 1 + Number(inner.types.has('null')))
        return {description, isPartial: true, word: `${key}[]=`}
    }
    if (goesOn('.') && fieldNames(inner).length > 0) return keysOf(inner, value, `${key}.`, typed, given)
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
