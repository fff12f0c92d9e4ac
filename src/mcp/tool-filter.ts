// Which of a server's tools a caller may see and call.
import {asObject, type JsonObject} from '../json/values.js'
import {foldName} from '../text/suggest.js'

/** A name may hold `*`, which stands for any text. */
export interface ToolFilter {
  /** All, if this is undefined. */
  allowed?: string[]
  /** Wins over `allowed`. */
  denied?: string[]
  /** Only the tools that the server marks with `readOnlyHint`. */
  isReadOnly?: boolean
}

export function isOpen({allowed, denied = [], isReadOnly}: ToolFilter): boolean {
  return allowed === undefined && denied.length === 0 && !isReadOnly
}

/** The tools that pass. `tools` is the whole list, as the server sent it. */
export function filterTools<T extends JsonObject>(filter: ToolFilter, tools: T[]): T[] {
  if (isOpen(filter)) return tools
  const names = tools.map(({name}) => String(name))
  const allowsName = nameTest(filter, names)
  const isUnsafe = new Set(filter.isReadOnly ? tools.filter((tool) => !isReadOnly(tool)).map(({name}) => name) : [])
  return tools.filter(({name}) => allowsName(String(name)) && !isUnsafe.has(name))
}

/**
 * Judges by name alone. A denied name that matches none of `listed` is taken for a typo, and denies the names that
 * differ from it only in case, `_` or `-`. With no list, every denied name is taken so.
 */
export function nameTest({allowed, denied = []}: ToolFilter, listed: string[] = []): (name: string) => boolean {
  const typos = denied.filter((pattern) => !listed.some((name) => matches(pattern, name))).map(foldName)
  return (name) =>
    (allowed?.some((pattern) => matches(pattern, name)) ?? true) &&
    !denied.some((pattern) => matches(pattern, name)) &&
    !typos.some((pattern) => matches(pattern, foldName(name)))
}

/** The denied names that keep no listed tool out. */
export function idleDenials({denied = []}: ToolFilter, listed: string[]): string[] {
  return denied.filter((pattern) => !listed.some((name) => matches(foldName(pattern), foldName(name))))
}

export function isReadOnly({annotations}: JsonObject): boolean {
  return asObject(annotations).readOnlyHint === true
}

/** Not by a regular expression, which many stars and a server's long name would keep busy. */
function matches(pattern: string, name: string): boolean {
  const [first = '', ...middle] = pattern.split('*')
  const last = middle.pop()
  if (last === undefined) return name === first
  let at = name.startsWith(first) ? first.length : Infinity
  for (const part of middle) {
    const found = name.indexOf(part, at)
    at = found === -1 || at === Infinity ? Infinity : found + part.length
  }
  return at <= name.length - last.length && name.endsWith(last)
}
