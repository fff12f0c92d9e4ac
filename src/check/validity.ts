// Whether a validator would take a schema. Compiling is slow, so it is kept for what cannot be told without it.
import {messageOf} from '../errors.js'
import {asObject, asString, isObject, type JsonObject} from '../json/values.js'
import {resolveReference} from '../schema/references.js'
import {compileSchema, metaSchemaErrors} from '../schema/validator.js'
import {truncate} from '../text/escape.js'
import type {Subschema} from './subschemas.js'

/** They change what a reference points to. */
const SCOPING = ['$dynamicAnchor', '$dynamicRef', '$recursiveAnchor', '$recursiveRef', 'id']

/** What is wrong, by JSON Pointer. */
export function validityFaults(root: JsonObject, subschemas: Subschema[]): Map<string, string> {
  const faults = metaSchemaErrors(root)
  const add = (pointer: string, fault: string | undefined): void => {
    if (fault !== undefined && !faults.has(pointer)) faults.set(pointer, fault)
  }
  for (const {node, pointer} of subschemas) {
    if (typeof node.pattern === 'string') add(`${pointer}/pattern`, patternFault(node.pattern))
    for (const pattern of Object.keys(asObject(node.patternProperties)))
      add(`${pointer}/patternProperties`, patternFault(pattern))
  }

  if (subschemas.some(needsCompiling)) {
    if (faults.size === 0) add('', compileFault(root))
    return faults
  }
  const followed = new Set<unknown>()
  for (const {node, pointer} of subschemas)
    if (typeof node.$ref === 'string') add(`${pointer}/$ref`, referenceFault(node, root, followed))
  return faults
}

function needsCompiling({node, pointer}: Subschema): boolean {
  const isLocal = asString(node.$ref)?.startsWith('#') ?? true
  const isScoped = SCOPING.some((keyword) => keyword in node) || ('$id' in node && pointer !== '')
  return !isLocal || isScoped || ('nullable' in node && !('type' in node))
}

function compileFault(root: JsonObject): string | undefined {
  try {
    compileSchema(root, true)
    return undefined
  } catch (error) {
    return `does not compile: ${truncate(messageOf(error), 300)}`
  }
}

function patternFault(pattern: string): string | undefined {
  try {
    new RegExp(pattern, 'u')
    return undefined
  } catch (error) {
    return `is no pattern for JavaScript: ${truncate(messageOf(error), 300)}`
  }
}

/** `followed` holds the references that an earlier call has been through. */
function referenceFault(start: JsonObject, root: JsonObject, followed: Set<unknown>): string | undefined {
  const target = resolveReference(start, root)
  if (!isObject(target) && typeof target !== 'boolean')
    return `points to no schema: ${truncate(String(start.$ref), 200)}`
  const chain = new Set<unknown>()
  let node: unknown = start
  for (; isObject(node) && !followed.has(node); node = resolveReference(node, root)) {
    followed.add(node)
    chain.add(node)
  }
  return chain.has(node) ? 'leads into a loop of references that never reaches a schema' : undefined
}
