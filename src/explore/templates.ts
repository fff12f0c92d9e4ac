// Resource templates (RFC 6570): their variables, and the URI that some pairs make of one.
import type {ValuePair} from '../arguments/raw.js'
import {CliError, usageError} from '../errors.js'
import {isObject} from '../json/values.js'
import {asTyped} from '../schema/describe.js'
import {oneLine} from '../text/escape.js'
import {didYouMean} from '../text/suggest.js'

type Value = Record<string, string> | string | string[]

export interface Variable {
  /** `{?q}`, `{/path}` and their like drop out of the URI whole. `{id}` and `{+path}` would leave a hole. */
  isRequired: boolean
  name: string
}

export function variablesOf(template: string): Variable[] {
  return [...template.matchAll(/\{([+#./;?&]?)([^{}]+)\}/g)].flatMap(([, operator, list = '']) =>
    list
      .split(',')
      .map((word) => ({isRequired: operator === '' || operator === '+', name: word.replace(/[:*].*/s, '')})),
  )
}

export async function fillTemplate(template: string, pairs: ValuePair[]): Promise<string> {
  const variables = variablesOf(template)
  const names = [...new Set(variables.map(({name}) => name))]
  const shown = oneLine(template)
  if (names.length === 0)
    throw usageError(
      `${shown} is not a template, so it takes no key=value.`,
      'A template has variables, as in notes://{id}.',
    )

  const values = valuesOf(pairs)
  const unknown = Object.keys(values).find((name) => !names.includes(name))
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, names, `Its variables are: ${oneLine(names.join(', '))}.`)
    throw new CliError('MISSPELT_ARGUMENT', `${shown} has no variable "${oneLine(unknown)}".`, hint)
  }
  const missing = [...new Set(variables.flatMap(({isRequired, name}) => (isRequired && !(name in values) ? name : [])))]
  if (missing.length > 0) {
    const hint = oneLine(`Add ${missing.map((name) => `${name}=TEXT`).join(' ')}.`)
    throw new CliError('MISSING_ARGUMENT', `${shown} needs a value for ${oneLine(missing.join(', '))}.`, hint)
  }

  const {parseTemplate} = await import('url-template')
  try {
    return parseTemplate(template).expand(values)
  } catch (error) {
    if (!(error instanceof URIError)) throw error
    throw new CliError('INVALID_ARGUMENT', `A value for ${shown} ends in half a character.`, 'Give another value.')
  }
}

/** `key[]=x` appends to a list, and `key:=json` gives a list or a map at once. */
function valuesOf(pairs: ValuePair[]): Record<string, Value> {
  const values = Object.create(null) as Record<string, Value>
  for (const pair of pairs) {
    const name = pair.key.replace(/\[\]$/, '')
    const value = pair.kind === 'text' ? pair.text : pair.value
    const earlier = values[name]
    if (value === null) continue
    if (name === pair.key) values[name] = asValue(value)
    else if (Array.isArray(earlier)) earlier.push(asTyped(value))
    else values[name] = [asTyped(value)]
  }
  return values
}

function asValue(json: unknown): Value {
  if (Array.isArray(json)) return json.map(asTyped)
  if (!isObject(json)) return asTyped(json)
  return Object.fromEntries(Object.entries(json).map(([key, member]) => [key, asTyped(member)]))
}
