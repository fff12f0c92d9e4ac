// All that there is to know of a tool, for a person.
import {asPairs, exampleArguments} from '../arguments/example.js'
import {stringifyJson} from '../json/exact.js'
import {asObject, asString} from '../json/values.js'
import type {Tool} from '../mcp/tools.js'
import {toolCommand} from '../schema/check-arguments.js'
import {fieldNames, typeLabel} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import type {Paint} from '../terminal/paint.js'
import {printLine} from '../text/command-line.js'
import {oneLine} from '../text/escape.js'
import {fieldLines} from './fields.js'

const HINTS = {
  destructiveHint: 'destructive',
  idempotentHint: 'idempotent',
  openWorldHint: 'open world',
  readOnlyHint: 'read-only',
}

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
    ...section(
      'Call it',
      callLines(name, Shape.of(inputSchema), serverWords).map((line) => `  ${line}`),
    ),
  ]
}

function callLines(name: string, shape: Shape, serverWords: string[]): string[] {
  const withInput = (path: string): string => toolCommand('call', name, [...serverWords, '--input', path])
  const lines = exampleArguments(shape).map((values) => {
    const pairs = asPairs(values, shape)
    if (pairs) return toolCommand('call', name, serverWords, pairs)
    return `${printLine(stringifyJson(values))} | ${withInput('-')}`
  })
  return lines.length > 0 ? [...new Set(lines)] : [withInput('FILE')]
}
