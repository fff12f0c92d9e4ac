// Ajv's check of `required`. It looks at nothing else, so it holds whatever the schema's draft.
import type {ValidateFunction} from 'ajv'

import type {JsonObject} from '../json/values.js'
import check from './required-check.js'

const validate = check as unknown as ValidateFunction

/** The names among these that the object does not have. */
export function lacking(object: JsonObject, names: string[]): string[] {
  return validate({names, object}) ? [] : validate.errors!.map(({params}) => params.missingProperty as string)
}
