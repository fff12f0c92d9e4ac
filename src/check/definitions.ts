// The faults in what a server lists: its tools, prompts, resources and templates.
import {asArray, asObject, asString, isObject, type JsonObject} from '../json/values.js'
import {type ListName, LISTS} from '../mcp/list-kinds.js'
import {Shape} from '../schema/shape.js'
import {truncate} from '../text/escape.js'
import {type Finding, finding, type Rule} from './findings.js'
import {checkSchema} from './schemas.js'
import {type Fault, faultsAs, type SpecType} from './specification.js'
import {misspelling, Vocabulary} from './spelling.js'
import {templateFault, uriFault} from './uris.js'

interface Item {
  definition: JsonObject
  faults: Fault[]
  /** Its name or URI. */
  id?: string
  /** The keys that were meant by misspelt ones, whose absence is no further fault. */
  meant: Set<string>
  place: string
}

interface Kind {
  check: (item: Item) => Finding[]
  duplicate: Rule
  keys: Vocabulary
  noun: string
  type: SpecType
}

const COMMON_KEYS = 'name title description icons _meta'
const KINDS: Record<ListName, Kind> = {
  tools: {
    check: checkTool,
    duplicate: 'duplicate-name',
    keys: new Vocabulary(`${COMMON_KEYS} inputSchema outputSchema annotations execution`, 'icon'),
    noun: 'tool',
    type: 'Tool',
  },
  prompts: {
    check: checkPrompt,
    duplicate: 'duplicate-name',
    keys: new Vocabulary(`${COMMON_KEYS} arguments`, 'icon'),
    noun: 'prompt',
    type: 'Prompt',
  },
  resources: {
    check: ({id, place}) => findingIf('invalid-uri', place, id === undefined ? id : uriFault(id)),
    duplicate: 'duplicate-uri',
    keys: new Vocabulary(`${COMMON_KEYS} uri mimeType size annotations`, 'icon'),
    noun: 'resource',
    type: 'Resource',
  },
  resourceTemplates: {
    check: ({id, place}) => findingIf('invalid-template', place, id === undefined ? id : templateFault(id)),
    duplicate: 'duplicate-uri',
    keys: new Vocabulary(`${COMMON_KEYS} uriTemplate mimeType annotations`, 'icon'),
    noun: 'template',
    type: 'ResourceTemplate',
  },
}
const ANNOTATION_KEYS = new Vocabulary('title readOnlyHint destructiveHint idempotentHint openWorldHint')
const ARGUMENT_KEYS = new Vocabulary('name title description required')
const VALID_NAME = /^[\w.-]{1,128}$/
const PORTABLE_NAME = /^[\w-]{1,64}$/

/** `items` are as the server sent them, malformed and repeated ones too. */
export function checkDefinitions(list: ListName, items: unknown[]): Finding[] {
  const {check, duplicate, keys, noun, type} = KINDS[list]
  const ids = items.map((item) => asString(asObject(item)[LISTS[list].id]))
  const placeOf = (id: string): string => `${noun} ${truncate(id, 200)}`
  const ofItems = items.flatMap((item, index) => {
    const [definition, id] = [asObject(item), ids[index]]
    const place = id ? placeOf(id) : `${noun} number ${index + 1}`
    const faults = faultsAs(type, item)
    const typos = new Map(keys.typosIn(definition).map(([written, meant]) => [meant, written]))
    const meant = new Set(typos.keys())
    // Where a misspelt key leaves a required one missing, the error says so.
    const invalid = faults.map(({path, text}) => {
      const key = path.join('.')
      const written = definition[key] === undefined ? typos.get(key) : undefined
      if (written !== undefined) typos.delete(key)
      return finding(
        'invalid-message',
        place,
        written === undefined ? text : `${key} is missing: ${misspelling(written, key)}`,
      )
    })
    const misspelt = [...typos].map(([key, written]) => finding('misspelt-keyword', place, misspelling(written, key)))
    return [...invalid, ...misspelt, ...(isObject(item) ? check({definition, faults, id, meant, place}) : [])]
  })
  return [
    ...repeated(ids).map(([id, count]) => finding(duplicate, placeOf(id), `It is listed ${count} times.`)),
    ...ofItems,
  ]
}

function checkTool({definition, faults, id, meant, place}: Item): Finding[] {
  const [input, output] = ['inputSchema', 'outputSchema'].map((key) => {
    const reported = faults.filter(({path}) => path[0] === key).map(({path}) => `/${path.slice(1).join('/')}`)
    return isObject(definition[key]) ? checkSchema(definition[key], `${place}, ${key}`, reported) : undefined
  })
  const isExplained = meant.has('description') || faults.some(({path}) => path[0] === 'description')
  const isDescribed = isExplained || asString(definition.description)?.trim()
  const shape = Shape.of(definition.inputSchema)
  const bare = input?.meant.has('description')
    ? []
    : shape.propertyNames.filter((name) => !shape.property(name).description?.trim())
  return [
    ...(id === undefined ? [] : checkToolName(id, place)),
    ...checkSpelling(ANNOTATION_KEYS, definition.annotations, `${place}, annotations`),
    ...(input?.findings ?? []),
    ...(output?.findings ?? []),
    ...(isDescribed ? [] : [finding('missing-description', place, 'The tool has no description.')]),
    ...(bare.length > 0
      ? [finding('missing-description', `${place}, inputSchema`, `No description for ${bare.join(', ')}.`)]
      : []),
  ]
}

function checkToolName(name: string, place: string): Finding[] {
  if (!VALID_NAME.test(name)) return [finding('invalid-name', place, 'The specification does not allow this name.')]
  return PORTABLE_NAME.test(name)
    ? []
    : [finding('unportable-name', place, 'Some clients cannot pass this name to a model.')]
}

function checkPrompt({definition, place}: Item): Finding[] {
  const all = asArray(definition.arguments)
  const names = all.map((argument) => asString(asObject(argument).name))
  return [
    ...repeated(names).map(([name, count]) =>
      finding('duplicate-name', place, `It has ${count} arguments named ${name}.`),
    ),
    ...all.flatMap((argument, index) =>
      checkSpelling(ARGUMENT_KEYS, argument, `${place}, argument ${names[index] ?? index + 1}`),
    ),
  ]
}

function checkSpelling(keys: Vocabulary, object: unknown, place: string): Finding[] {
  return keys.typosIn(asObject(object)).map((typo) => finding('misspelt-keyword', place, misspelling(...typo)))
}

function findingIf(rule: Rule, place: string, message: string | undefined): Finding[] {
  return message === undefined ? [] : [finding(rule, place, message)]
}

function repeated(names: Array<string | undefined>): Array<[name: string, count: number]> {
  const counts = new Map<string, number>()
  for (const name of names) if (name !== undefined) counts.set(name, (counts.get(name) ?? 0) + 1)
  return [...counts].filter(([, count]) => count > 1)
}
