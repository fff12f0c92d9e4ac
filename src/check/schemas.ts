// The faults in one JSON Schema.
import {messageOf} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {asArray, asObject, isObject, type JsonObject} from '../json/values.js'
import {dottedPath} from '../schema/path.js'
import {Shape} from '../schema/shape.js'
import {compileSchema, validationErrors} from '../schema/validator.js'
import {truncate} from '../text/escape.js'
import {type Finding, finding} from './findings.js'

const MAPS = ['$defs', 'definitions', 'patternProperties', 'properties']
const LISTS = ['allOf', 'anyOf', 'items', 'oneOf', 'prefixItems']
const SINGLES = ['additionalProperties', 'items']
// The branches of a small schema can combine in very many ways.
const MOST_SHAPES = 10_000

export function checkSchema(schema: JsonObject, place: string): Finding[] {
  const undeclared = undeclaredRequired(Shape.of(schema)).map((path) =>
    finding('undeclared-required', place, `${path} is required, but not declared.`),
  )
  try {
    compileSchema(schema, true)
    return [...undeclared, ...checkDefaults(schema, place)]
  } catch (error) {
    return [finding('invalid-schema', place, `It does not compile: ${truncate(messageOf(error), 300)}`), ...undeclared]
  }
}

/** Each fault under its shortest path. */
function undeclaredRequired(root: Shape): string[] {
  const prefixes = new Map([[root, '']])
  const visit = (shape: Shape, prefix: string): unknown =>
    prefixes.size < MOST_SHAPES && !prefixes.has(shape) && prefixes.set(shape, prefix)
  const paths: string[] = []
  for (const [shape, prefix] of prefixes) {
    paths.push(...shape.required.filter((name) => !shape.declares(name)).map((name) => prefix + name))
    for (const name of shape.propertyNames) visit(shape.property(name), `${prefix}${name}.`)
    if (shape.types?.has('array')) visit(shape.item(0), `${prefix}0.`)
  }
  return paths
}

/** All in one compilation: a schema whose property N refers to the place of default N. */
function checkDefaults(schema: JsonObject, place: string): Finding[] {
  const defaults = [...subschemas(schema, '')].filter(([, node]) => node.default !== undefined)
  if (defaults.length === 0) return []
  const {$id: _id, $schema, id: _oldId, ...inner} = schema
  const idKey = String($schema).includes('draft-04') ? 'id' : '$id'
  const base = typeof schema[idKey] === 'string' ? schema[idKey].replace(/#$/, '') : 'urn:mcpcli:checked'
  const properties = defaults.map(([pointer], index) => [
    index,
    {$ref: `${base}#${pointer.split('/').map(encodeURIComponent).join('/')}`},
  ])
  const wrapper = {
    $schema,
    definitions: {checked: {...inner, [idKey]: base}},
    properties: Object.fromEntries(properties) as JsonObject,
  }
  const misfits = validationErrors(wrapper, {...defaults.map(([, node]) => node.default)})

  return defaults.flatMap(([pointer, node], index) => {
    const misfit = misfits.find((text) => Number.parseInt(text) === index)?.replace(/^\d+[ .]/, '')
    const where = dottedPath(pointer.replaceAll('/properties/', '/')) || 'the schema'
    return misfit
      ? [
          finding(
            'invalid-default',
            place,
            `The default of ${where}, ${truncate(stringifyJson(node.default), 60)}, does not fit: ${misfit}.`,
          ),
        ]
      : []
  })
}

function* subschemas(node: unknown, pointer: string): Generator<[string, JsonObject]> {
  if (!isObject(node)) return
  yield [pointer, node]
  for (const key of SINGLES) yield* subschemas(node[key], `${pointer}/${key}`)
  for (const key of LISTS)
    for (const [index, child] of asArray(node[key]).entries()) yield* subschemas(child, `${pointer}/${key}/${index}`)
  for (const key of MAPS)
    for (const [name, child] of Object.entries(asObject(node[key])))
      yield* subschemas(child, `${pointer}/${key}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`)
}
