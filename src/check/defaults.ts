// Defaults that break their own schema.
import type {JsonObject} from '../json/values.js'
import {validationErrors} from '../schema/validator.js'
import type {Subschema} from './subschemas.js'

/** The first error of each. All take one compilation, of a schema whose property N refers to the place of default N. */
export function defaultErrors(root: JsonObject, subschemas: Subschema[]): Map<Subschema, string> {
  const defaults = subschemas.filter(({node}) => node.default !== undefined)
  if (defaults.length === 0) return new Map()
  const {$id: _id, $schema, id: _oldId, ...inner} = root
  const idKey = String($schema).includes('draft-04') ? 'id' : '$id'
  const base = typeof root[idKey] === 'string' ? root[idKey].replace(/#$/, '') : 'urn:mcpcli:checked'
  const properties = defaults.map(({pointer}, index) => [
    index,
    {$ref: `${base}#${pointer.toWellFormed().split('/').map(encodeURIComponent).join('/')}`},
  ])
  const wrapper = {
    $schema,
    definitions: {checked: {...inner, [idKey]: base}},
    properties: Object.fromEntries(properties) as JsonObject,
  }

  const errors = new Map<Subschema, string>()
  for (const error of validationErrors(wrapper, {...defaults.map(({node}) => node.default)})) {
    const subschema = defaults[Number.parseInt(error)]!
    if (!errors.has(subschema)) errors.set(subschema, error.replace(/^\d+[ .]/, ''))
  }
  return errors
}
