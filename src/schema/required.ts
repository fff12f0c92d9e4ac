// Finds missing required properties. Ajv gets a skeleton that says nothing else, so that it compiles whatever the draft.
import AjvCore, {type ErrorObject, type ValidateFunction} from 'ajv/dist/core.js'
import required from 'ajv/dist/vocabularies/validation/required.js'

import type {JsonObject} from '../json/values.js'
import {objectsIn} from './objects.js'
import type {Shape} from './shape.js'

// Validators by the names that they require: a batch meets the same few again and again.
const compiled = new Map<string, ValidateFunction>()
const MOST_COMPILED = 500
let ajv: AjvCore.default | undefined

/** What is missing in the objects that were given, each as a path or as a choice between paths. */
export function findMissing(rootShape: Shape, root: JsonObject): string[] {
  const missing: string[] = []
  for (const {object, prefix, shape} of objectsIn(rootShape, root)) {
    for (const name of lacking(object, shape.required)) missing.push(prefix + name)
    for (const choice of choicesOf(shape)) {
      if (choice.some((names) => lacking(object, names).length === 0)) continue
      const options = choice.map((names) => names.map((name) => prefix + name).join(' and '))
      missing.push(`either ${options.join(' or ')}`)
    }
  }
  return missing
}

/** For each anyOf or oneOf of several kinds of object, what each kind requires beyond what all do. */
function choicesOf(shape: Shape): string[][][] {
  const ownNames = (branch: Shape): string[] => branch.required.filter((name) => !shape.required.includes(name))
  return shape.alternatives
    .map((group) => group.filter((branch) => branch.allows('object')).map(ownNames))
    .filter((choice) => choice.length > 1)
}

function lacking(object: JsonObject, names: string[]): string[] {
  if (names.length === 0) return []
  const validate = compile(names)
  return validate(object) ? [] : validate.errors!.map(({params}: ErrorObject) => params.missingProperty as string)
}

/** Ajv's first compilation is its slowest, so it is done while a server starts. */
export function warmUpAjv(): void {
  lacking({}, ['name'])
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
