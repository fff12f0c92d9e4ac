// The checks before a call goes out.
import {CliError, messageOf} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {findMissing} from '../schema/required.js'
import {Shape} from '../schema/shape.js'
import {oneLine} from '../terminal/escape.js'
import {findUndeclared} from './undeclared.js'

export type Validation = 'full' | 'off' | 'required'

export interface Checked {
  inputSchema: JsonObject
  name: string
}

export async function checkArguments(
  target: Checked,
  values: JsonObject,
  validation: Validation,
  warn: (text: string) => void,
): Promise<void> {
  if (validation === 'off') return
  const name = oneLine(target.name)
  const shape = Shape.of(target.inputSchema)
  const undeclared = findUndeclared(shape, values)
  const slips = undeclared.filter(({meant}) => meant)
  if (slips.length > 0) {
    const message = `${name} has no argument ${slips.map(({path}) => path).join(', ')}, so nothing was called.`
    const meant = oneLine(slips.map(({meant}) => meant).join(', '))
    throw new CliError('MISSPELT_ARGUMENT', message, `Did you mean ${meant}? To send it as it is, pass --validate off.`)
  }

  const missing = findMissing(shape, values)
  if (missing.length > 0) throw missingArguments(name, missing)
  if (validation === 'full') await checkWholeSchema(target, values)
  for (const {path} of undeclared) warn(`${name} does not declare ${oneLine(path)}. It is sent anyway.`)
}

export function missingArguments(name: string, missing: string[]): CliError {
  const message = `${name} is missing required argument${missing.length > 1 ? 's' : ''}: ${oneLine(missing.join(', '))}.`
  return new CliError('MISSING_ARGUMENT', message, 'Give each as key=value.')
}

async function checkWholeSchema({inputSchema, name}: Checked, values: JsonObject): Promise<void> {
  const {findMisfits} = await import('../schema/validator.js')
  let misfits: string[]
  try {
    misfits = findMisfits(inputSchema, values)
  } catch (error) {
    const message = `The schema of ${oneLine(name)} does not compile, so the arguments cannot be checked in full: ${messageOf(error)}.`
    throw new CliError('INVALID_ARGUMENT', message, 'Drop --validate full to check the required arguments only.')
  }
  if (misfits.length === 0) return
  const message = `The arguments do not fit the schema of ${oneLine(name)}: ${oneLine(misfits.join('; '))}.`
  throw new CliError('INVALID_ARGUMENT', message, 'Correct them, or drop --validate full to let the server judge.')
}
