// Every schema inside a schema.
import {asArray, asObject, isObject, type JsonObject} from '../json/values.js'
import {dottedPath, pointerStep} from '../schema/path.js'

export interface Subschema {
  /** Under `not` or `if`, where a schema is a question and no demand. */
  isTest: boolean
  node: JsonObject
  pointer: string
}

const SINGLES = `additionalItems additionalProperties contains contentSchema else if items not propertyNames then
  unevaluatedItems unevaluatedProperties`.split(/\s+/)
const LISTS = ['allOf', 'anyOf', 'items', 'oneOf', 'prefixItems']
const MAPS = ['$defs', 'definitions', 'dependencies', 'dependentSchemas', 'patternProperties', 'properties']

export function subschemasOf(root: JsonObject): Subschema[] {
  const found: Subschema[] = [{isTest: false, node: root, pointer: ''}]
  for (const {isTest, node, pointer} of found)
    for (const [keyword, value] of Object.entries(node)) {
      const add = (child: unknown, step: string): void => {
        if (isObject(child))
          found.push({
            isTest: isTest || keyword === 'not' || keyword === 'if',
            node: child,
            pointer: `${pointer}/${keyword}${step}`,
          })
      }
      if (SINGLES.includes(keyword)) add(value, '')
      if (LISTS.includes(keyword)) for (const [index, child] of asArray(value).entries()) add(child, `/${index}`)
      if (MAPS.includes(keyword))
        for (const [name, child] of Object.entries(asObject(value))) add(child, pointerStep(name))
    }
  return found
}

/** `size.width` for `/properties/size/properties/width`. */
export function nameOf(pointer: string): string {
  return dottedPath(pointer.replaceAll(/\/properties(\/[^/]*)/g, '$1')) || 'the schema'
}
