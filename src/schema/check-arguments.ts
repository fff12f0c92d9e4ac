// The checks before a call goes out.
import {CliError, messageOf} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {oneLine, truncate} from '../text/escape.js'
import {serverLine} from '../text/server-line.js'
import {withDefaults} from './defaults.js'
import {asTyped} from './describe.js'
import {objectsIn} from './objects.js'
import {findMissing, type Missing} from './required.js'
import {Shape} from './shape.js'
import {findUndeclared, type Undeclared} from './undeclared.js'
import {explainWrongType, findWrongTypes, pairForm, type WrongType} from './wrong-types.js'

export type Validation = 'full' | 'off' | 'required'

/** A tool or a prompt. */
export interface Checked {
  inputSchema: JsonObject
  name: string
}

// A long list of objects may repeat one fault in every item.
const MOST_NAMED = 10
const MOST_EXPLAINED = 3
const LONGEST_CHOICES = 200

/**
 * Resolves to the values to send, in which missing required properties have their defaults. `values` stays as it is.
 * With `serverWords`, such as `['-s', 'demo']`, hints end in a command that describes the tool.
 */
export async function checkArguments(
  target: Checked,
  values: JsonObject,
  validation: Validation,
  warn: (text: string) => void,
  serverWords?: string[],
): Promise<JsonObject> {
  if (validation === 'off') return values
  const name = oneLine(target.name)
  const shape = Shape.of(target.inputSchema)
  const objects = objectsIn(shape, values)
  // Before the defaults, one of which would take the place of the misspelt key.
  const undeclared = findUndeclared(objects)
  const typos = undeclared.filter(({meant}) => meant)
  if (typos.length > 0) throw misspeltArguments(target.name, typos, serverWords)

  const complete = await withDefaults(values, objects)
  const missing = findMissing(complete === values ? objects : objectsIn(shape, complete))
  if (missing.length > 0) throw missingArguments(target.name, missing, serverWords)
  if (validation === 'full') await checkWholeSchema(target, complete, serverWords)

  const paths = undeclared.map(({path}) => path)
  if (paths.length > 0) warn(`${name} does not declare ${someOf(paths)}. ${sentAnyway(paths)}`)
  const wrong = findWrongTypes(objects)
  if (wrong.length > 0) warn(`${name}: ${explainSome(wrong)} ${sentAnyway(wrong)}`)
  return complete
}

export function missingArguments(name: string, missing: Missing[], serverWords?: string[]): CliError {
  const named = oneLine(missing.map(({text}) => text).join(', '))
  const message = `${oneLine(name)} is missing required argument${missing.length > 1 ? 's' : ''}: ${named}.`
  const fields = missing.slice(0, MOST_NAMED).flatMap(({field, text}) => (field ? {field, text} : []))
  const pairs = fields.map(({field, text}) => pairForm(text, field)).join(' ')
  const choices = fields
    .filter(({field}) => field.isChoice)
    .map(({field, text}) => ` ${text} is one of: ${truncate(field.choices.map(asTyped).join(', '), LONGEST_CHOICES)}.`)
  const step = fields.length === missing.length ? `Add ${pairs}.` : 'Give each as key=value.'
  return new CliError('MISSING_ARGUMENT', message, oneLine(step + choices.join('')) + describeHint(name, serverWords))
}

/** A line for a shell that runs a command on a tool, whatever its name and pairs begin with. */
export function toolCommand(command: string, name: string, serverWords?: string[], pairs: string[] = []): string {
  const needsDashes = /^-|=/.test(name) || pairs.some((pair) => pair.startsWith('-'))
  return needsDashes
    ? serverLine([command], serverWords, ['--', name, ...pairs])
    : serverLine([command, name], serverWords, pairs)
}

function describeHint(name: string, serverWords: string[] | undefined): string {
  return serverWords ? ` To see the arguments: ${toolCommand('describe', name, serverWords)}` : ''
}

function misspeltArguments(name: string, typos: Undeclared[], serverWords?: string[]): CliError {
  const message = `${oneLine(name)} has no argument ${someOf(typos.map(({path}) => path))}, so nothing was called.`
  const hint = `Did you mean ${someOf(typos.map(({meant}) => meant!))}? To send it as it is, pass --validate off.`
  return new CliError('MISSPELT_ARGUMENT', message, hint + describeHint(name, serverWords))
}

function someOf(paths: string[]): string {
  const named = oneLine(paths.slice(0, MOST_NAMED).join(', '))
  return paths.length > MOST_NAMED ? `${named} and ${paths.length - MOST_NAMED} more` : named
}

function explainSome(wrong: WrongType[]): string {
  const explained = oneLine(wrong.slice(0, MOST_EXPLAINED).map(explainWrongType).join(' '))
  return wrong.length > MOST_EXPLAINED ? `${explained} ${wrong.length - MOST_EXPLAINED} more do not fit.` : explained
}

function sentAnyway(faults: unknown[]): string {
  return `${faults.length > 1 ? 'They are' : 'It is'} sent anyway.`
}

async function checkWholeSchema(
  {inputSchema, name}: Checked,
  values: JsonObject,
  serverWords?: string[],
): Promise<void> {
  const [{extractSchema}, {validationErrors}] = await Promise.all([import('./extract.js'), import('./validator.js')])
  let errors: string[]
  try {
    errors = validationErrors(inputSchema, values)
    // The schema as it was written gives the verdict. Its copy gives only the errors of the branches that were chosen.
    const ofChosen = errors.length > 1 ? validationErrors(extractSchema(Shape.of(inputSchema)), values) : []
    if (ofChosen.length > 0) errors = ofChosen
  } catch (error) {
    const message = `The arguments cannot be checked against the whole schema of ${oneLine(name)}: ${oneLine(messageOf(error))}.`
    throw new CliError('INVALID_ARGUMENT', message, 'Drop --validate full to check the required arguments only.')
  }
  if (errors.length === 0) return
  const message = `The arguments do not fit the schema of ${oneLine(name)}: ${oneLine(errors.join('; '))}.`
  const hint = 'Correct them, or drop --validate full to let the server judge.'
  throw new CliError('INVALID_ARGUMENT', message, hint + describeHint(name, serverWords))
}
