// Completes the arguments of a prompt or a resource template, with the values that the server itself suggests.
import {variablesOf} from '../explore/templates.js'
import {asObject, type JsonObject, stringsIn} from '../json/values.js'
import {type Candidate, plain, prefixed} from './candidate.js'

const PLAIN_PAIR = /^([^=]*[^=:@])=(.*)$/s

/** Undefined unless `typed` is `key=…`. `others` are the line's other pairs, on which the values may depend. */
export async function suggestedValues(
  ref: JsonObject,
  typed: string,
  others: string[],
  ask: (params: JsonObject) => Promise<unknown>,
): Promise<Candidate[] | undefined> {
  const [, name, value] = PLAIN_PAIR.exec(typed) ?? []
  if (name === undefined) return undefined
  const given = others.map((word) => PLAIN_PAIR.exec(word)?.slice(1) ?? []).filter(([key]) => key && key !== name)
  const context = given.length > 0 && {context: {arguments: Object.fromEntries(given) as JsonObject}}
  const result = await ask({argument: {name, value}, ref, ...context})
  return prefixed(`${name}=`, plain(stringsIn(asObject(asObject(result).completion).values)))
}

export function schemaOfTemplate(template: string): JsonObject {
  const variables = variablesOf(template)
  return {
    properties: Object.fromEntries(variables.map(({name}) => [name, {type: 'string'}])),
    required: variables.filter(({isRequired}) => isRequired).map(({name}) => name),
  }
}
