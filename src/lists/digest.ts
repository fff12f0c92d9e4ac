// What the cache keeps of a list: only what Tab and search use, and none of the server's secrets.
import {stringifyJson} from '../json/exact.js'
import {asObject, isObject, type JsonObject, stringsIn} from '../json/values.js'
import {type ListName, LISTS} from '../mcp/list-kinds.js'
import {fieldNames} from '../schema/describe.js'
import {isFlat} from '../schema/keywords.js'
import {Shape} from '../schema/shape.js'
import {truncate} from '../text/escape.js'
import {findSecrets} from '../text/secret-shapes.js'
import type {Secrets} from '../text/secrets.js'
import {splitHumps} from './humps.js'

const MOST_LIST_LENGTH = 8 * 1024 * 1024
const LONGEST_DESCRIPTION = 1000
const LONGEST_ARGUMENT_TEXT = 400
const LONGEST_PHRASE = 100
// A server may fill these from its environment, with credentials that mcpcli has never seen.
const SAMPLE_KEYWORDS = ['default', 'example', 'examples']
const SCHEMA_MAPS = new Set(['$defs', 'definitions', 'patternProperties', 'properties'])

type Mask = (text: string) => string

/** Most lists hold no secret, and one search of the whole spares a search of each string. */
export function maskFor(json: string, secrets: Secrets): Mask {
  return secrets.mask(json) === json ? (text): string => text : (text): string => secrets.mask(text)
}

/** The body of a cache file. Past the size limit, items lose their details and then are left out. */
export function digest(list: ListName, items: JsonObject[], mask: Mask): string {
  const {details, id} = LISTS[list]
  let room = MOST_LIST_LENGTH
  const fits = (line: string): boolean => line.length <= room && (room -= line.length) >= 0

  const isPublic = (uri: string): boolean =>
    mask(uri) === uri && findSecrets(uri.replace(/\{[^{}]*\}/g, '')).every(({isGuess}) => isGuess)
  const briefOf = (item: JsonObject): JsonObject =>
    list === 'tools'
      ? briefTool(item, mask)
      : {description: shorten(item.description ?? item.title, 2 * LONGEST_PHRASE, mask), [id]: item[id]}
  const rows = items
    .filter((item) => details !== undefined || isPublic(String(item[id])))
    .map((item) => ({item, row: JSON.stringify(briefOf(item))}))
    .filter(({row}) => fits(row))
  const lines = details ? rows.map(({item}) => detailsLine(item[details] ?? null, mask)) : []
  const index = `[${rows.map(({row}) => row).join(',')}]`
  return [index, ...lines.map((line) => (fits(line) ? line : 'null')), ''].join('\n')
}

/** What ranks, filters and marks a tool. `argumentText` spares a search the parsing of every schema. */
export function briefTool(tool: JsonObject, mask: Mask): JsonObject {
  const {destructiveHint, readOnlyHint, title} = asObject(tool.annotations)
  const {visibility} = asObject(asObject(tool._meta).ui)
  const cut = (text: unknown, length: number): string | undefined => shorten(text, length, mask)
  const fields = fieldsOf(tool.inputSchema)
  // The names come first, since the text is cut.
  const words = [
    ...fields.map(([name]) => splitHumps(mask(name))),
    ...fields.map(([, field]) => cut(field.description, LONGEST_PHRASE)),
  ]
  return {
    _meta: Array.isArray(visibility) ? {ui: {visibility: stringsIn(visibility)}} : undefined,
    annotations: {destructiveHint: destructiveHint === true, readOnlyHint: readOnlyHint === true},
    argumentText: cut(words.join(' '), LONGEST_ARGUMENT_TEXT),
    description: cut(tool.description, LONGEST_DESCRIPTION),
    name: tool.name,
    title: cut(tool.title ?? title, LONGEST_PHRASE),
  }
}

function shorten(text: unknown, length: number, mask: Mask): string | undefined {
  return typeof text === 'string' ? truncate(mask(text.trim()), length) : undefined
}

function fieldsOf(schema: unknown): Array<[string, JsonObject]> {
  const root = asObject(schema)
  if (isFlat(root)) return Object.entries(asObject(root.properties)).map(([name, field]) => [name, asObject(field)])
  const shape = Shape.of(schema)
  return fieldNames(shape).map((name) => [name, {description: shape.property(name).description}])
}

function detailsLine(details: unknown, mask: Mask): string {
  const json = stringifyJson(details)
  const isClean = mask(json) === json && !SAMPLE_KEYWORDS.some((keyword) => json.includes(`"${keyword}":`))
  return isClean ? json : stringifyJson(withoutSecrets(details, mask))
}

function withoutSecrets(value: unknown, mask: Mask, key = ''): unknown {
  if (typeof value === 'string') return mask(value)
  if (Array.isArray(value))
    return value
      .map((item) => withoutSecrets(item, mask))
      .filter((item, index) => typeof item !== 'string' || item === value[index])
  if (!isObject(value)) return value

  const kept = Object.create(null) as JsonObject
  for (const name in value) {
    const isProperty = SCHEMA_MAPS.has(key)
    if (!isProperty && SAMPLE_KEYWORDS.includes(name)) continue
    const member = withoutSecrets(value[name], mask, isProperty ? '' : name)
    const isMaskedChoice = name === 'const' && typeof member === 'string' && member !== value[name]
    if (!isMaskedChoice) kept[name] = member
  }
  return kept
}
