// Decides where a call's arguments come from: what the user gave, a person, or the lines of stdin.
import {CliError, systemReason, usageError} from '../errors.js'
import {tryUserJson} from '../json/parse.js'
import {isObject, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {type Checked, missingArguments, toolCommand} from '../schema/check-arguments.js'
import {validDefault} from '../schema/defaults.js'
import {fieldNames} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import type {Context, StdinState} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'
import type {Ask} from './ask.js'
import {buildArguments} from './build.js'
import type {RawArguments} from './raw.js'

export interface GatherOptions {
  /** A line that a hint suggests must then be a dry run too. */
  isDryRun?: boolean
  /** With no terminal, a caller that wants JSON is asked nothing. */
  json?: boolean
  noInput?: boolean
  /** The flags that name the server in a hint. */
  serverWords?: string[]
  /** The wait for each piped answer. 0 waits for ever. */
  timeoutSeconds: number
}

// The lines of piped JSON come together, so a short silence means that there are no more.
const JSON_LINE_WAIT_MS = 200

export async function gatherArguments(
  context: Context,
  tool: Checked,
  raw: RawArguments,
  options: GatherOptions,
): Promise<JsonObject> {
  const shape = Shape.of(tool.inputSchema)
  if (raw.pairs.length > 0 || raw.base) return buildArguments(raw, shape)
  if (options.noInput || fieldNames(shape).length === 0) return {}

  const isPiped = !context.caller.stdinIsTerminal()
  if (isPiped && !(await needsAnswers(shape))) {
    await refuseUnreadInput(context, tool, options)
    return {}
  }
  if (options.json && !context.prompter.hasPerson) return {}

  const {askForFields} = await import('./ask.js')
  const ask: Ask = isPiped ? pipedAnswers(context, tool, options) : (prompt) => context.prompter.ask(prompt)
  const {missing, values} = await askForFields(context, shape, ask)
  if (missing.length > 0) throw missingArguments(tool.name, missing, options.serverWords)
  return values
}

async function needsAnswers(shape: Shape): Promise<boolean> {
  for (const name of shape.required) if ((await validDefault(shape.property(name))) === undefined) return true
  return false
}

/** Other clients read piped JSON. To ignore `{"dryRun": true}` would make a real run. */
async function refuseUnreadInput(context: Context, tool: Checked, options: GatherOptions): Promise<void> {
  const state = await peekStdin(context)
  const name = oneLine(tool.name)
  if (state === 'waiting')
    throw usageError(`stdin holds input that ${name} would not get, so nothing was called.`, stdinHint(tool, options))
  if (state === 'silent')
    context.warn(
      `stdin is open and silent, so ${name} gets no arguments from it. Pass --input - to wait for JSON, or --no-input.`,
    )
}

function peekStdin({caller}: Context): Promise<StdinState> {
  return caller.peekStdin().catch((cause: unknown) => {
    const hint = 'Redirect stdin from a file, or pass --no-input to leave it alone.'
    throw new CliError('BAD_INPUT', `Cannot read stdin: ${systemReason(cause)}.`, hint, {cause})
  })
}

function stdinHint({name}: Checked, {isDryRun, serverWords = []}: GatherOptions): string {
  const command = toolCommand('call', name, [...serverWords, ...(isDryRun ? ['--dry-run'] : []), '--input', '-'])
  return `Pass --no-input to leave stdin alone. To use its JSON as the arguments: ${command}`
}

function pipedAnswers(context: Context, tool: Checked, options: GatherOptions): Ask {
  const {timeoutSeconds} = options
  let isFirst = true
  return async (prompt) => {
    const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutSeconds * 1000) || FOREVER_MS, FOREVER_MS))
    const answer = await context.prompter.ask(prompt, {signal}).catch((error: unknown) => {
      if (!signal.aborted) throw error
      const message = `${oneLine(tool.name)} needs arguments, and no answer came on stdin within ${timeoutSeconds} s.`
      throw new CliError('MISSING_ARGUMENT', message, 'Give them as key=value, or pass --no-input to fail at once.')
    })
    if (isFirst && answer !== undefined && (await startsWholeObject(context, answer, Shape.of(tool.inputSchema))))
      throw usageError(
        'stdin holds a JSON object with the tool’s own keys, not one answer a line.',
        stdinHint(tool, options),
      )
    // To a prompt, a stdin that cannot be read looks empty.
    if (isFirst && answer === undefined) await peekStdin(context)
    isFirst = false
    return answer
  }
}

/** Whether the first line begins all the arguments as JSON. The lines that it reads to find out are handed back. */
async function startsWholeObject({prompter}: Context, first: string, shape: Shape): Promise<boolean> {
  if (!/^\s*\{\s*(?:"|$)/.test(first)) return false
  const lines = [first]
  let value = tryUserJson(first)
  while (value === undefined) {
    const line = await prompter.nextLine(AbortSignal.timeout(JSON_LINE_WAIT_MS)).catch(() => undefined)
    if (line === undefined) break
    lines.push(line)
    if (/^\}|^\s*".*\}\s*$/.test(line)) value = tryUserJson(lines.join('\n'))
  }
  value ??= tryUserJson(lines.join('\n'))
  prompter.unread(lines.slice(1))

  const names = fieldNames(shape)
  const firstField = shape.property(names[0])
  return isObject(value) && Object.keys(value).some((key) => names.includes(key) && !firstField.declares(key))
}
