// Compares two tool lists.
import {isDeepStrictEqual as isSame} from 'node:util'

import {getOwn, isObject, type JsonObject} from '../json/values.js'
import {type Change, changeOf, type Kind, KINDS} from './changes.js'
import {SchemaComparison, type Side} from './schemas.js'

const SIDES: Record<string, Side> = {inputSchema: 'input', outputSchema: 'output'}

/** The worst come first. The order of the tools is no change. */
export function diffTools(before: JsonObject[], after: JsonObject[]): Change[] {
  const [old, now] = [byName(before), byName(after)]
  const changes = [...new Set([...old.keys(), ...now.keys()])].flatMap((tool): Change[] => {
    if (!now.has(tool)) return [{kind: 'breaking', tool, path: '', message: 'was removed'}]
    if (!old.has(tool)) return [{kind: 'compatible', tool, path: '', message: 'was added'}]
    return diffTool(tool, old.get(tool)!, now.get(tool)!)
  })
  return KINDS.flatMap((kind) => changes.filter((change) => change.kind === kind))
}

/** A second tool of the same name is kept apart, or it could hide a change. */
function byName(tools: JsonObject[]): Map<string, JsonObject> {
  const named = new Map<string, JsonObject>()
  for (const tool of tools) {
    let name = String(tool.name)
    while (named.has(name)) name += ' (again)'
    named.set(name, tool)
  }
  return named
}

function diffTool(tool: string, before: JsonObject, after: JsonObject): Change[] {
  const changes: Change[] = []
  const note = (kind: Kind, path: string, message: string): void => void changes.push({kind, tool, path, message})
  for (const key of Object.keys({...before, ...after})) {
    const [old, now] = [getOwn(before, key), getOwn(after, key)]
    if (isSame(old, now)) continue
    const side = getOwn(SIDES, key) as Side | undefined
    const noted = changes.length
    if (side && isObject(old) && isObject(now)) {
      new SchemaComparison([old, now], side, note).run()
      if (changes.length === noted) note('unclassified', side, 'is written differently')
    } else if (side === 'output' && isObject(old)) note('breaking', side, 'is no longer declared')
    else if (side === 'output' && isObject(now)) note('compatible', side, 'is now declared')
    else if (side === 'input' && isObject(old ?? now))
      new SchemaComparison([(old ?? {}) as JsonObject, (now ?? {}) as JsonObject], side, note).run()
    if (changes.length === noted) note(changeOf(key, old, now)!.kind, '', changeOf(key, old, now)!.message)
  }
  return changes
}
