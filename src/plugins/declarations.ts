// Checks the `mcpcli` block of a plugin's package.json.
import type {PluginDeclaration} from '../plugin-api.js'
import {isObject, type JsonObject} from '../json/values.js'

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

  const faults: string[] = []
  for (const [kind, rules] of Object.entries(RULES)) {
    const entries = block[kind] ?? []
    if (!Array.isArray(entries)) faults.push(`"${kind}" must be a list`)
    else {
      const sound = entries.filter((entry: unknown, index) => {
        const broken = Object.entries(rules).filter(([key, [holds]]) => !isObject(entry) || !holds(entry[key]))
        faults.push(...broken.map(([key, [, expected]]) => `${kind}[${index}].${key} must be ${expected}`))
        return broken.length === 0
      })
      Object.assign(declaration, {[kind]: sound as JsonObject[]})
    }
  }
  return {declaration, faults}
}
