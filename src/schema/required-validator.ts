// Ajv's check of `required`. It gets a schema that says nothing else, so that it compiles whatever the draft.
import AjvCore, {type ErrorObject, type ValidateFunction} from 'ajv/dist/core.js'
import required from 'ajv/dist/vocabularies/validation/required.js'

import type {JsonObject} from '../json/values.js'

// Validators by the names that they require: a batch meets the same few again and again.
const compiled = new Map<string, ValidateFunction>()
const MOST_COMPILED = 500
let ajv: AjvCore.default | undefined

/** Those of the names that the object does not have. */
export function lacking(object: JsonObject, names: string[]): string[] {
  if (names.length === 0) return []
  const validate = compile(names)
  return validate(object) ? [] : validate.errors!.map(({params}: ErrorObject) => params.missingProperty as string)
}

function compile(names: string[]): ValidateFunction {
  const key = JSON.stringify(names)
  if (!compiled.has(key)) {
    if (compiled.size >= MOST_COMPILED) compiled.clear()
    if (compiled.size === 0) ajv = newAjv()
    compiled.set(key, ajv!.compile({required: names}))
  }
  return compiled.get(key)!
}

function newAjv(): AjvCore.default {
  return new AjvCore.default({
    allErrors: true,
    code: {optimize: false},
    keywords: [required.default],
    logger: false,
    messages: false,
    meta: false,
    ownProperties: true,
    strict: false,
    validateSchema: false,
  })
}
