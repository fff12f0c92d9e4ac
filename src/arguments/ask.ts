// Asks for each property of a schema: a tool's arguments, or a server's form.
import {CliError, usageError} from '../errors.js'
import {tryUserJson} from '../json/parse.js'
import {asString, isObject, type JsonObject, setOwn} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {fieldNames, typeLabel, valueNotes} from '../schema/describe.js'
import type {Shape} from '../schema/shape.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'
import {missingArguments} from '../schema/check-arguments.js'
import {typeText} from './typing.js'

// The lines of piped JSON come together, so a short silence means that there are no more.
const JSON_LINE_WAIT_MS = 200

/** The arguments when the user gave none. `timeoutSeconds` limits the wait for piped answers. */
export async function askForArguments(
  context: Context,
  name: string,
  shape: Shape,
  timeoutSeconds: number,
): Promise<JsonObject> {
  if (context.caller.stdinIsTerminal())
    return askForFields(context, name, shape, (prompt) => context.prompter.ask(prompt))
  if (shape.required.length === 0) return {}

  let isFirst = true
  return askForFields(context, name, shape, async (prompt) => {
    const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutSeconds * 1000) || FOREVER_MS, FOREVER_MS))
    const answer = await context.prompter.ask(prompt, {signal}).catch((error: unknown) => {
      if (!signal.aborted) throw error
      const message = `${name} needs arguments, and no answer came on stdin within ${timeoutSeconds} s.`
      throw new CliError('MISSING_ARGUMENT', message, 'Give them as key=value, or pass --no-input to fail at once.')
    })
    if (isFirst && answer !== undefined) await refuseWholeObject(context, answer, shape)
    isFirst = false
    return answer
  })
}

/** An empty answer skips an optional property, and aborts on a required one that `fallbacks` does not fill. */
export async function askForFields(
  {stderr}: Context,
  name: string,
  shape: Shape,
  ask: (prompt: string) => Promise<string | undefined>,
  fallbacks: JsonObject = {},
): Promise<JsonObject> {
  const values = {...fallbacks}
  const isMissing = (key: string): boolean => shape.required.includes(key) && !Object.hasOwn(values, key)
  for (const key of fieldNames(shape)) {
    const field = shape.property(key)
    const description = field.description ?? asString(field.keyword('title'))
    if (description && description.toLowerCase() !== key.toLowerCase())
      stderr.line(stderr.paint.dim(oneLine(description)))
    const label = shape.required.includes(key) ? stderr.paint.red('required') : 'optional'
    const answer = await ask(
      `${stderr.paint.bold(oneLine(key))} (${[typeLabel(field), label, ...valueNotes(field)].join('; ')}): `,
    )
    if (answer) setOwn(values, key, typeText(answer, field))
    else if (answer === undefined || isMissing(key)) break
  }

  const missing = shape.required.filter(isMissing)
  if (missing.length > 0) throw missingArguments(name, missing)
  return values
}

async function refuseWholeObject({prompter}: Context, first: string, shape: Shape): Promise<void> {
  if (!/^\s*\{\s*(?:"|$)/.test(first)) return
  const lines = [first]
  let value = tryUserJson(first)
  while (value === undefined) {
    const line = await prompter.nextLine(AbortSignal.timeout(JSON_LINE_WAIT_MS)).catch(() => undefined)
    if (line === undefined) break
    lines.push(line)
    if (/^\}|^\s*".*\}\s*$/.test(line)) value = tryUserJson(lines.join('\n'))
  }
  value ??= tryUserJson(lines.join('\n'))

  const firstField = shape.property(fieldNames(shape)[0])
  if (isObject(value) && Object.keys(value).some((key) => fieldNames(shape).includes(key) && !firstField.declares(key)))
    throw usageError(
      'stdin holds a JSON object with the tool’s own keys, not one answer a line.',
      'Pass --input - to use it as the arguments.',
    )
  prompter.unread(lines.slice(1))
}
