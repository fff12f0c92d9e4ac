// The regular expressions of a schema, which may be written for another language, or never end.
import {asObject, type JsonObject} from '../json/values.js'
import {withinTimeLimit} from './time-limit.js'

const KEY_MATCH_MS = 500

type KeyTest = (key: string) => boolean
const keyTests = new WeakMap<JsonObject, Array<[KeyTest, unknown]>>()

/** Undefined for a pattern in a dialect that JavaScript does not read. */
export function lenientRegExp(pattern: string): RegExp | undefined {
  // Outside Unicode mode JavaScript would take Python's \A and \Z for letters, and so refuse good values.
  for (const flags of /\\[AZzpPhQ]|\[:/.test(pattern) ? ['u'] : ['u', '']) {
    try {
      return new RegExp(pattern, flags)
    } catch {
      continue
    }
  }
  return undefined
}

/** The schemas that `patternProperties` gives this key. */
export function patternSchemas(schema: JsonObject, key: string): unknown[] {
  if (schema.patternProperties === undefined) return []
  if (!keyTests.has(schema)) {
    const entries = Object.entries(asObject(schema.patternProperties))
    keyTests.set(
      schema,
      entries.map(([pattern, member]) => [keyTestOf(pattern), member]),
    )
  }
  return keyTests.get(schema)!.flatMap(([matches, member]) => (matches(key) ? [member] : []))
}

/** A pattern that is unreadable, or was once too slow, matches nothing. */
function keyTestOf(pattern: string): KeyTest {
  let expression = lenientRegExp(pattern)
  // The time limit starts a thread for each key. A pattern with no group and few repeats cannot take long, so it has none.
  const isHarmless = !pattern.includes('(') && pattern.split(/[*+?{]/).length <= 3
  return (key) => {
    const test = (): boolean => expression?.test(key) ?? false
    try {
      return isHarmless || !expression ? test() : withinTimeLimit(test, KEY_MATCH_MS)
    } catch {
      expression = undefined
      return false
    }
  }
}
