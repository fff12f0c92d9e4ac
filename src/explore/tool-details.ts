// All that there is to know of a tool, for a person.
import {join} from 'shlex'

import type {Tool} from '../client/tools.js'
import {stringifyJson} from '../json/exact.js'
import {asObject, asString} from '../json/values.js'
import {asTyped, fieldNames, typeLabel, valueNotes} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import {oneLine} from '../terminal/escape.js'
import type {Paint} from '../terminal/paint.js'

const HINTS = {
  destructiveHint: 'destructive',
  idempotentHint: 'idempotent',
  openWorldHint: 'open world',
  readOnlyHint: 'read-only',
}
const PLACEHOLDERS: Record<string, string> = {array: '[]', boolean: 'true', integer: '1', number: '1', object: '{}'}
const DEEPEST_EXAMPLE = 5

/** `serverWords` are the flags that choose the server in the line to paste. */
export function describeTool(tool: Tool, serverWords: string[], paint: Paint): string[] {
  const {definition, description, inputSchema, name, outputSchema} = tool
  const annotations = asObject(definition.annotations)
  const title = asString(definition.title ?? annotations.title)
  const hints = Object.entries(HINTS).flatMap(([key, label]) => (annotations[key] === true ? [label] : []))
  const section = (heading: string, lines: string[]): string[] => [
    '',
    paint.bold(heading),
    ...(lines.length > 0 ? lines : ['  none']),
  ]
  const fields = (shape: Shape): string[] => fieldLines(shape, '', paint, new Map())
  const output = outputSchema && Shape.of(outputSchema)
  const pairs = examplePairs(Shape.of(inputSchema), '', 0)
  const call =
    name.startsWith('-') || pairs.some((pair) => pair.startsWith('-'))
      ? [...serverWords, '--', name]
      : [name, ...serverWords]

  return [
    [paint.bold(oneLine(name)), title && `(${oneLine(title)})`, hints.length > 0 && `[${hints.join(', ')}]`]
      .filter(Boolean)
      .join(' '),
    ...(description?.trim() ? [description.trim()] : []),
    ...section('Arguments', fields(Shape.of(inputSchema))),
    ...(output
      ? section(
          'Output',
          fieldNames(output).length > 0 ? fields(output) : [`  ${typeLabel(output)}`, ...fields(output)],
        )
      : []),
    ...section('Call it', [`  mcpcli call ${join([...call, ...pairs])}`]),
  ]
}

/** Each key is written as a pair would name it. `shown` has the objects described so far, since schemas share and recur. */
function fieldLines(shape: Shape, prefix: string, paint: Paint, shown: Map<Shape, string>): string[] {
  const names = fieldNames(shape)
  const isList = names.length === 0 && shape.types?.has('array')
  const mark = isList
    ? shape.item(0)
    : names.map((name) => shape.property(name)).find(({types}) => types?.has('object') || types?.has('array'))
  if (isList && prefix.endsWith('.0.0.0.')) return []
  if (isList) return fieldLines(mark!, `${prefix}0.`, paint, shown)
  if (mark && shown.has(mark) && names.length > 0) {
    const earlier = shown.get(mark)!
    return [`  ${oneLine(prefix)}…  like ${earlier ? oneLine(earlier.slice(0, -1)) : 'the whole'}`]
  }
  if (mark) shown.set(mark, prefix)

  return names.flatMap((name) => {
    const field = shape.property(name)
    const notes = [typeLabel(field), shape.required.includes(name) && paint.red('required'), ...valueNotes(field)]
    return [
      `  ${paint.cyan(oneLine(prefix + name))}  ${notes.filter(Boolean).join('; ')}`,
      ...(field.description ? [`      ${oneLine(field.description)}`] : []),
      ...fieldLines(field, `${prefix}${name}.`, paint, shown),
    ]
  })
}

function examplePairs(shape: Shape, prefix: string, depth: number): string[] {
  return shape.required.flatMap((name) => {
    const field = shape.property(name)
    const [type = 'string'] = [...(field.types ?? [])].filter((type) => type !== 'null')
    const [inner, step] = type === 'array' ? [field.item(0), '.0.'] : [field, '.']
    if (inner.required.length > 0 && depth < DEEPEST_EXAMPLE)
      return examplePairs(inner, prefix + name + step, depth + 1)
    const value =
      field.keyword('default') ?? field.choices[0] ?? (type === 'array' ? undefined : field.keyword('minimum'))
    const text = value === undefined ? (PLACEHOLDERS[type] ?? 'TEXT') : asTyped(value)
    return oneLine(text) === text ? `${prefix}${name}=${text}` : `${prefix}${name}:=${stringifyJson(value)}`
  })
}
