// Checks a value against a whole schema, in the draft that the schema names.
import {Ajv, type ErrorObject, type Options, type ValidateFunction} from 'ajv'
import {Ajv2019} from 'ajv/dist/2019.js'
import {Ajv2020} from 'ajv/dist/2020.js'
import Ajv04 from 'ajv-draft-04'
import addFormats from 'ajv-formats'

import {roundedValue} from '../json/exact.js'
import {asString, isContainer, type JsonObject, setOwn} from '../json/values.js'
import {truncate} from '../text/escape.js'
import {dottedPath} from './path.js'
import {lenientRegExp} from './patterns.js'
import {withinTimeLimit} from './time-limit.js'

type AjvClass = new (options: Options) => Ajv
type Validator = (value: unknown) => ErrorObject[]

// Without these keywords, a check takes at most the size of the schema times that of the value.
const MAY_RUN_AWAY = /"(?:pattern|patternProperties|format|uniqueItems|\$\w*[rR]ef)":/

const strictAjvs = new Map<AjvClass, Ajv>()
const validators = {
  all: new WeakMap<JsonObject, Validator>(),
  first: new WeakMap<JsonObject, Validator>(),
}

// A pattern that JavaScript cannot read is left to the server.
const regExp = Object.assign(
  (pattern: string) => lenientRegExp(pattern) ?? {test: () => true, toString: () => pattern},
  {code: 'lenient'},
)
const LENIENT: Options = {code: {optimize: false, regExp}, meta: false, validateSchema: false}

/** Throws when the schema does not compile. `isStrict` also refuses what is merely outside the specification. */
export function compileSchema(schema: JsonObject, isStrict = false, allErrors = true): ValidateFunction {
  const {$async: _async, $schema, ...rest} = rounded(schema) as JsonObject
  const named = ajvFor(asString($schema) ?? '')
  if (isStrict) return compileStrictly(named, rest)

  // Many a schema is written in an older draft than it says, or than the default.
  const faults: unknown[] = []
  for (const Class of new Set([named, Ajv, Ajv04.default])) {
    try {
      return newAjv(Class, {...LENIENT, allErrors}).compile(rest)
    } catch (error) {
      faults.push(error)
    }
  }
  throw faults[0]
}

/**
 * What is wrong with the value, a line each; with `first`, only up to the first fault.
 * Throws when the schema does not compile, and a LIMIT error when the check takes too long.
 */
export function validationErrors(schema: JsonObject, value: unknown, extent: 'all' | 'first' = 'all'): string[] {
  const known = validators[extent]
  const validate = known.get(schema) ?? limitedValidator(schema, extent === 'all')
  known.set(schema, validate)
  // An error under `if` only says that `then` or `else` failed, and those have errors of their own.
  const errors = validate(rounded(value)).filter(({keyword}) => keyword !== 'if')
  return [...new Set(errors.map(describe))]
}

/** The time limit starts a thread for each check, so it is set only for a schema that could take very long. */
function limitedValidator(schema: JsonObject, allErrors: boolean): Validator {
  const limit = MAY_RUN_AWAY.test(JSON.stringify(schema)) ? withinTimeLimit : <T>(work: () => T): T => work()
  const validate = limit(() => compileSchema(schema, false, allErrors))
  return (value) => (limit(() => validate(value)) ? [] : validate.errors!)
}

/** Where a schema breaks the meta-schema of its draft, by JSON Pointer. Far quicker than compiling it. */
export function metaSchemaErrors(schema: JsonObject): Map<string, string> {
  const {$schema, ...rest} = rounded(schema) as JsonObject
  const ajv = strictAjv(ajvFor(asString($schema) ?? ''))
  const errors = ajv.validateSchema(rest) === true ? [] : ajv.errors!
  // A keyword with two forms fails as each, and as a whole. The first error at the deepest place says it best.
  const ancestors = new Set<string>()
  for (const {instancePath} of errors)
    for (const {index} of instancePath.matchAll(/\//g)) ancestors.add(instancePath.slice(0, index))
  const deepest = new Map<string, string>()
  for (const error of errors)
    if (!ancestors.has(error.instancePath) && !deepest.has(error.instancePath))
      deepest.set(error.instancePath, describe({...error, instancePath: ''}))
  return deepest
}

/** One for each draft, because its meta-schema takes far longer to compile than a tool's schema. */
function strictAjv(Class: AjvClass): Ajv {
  if (!strictAjvs.has(Class)) strictAjvs.set(Class, newAjv(Class, {allErrors: true, code: {optimize: false}}))
  return strictAjvs.get(Class)!
}

function compileStrictly(Class: AjvClass, schema: JsonObject): ValidateFunction {
  const ajv = strictAjv(Class)
  try {
    return ajv.compile(schema)
  } finally {
    // The next schema may use the same $id, and must not see this one's.
    ajv.removeSchema()
  }
}

function newAjv(Class: AjvClass, options: Options): Ajv {
  return addFormats.default(new Class({logger: false, ownProperties: true, strict: false, ...options}))
}

function ajvFor(dialect: string): AjvClass {
  if (dialect.includes('draft-04')) return Ajv04.default
  if (/draft-0[67]/.test(dialect)) return Ajv
  return dialect.includes('2019-09') ? Ajv2019 : Ajv2020
}

/** Ajv knows only doubles. Only the containers that hold an exact number are copied. */
function rounded(value: unknown): unknown {
  if (!isContainer(value)) return roundedValue(value)
  let copy: object | undefined
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = rounded(value[key])
    if (member !== value[key]) setOwn((copy ??= Array.isArray(value) ? value.slice() : {...value}), key, member)
  }
  return copy ?? value
}

function describe({instancePath, message, params}: ErrorObject): string {
  const detail: unknown = params.allowedValues ?? params.additionalProperty
  return `${dottedPath(instancePath)} ${message}${detail === undefined ? '' : `: ${truncate(JSON.stringify(detail), 500)}`}`.trim()
}
