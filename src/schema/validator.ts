// Checks a value against a whole schema, in the draft that the schema names.
import {Ajv, type ErrorObject, type Options, type ValidateFunction} from 'ajv'
import {Ajv2019} from 'ajv/dist/2019.js'
import {Ajv2020} from 'ajv/dist/2020.js'
import Ajv04 from 'ajv-draft-04'
import addFormats from 'ajv-formats'

import {stringifyJson} from '../json/exact.js'
import {asString, type JsonObject} from '../json/values.js'
import {dottedPath} from './path.js'
import {lenientRegExp} from './shape.js'

const validators = new WeakMap<JsonObject, ValidateFunction>()

// A pattern that JavaScript cannot read is left to the server.
const regExp = Object.assign(
  (pattern: string) => lenientRegExp(pattern) ?? {test: () => true, toString: () => pattern},
  {code: 'lenient'},
)
const LENIENT: Options = {code: {regExp}, meta: false, validateSchema: false}

/** Throws when the schema does not compile. `isStrict` also refuses what is merely outside the specification. */
export function compileSchema(schema: JsonObject, isStrict = false): ValidateFunction {
  const {$async: _async, $schema, ...rest} = rounded(schema) as JsonObject
  const ajv = new (ajvFor(asString($schema) ?? ''))({
    allErrors: true,
    logger: false,
    strict: false,
    ...(!isStrict && LENIENT),
  })
  addFormats.default(ajv)
  return ajv.compile(rest)
}

/** What is wrong with the value, a line each. Throws when the schema does not compile. */
export function findMisfits(schema: JsonObject, value: unknown): string[] {
  if (!validators.has(schema)) validators.set(schema, compileSchema(schema))
  const validate = validators.get(schema)!
  return validate(rounded(value)) ? [] : [...new Set(validate.errors!.map(describe))]
}

function ajvFor(dialect: string): new (options: Options) => Ajv {
  if (dialect.includes('draft-04')) return Ajv04.default
  if (/draft-0[67]/.test(dialect)) return Ajv
  return dialect.includes('2019-09') ? Ajv2019 : Ajv2020
}

/** Ajv knows only doubles. */
function rounded(value: unknown): unknown {
  return JSON.parse(stringifyJson(value))
}

function describe({instancePath, message, params}: ErrorObject): string {
  const detail: unknown = params.allowedValues ?? params.additionalProperty
  return `${dottedPath(instancePath)} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`.trim()
}
