// When two requests count as the same, and how far apart they are when they do not.
import {compareNumber, splitNumber} from 'lossless-json'

import {ExactNumber} from '../../json/exact.js'
import {asObject, getOwn, isContainer, isObject, type JsonObject, withoutNulls} from '../../json/values.js'

/** Text that is equal for equal values, whatever the order of their keys and the spelling of their numbers. */
export function canonical(value: unknown): string {
  if (value instanceof ExactNumber) return canonicalNumber(value.digits)
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`
  if (!isObject(value)) return JSON.stringify(value) ?? ''
  const keys = Object.keys(value).filter((key) => value[key] !== undefined)
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)
    .join()}}`
}

function canonicalNumber(digits: string): string {
  const rounded = Number(digits)
  const isHeld = Number.isFinite(rounded) && compareNumber(String(rounded), digits) === 0
  return isHeld ? String(rounded) : `(${Object.values(splitNumber(digits)).join()})`
}

/** The parameters that say what is asked, without those that only say who asks and how. */
export function essenceOf(params: unknown): JsonObject {
  const {_meta, arguments: values, inputResponses, task, ...rest} = withoutNulls(asObject(params))
  const answers = Object.entries(asObject(inputResponses)).map(([key, result]) => [key, answerIn({result})] as const)
  const isEmpty = isObject(values) && Object.keys(values).length === 0
  return {
    ...rest,
    arguments: isEmpty ? undefined : values,
    inputResponses: answers.length > 0 ? Object.fromEntries(answers) : undefined,
    // How long a client wants its task to be kept does not change the result.
    task: task === undefined ? undefined : {},
  }
}

/** What a response to a question says. Each client words a refusal in its own way. */
export function answerIn({error, result}: JsonObject): JsonObject {
  const {_meta, ...answer} = withoutNulls(asObject(result))
  return error == null ? answer : {error: 'refused'}
}

export interface Difference {
  path: string
  recorded: unknown
  wanted: unknown
}

/** The innermost places at which two values differ. */
export function* differences(recorded: unknown, wanted: unknown, path = ''): Generator<Difference> {
  const [first, second] = [recorded ?? (isObject(wanted) ? {} : recorded), wanted ?? (isObject(recorded) ? {} : wanted)]
  const keys = isContainer(first) && isContainer(second) ? Object.keys({...first, ...second}) : []
  if (keys.length === 0 || Array.isArray(first) !== Array.isArray(second)) {
    if (canonical(recorded) !== canonical(wanted)) yield {path, recorded, wanted}
    return
  }
  for (const key of keys)
    yield* differences(getOwn(first as object, key), getOwn(second as object, key), path ? `${path}.${key}` : key)
}
