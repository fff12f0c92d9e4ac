// Follows a $ref inside its own schema. One that points elsewhere is never fetched.
import {unescape} from 'node:querystring'

import {asString, getOwn, isContainer, isObject, type JsonObject} from '../json/values.js'
import {pointerSteps} from './path.js'

export function resolveReference(node: JsonObject, root: JsonObject): unknown {
  const reference = asString(node.$ref ?? node.$dynamicRef ?? node.$recursiveRef)
  if (reference === undefined) return undefined
  const [base = '', fragment = ''] = reference.split('#')
  const document = base ? find(root, ({$id, id}) => [$id, id].some((own) => sameDocument(own, base))) : root
  if (fragment === '' || document === undefined) return document
  if (!fragment.startsWith('/'))
    return find(
      document,
      ({$anchor, $dynamicAnchor, $id}) => [$anchor, $dynamicAnchor].includes(fragment) || $id === `#${fragment}`,
    )

  const steps = pointerSteps(unescape(fragment))
  return steps.reduce<unknown>((parent, step) => (isContainer(parent) ? getOwn(parent, step) : undefined), document)
}

function sameDocument(id: unknown, base: string): boolean {
  return typeof id === 'string' && `/${id.replace(/#$/, '')}`.endsWith(`/${base}`)
}

function find(root: unknown, matches: (node: JsonObject) => boolean): JsonObject | undefined {
  const pending = [root]
  for (const node of pending) {
    if (isObject(node) && matches(node)) return node
    if (isContainer(node)) for (const member of Object.values(node)) pending.push(member)
  }
  return undefined
}
