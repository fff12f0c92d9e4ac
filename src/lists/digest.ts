// What the cache keeps of a list: only what Tab shows, and none of the server's secrets.
import {LISTS, type ListName} from '../mcp/list-kinds.js'
import {summaryOf} from '../explore/tool-summary.js'
import {stringifyJson} from '../json/exact.js'
import {asString, isObject, type JsonObject} from '../json/values.js'
import type {Secrets} from '../text/secrets.js'

const MOST_LIST_LENGTH = 4 * 1024 * 1024
// A server may fill these from its environment, with credentials that mcpcli has never seen.
const SAMPLE_KEYWORDS = ['default', 'example', 'examples']
const SCHEMA_MAPS = new Set(['$defs', 'definitions', 'patternProperties', 'properties'])
const URL_CREDENTIALS = /:\/\/[^/\s:@]*:[^/\s]+@|[?&][\w-]*(?:key|password|secret|sig|signature|token)=[^{]/i

type Mask = (text: string) => string

/** Most lists hold no secret, and one search of the whole spares a search of each string. */
export function maskFor(json: string, secrets: Secrets): Mask {
  return secrets.mask(json) === json ? (text): string => text : (text): string => secrets.mask(text)
}

/** The lines that follow a cache file's header. Past the size limit, items lose their details and then are left out. */
export function digest(list: ListName, items: JsonObject[], mask: Mask): string {
  const {details, id} = LISTS[list]
  let room = MOST_LIST_LENGTH
  const fits = (line: string): boolean => line.length <= room && (room -= line.length) >= 0

  const isPublic = (uri: string): boolean => mask(uri) === uri && !URL_CREDENTIALS.test(uri)
  const rows = items
    .filter((item) => details !== undefined || isPublic(String(item[id])))
    .map((item) => {
      const summary = summaryOf(mask(asString(item.description ?? item.title) ?? ''))
      return {item, row: JSON.stringify([item[id], summary])}
    })
    .filter(({row}) => fits(row))
  const lines = details ? rows.map(({item}) => detailsLine(item[details] ?? null, mask)) : []
  return [`[${rows.map(({row}) => row).join(',')}]`, ...lines.map((line) => (fits(line) ? line : 'null')), ''].join(
    '\n',
  )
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
