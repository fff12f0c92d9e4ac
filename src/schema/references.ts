// Follows a $ref inside its own schema. One that points elsewhere is never fetched.
import {unescape} from 'node:querystring'

import {asString, getOwn, isContainer, isObject, type JsonObject, stringsIn} from '../json/values.js'
import {pointerSteps} from './path.js'

const LONGEST_RELATIVE_PATH = 20
const indexes = new WeakMap<JsonObject, Map<string, JsonObject>>()

export function resolveReference(node: JsonObject, root: JsonObject): unknown {
  const reference = asString(node.$ref ?? node.$dynamicRef ?? node.$recursiveRef)
  if (reference === undefined) return undefined
  const [base = '', fragment = ''] = reference.split('#')
  const document = base ? namesIn(root).get(base) : root
  if (fragment === '' || document === undefined) return document
  if (!fragment.startsWith('/')) return namesIn(document).get(`#${fragment}`)

  const steps = pointerSteps(unescape(fragment))
  return steps.reduce<unknown>((parent, step) => (isContainer(parent) ? getOwn(parent, step) : undefined), document)
}

/** The schemas inside one, by `#anchor`, and by their `$id` and each ending of it that a relative reference may use. */
function namesIn(root: JsonObject): Map<string, JsonObject> {
  if (indexes.has(root)) return indexes.get(root)!
  const index = new Map<string, JsonObject>()
  const pending: unknown[] = [root]
  for (const node of pending) {
    if (isObject(node)) for (const name of namesOf(node)) if (!index.has(name)) index.set(name, node)
    if (isContainer(node)) for (const member of Object.values(node)) pending.push(member)
  }
  indexes.set(root, index)
  return index
}

function namesOf({$anchor, $dynamicAnchor, $id, id}: JsonObject): string[] {
  const endings = stringsIn([$id, id]).flatMap((own) => {
    const parts = own.replace(/#$/, '').split('/')
    return [parts.join('/'), ...parts.slice(-LONGEST_RELATIVE_PATH).map((_, at, last) => last.slice(at).join('/'))]
  })
  return [...stringsIn([$anchor, $dynamicAnchor]).map((anchor) => `#${anchor}`), ...endings]
}
