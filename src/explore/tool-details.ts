// All that there is to know of a tool, for a person.
import {join} from 'shlex'

import type {Tool} from '../mcp/tools.js'
import {stringifyJson} from '../json/exact.js'
import {asObject, asString} from '../json/values.js'
import {asTyped, fieldNames, typeLabel} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import {oneLine} from '../text/escape.js'
import type {Paint} from '../terminal/paint.js'
import {fieldLines} from './fields.js'

const HINTS = {
  destructiveHint: 'destructive',
  idempotentHint: 'idempotent',
  openWorldHint: 'open world',
  readOnlyHint: 'read-only',
}
const PLACEHOLDERS: Record<string, string> = {array: '[]', boolean: 'true', integer: '1', number: '1', object: '{}'}
const MOST_EXAMPLE_PAIRS = 1000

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
  const fields = (shape: Shape): string[] => fieldLines(shape, paint)
  const output = outputSchema && Shape.of(outputSchema)
  const pairs = examplePairs(Shape.of(inputSchema), '', 1)
  const call =
    /^-|=/.test(name) || pairs.some((pair) => pair.startsWith('-'))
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

/** `breadth` is how many pairs there would be if every object were like those above, which ends a recursion. */
function examplePairs(shape: Shape, prefix: string, breadth: number): string[] {
  return shape.required.flatMap((name) => {
    const field = shape.property(name)
    const [type = field.required.length > 0 ? 'object' : 'string'] = [...(field.types ?? [])].filter(
      (type) => type !== 'null',
    )
    const [inner, step] = type === 'array' ? [field.item(0), '.0.'] : [field, '.']
    const innerBreadth = breadth * (shape.required.length + 1)
    if (['array', 'object'].includes(type) && inner.required.length > 0 && innerBreadth < MOST_EXAMPLE_PAIRS)
      return examplePairs(inner, prefix + name + step, innerBreadth)
    const value =
      field.keyword('default') ?? field.choices[0] ?? (type === 'array' ? undefined : field.keyword('minimum'))
    const text = value === undefined ? (PLACEHOLDERS[type] ?? 'TEXT') : asTyped(value)
    return oneLine(text) === text ? `${prefix}${name}=${text}` : `${prefix}${name}:=${stringifyJson(value)}`
  })
}
