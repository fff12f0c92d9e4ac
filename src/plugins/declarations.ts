// Checks the `mcpcli` block of a plugin's package.json.
import {isObject, type JsonObject} from '../json/values.js'
import type {PluginDeclaration} from '../plugin-api.js'
import {nearNames} from '../text/suggest.js'

const API_VERSION = 1

const isText = (value: unknown): boolean => typeof value === 'string' && value !== ''
const isListOf = (value: unknown, pattern: RegExp): boolean =>
  value === undefined || (Array.isArray(value) && value.every((item) => typeof item === 'string' && pattern.test(item)))

type Rules = Record<string, [holds: (value: unknown) => boolean, expected: string]>

const COMMON: Rules = {name: [isText, 'a name'], module: [isText, 'the path of a module']}
const RULES: Record<'renderers' | 'transports', Rules> = {
  renderers: {
    ...COMMON,
    block: [isText, 'a block type, such as "image"'],
    mimeType: [
      (value) => value === undefined || isListOf([value], /^[^/\s]+\/[^/\s]+$/),
      'a type such as "text/csv" or "image/*"',
    ],
  },
  transports: {
    ...COMMON,
    extensions: [(value) => isListOf(value, /^\.[^./]+$/), 'a list such as [".lua"]'],
    schemes: [(value) => isListOf(value, /^[a-z][a-z\d+.-]*$/), 'a list such as ["ws", "wss"]'],
  },
}

/** The declarations that hold, and a line for each that does not. */
export function readDeclaration(block: unknown): {declaration: PluginDeclaration; faults: string[]} {
  const declaration: PluginDeclaration = {apiVersion: API_VERSION}
  if (!isObject(block)) return {declaration, faults: ['its "mcpcli" block is not an object']}
  if (block.apiVersion !== API_VERSION)
    return {
      declaration,
      faults: [
        `its apiVersion is ${JSON.stringify(block.apiVersion) ?? 'missing'}, and this mcpcli knows ${API_VERSION}`,
      ],
    }

  const faults = misspeltKeys(block, ['apiVersion', ...Object.keys(RULES)], 'the "mcpcli" block')
  for (const [kind, rules] of Object.entries(RULES)) {
    const entries = block[kind] ?? []
    if (!Array.isArray(entries)) faults.push(`"${kind}" must be a list`)
    else {
      const sound = entries.filter((entry: unknown, index) => {
        const found = faultsOf(entry, rules, `${kind}[${index}]`)
        faults.push(...found)
        return found.length === 0
      })
      Object.assign(declaration, {[kind]: sound as JsonObject[]})
    }
  }
  return {declaration, faults}
}

function faultsOf(entry: unknown, rules: Rules, place: string): string[] {
  if (!isObject(entry)) return [`${place} must be an object`]
  const broken = Object.entries(rules).filter(([key, [holds]]) => !holds(entry[key]))
  return [
    ...misspeltKeys(entry, Object.keys(rules), place),
    ...broken.map(([key, [, expected]]) => `${place}.${key} must be ${expected}`),
  ]
}

/** A misspelt `mimeType` would widen a claim. A key that is like none of ours, such as `description`, does no harm. */
function misspeltKeys(object: JsonObject, known: string[], place: string): string[] {
  return Object.keys(object).flatMap((key) => {
    const meant = known.includes(key) ? undefined : nearNames(key, known)[0]
    return meant ? `${place} has the key ${JSON.stringify(key)}, which should be "${meant}"` : []
  })
}
