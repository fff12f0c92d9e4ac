// Finds missing required properties. Ajv is imported on first use, so that it can load while a server starts.
import type {JsonObject} from '../json/values.js'
import {objectsIn} from './objects.js'
import type {Shape} from './shape.js'

/** What is missing in the objects that were given, each as a path or as a choice between paths. */
export async function findMissing(rootShape: Shape, root: JsonObject): Promise<string[]> {
  const {lacking} = await import('./required-validator.js')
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

/** Ajv's first compilation is its slowest, so it is done while a server starts. */
export function warmUpAjv(): void {
  void import('./required-validator.js').then(({lacking}) => lacking({}, ['name']))
}
