// The checks before a call goes out.
import {CliError, messageOf} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {findMissing} from './required.js'
import {Shape} from './shape.js'
import {oneLine} from '../text/escape.js'
import {findUndeclared} from './undeclared.js'

export type Validation = 'full' | 'off' | 'required'

// A long list of objects may repeat one fault in every item.
const MOST_NAMED = 10

export interface Checked {
  inputSchema: JsonObject
  name: string
}

/**
 * Resolves to the values to send, and leaves `values` as it is. `serverWords`, such as `['-s', 'demo']`, name the
 * server in hints.
 */
export async function checkArguments(
  target: Checked,
  values: JsonObject,
  validation: Validation,
  warn: (text: string) => void,
  _serverWords?: string[],
): Promise<JsonObject> {
  if (validation === 'off') return values
  const name = oneLine(target.name)
  const shape = Shape.of(target.inputSchema)
  const undeclared = findUndeclared(shape, values)
  const typos = undeclared.filter(({meant}) => meant)
  if (typos.length > 0) {
    const message = `${name} has no argument ${someOf(typos.map(({path}) => path))}, so nothing was called.`
    const meant = someOf(typos.map(({meant}) => meant!))
    throw new CliError('MISSPELT_ARGUMENT', message, `Did you mean ${meant}? To send it as it is, pass --validate off.`)
  }

  const missing = await findMissing(shape, values)
  if (missing.length > 0) throw missingArguments(name, missing)
  if (validation === 'full') await checkWholeSchema(target, values)
  if (undeclared.length === 0) return values
  const paths = undeclared.map(({path}) => path)
  warn(`${name} does not declare ${someOf(paths)}. ${paths.length > 1 ? 'They are' : 'It is'} sent anyway.`)
  return values
}

function someOf(paths: string[]): string {
  const named = oneLine(paths.slice(0, MOST_NAMED).join(', '))
  return paths.length > MOST_NAMED ? `${named} and ${paths.length - MOST_NAMED} more` : named
}

export function missingArguments(name: string, missing: string[]): CliError {
  const message = `${name} is missing required argument${missing.length > 1 ? 's' : ''}: ${oneLine(missing.join(', '))}.`
  return new CliError('MISSING_ARGUMENT', message, 'Give each as key=value.')
}

async function checkWholeSchema({inputSchema, name}: Checked, values: JsonObject): Promise<void> {
  const {findMisfits} = await import('./validator.js')
  let misfits: string[]
  try {
    misfits = findMisfits(inputSchema, values)
  } catch (error) {
    const message = `The arguments cannot be checked against the whole schema of ${oneLine(name)}: ${oneLine(messageOf(error))}.`
    throw new CliError('INVALID_ARGUMENT', message, 'Drop --validate full to check the required arguments only.')
  }
  if (misfits.length === 0) return
  const message = `The arguments do not fit the schema of ${oneLine(name)}: ${oneLine(misfits.join('; '))}.`
  throw new CliError('INVALID_ARGUMENT', message, 'Correct them, or drop --validate full to let the server judge.')
}
