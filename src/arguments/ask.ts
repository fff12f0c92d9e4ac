// Asks for each property of a schema, and for the fields of those that are objects.
import {tryUserJson} from '../json/parse.js'
import {asString, isObject, type JsonObject, setOwn} from '../json/values.js'
import {validDefault} from '../schema/defaults.js'
import {fieldNames, limitNotes, typeLabel, valueNotes} from '../schema/describe.js'
import {discriminatorsOf, narrow} from '../schema/discriminators.js'
import type {Missing} from '../schema/required.js'
import type {Shape} from '../schema/shape.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'
import {asBoolean, typeText} from './typing.js'

/** Resolves to undefined at the end of input. */
export type Ask = (prompt: string) => Promise<string | undefined>

interface Question {
  field: Shape
  isNested: boolean
  isRequired: boolean
  path: string
}

interface Answer {
  value: unknown
  /** Set when the value is the JSON of this enclosing object, given at the prompt for its first field. */
  whole?: Shape
}

/** Prints a field's description, and returns the prompt for it. */
export function introduceField(
  {stderr}: Context,
  path: string,
  field: Shape,
  isRequired: boolean,
  ...moreNotes: string[]
): string {
  const description = field.description ?? asString(field.keyword('title'))
  if (description && description.toLowerCase() !== path.toLowerCase())
    stderr.line(stderr.paint.dim(oneLine(description)))
  const label = isRequired ? stderr.paint.red('required') : 'optional'
  const notes = [typeLabel(field), label, ...valueNotes(field), ...limitNotes(field), ...moreNotes]
  return `${stderr.paint.bold(oneLine(path))} (${notes.join('; ')}): `
}

/** An empty answer skips an optional property. A required one takes its default, or is missing and ends the asking. */
export async function askForFields(
  context: Context,
  shape: Shape,
  ask: Ask,
): Promise<{missing: Missing[]; values: JsonObject}> {
  const interview = new Interview(context, ask)
  const {value} = await interview.askForObject(shape, '', [])
  return {missing: interview.missing, values: value as JsonObject}
}

class Interview {
  readonly missing: Missing[] = []
  #hasEnded = false

  constructor(
    private readonly context: Context,
    private readonly ask: Ask,
  ) {}

  /** `unanswered` are the objects, this one among them, for which the next prompt is the first. */
  async askForObject(declared: Shape, prefix: string, unanswered: Shape[]): Promise<Answer> {
    const values: JsonObject = {}
    const asked = new Set<string>()
    let shape = narrow(declared, values)
    let names = inAskingOrder(shape)
    for (let name; (name = names.shift()) !== undefined;) {
      const isRequired = shape.requires(name)
      const answer = await this.#askForValue(
        {field: shape.property(name), isNested: prefix !== '', isRequired, path: prefix + name},
        asked.size > 0 ? [] : unanswered,
      )
      if (answer.whole) return answer.whole === declared ? {value: answer.value} : answer
      if (answer.value !== undefined) setOwn(values, name, answer.value)
      asked.add(name)
      if (!discriminatorsOf(shape).has(name)) continue
      shape = narrow(declared, values)
      names = inAskingOrder(shape).filter((each) => !asked.has(each))
    }
    return {value: values}
  }

  async #askForValue(question: Question, unanswered: Shape[]): Promise<Answer> {
    const {field, isNested, isRequired, path} = question
    const fallback = isRequired ? await validDefault(field) : undefined
    const hasFields = field.allows('object') && fieldNames(field).length > 0 && !unanswered.includes(field)
    const askInside = (outer: Shape[]): Promise<Answer> => this.askForObject(field, `${path}.`, [...outer, field])
    const isOnlyObject = (field.types?.size ?? 1) === 1
    if (hasFields && isRequired && isOnlyObject && fallback === undefined && !this.#hasEnded)
      return askInside(unanswered)

    const text = await this.#read(question, hasFields ? ['y for its fields'] : [])
    const wantsFields = hasFields && !/^\d/.test(text) ? asBoolean(text) : undefined
    if (wantsFields) return askInside([])
    if (text === '' || wantsFields === false) {
      if (isRequired && fallback === undefined) {
        this.missing.push({field, text: path})
        this.#hasEnded = true
      }
      return {value: fallback}
    }

    const json = unanswered.length > 0 ? tryUserJson(text) : undefined
    const whole = isObject(json) ? ownerOf(json, unanswered, field) : undefined
    return whole ? {value: json, whole} : {value: typeText(text, field, {isNested})}
  }

  async #read({field, isRequired, path}: Question, notes: string[]): Promise<string> {
    if (this.#hasEnded) return ''
    const text = await this.ask(introduceField(this.context, path, field, isRequired, ...notes))
    this.#hasEnded = text === undefined
    return text ?? ''
  }
}

/** A discriminator comes first, since it decides what else there is to ask. */
function inAskingOrder(shape: Shape): string[] {
  return [...new Set([...discriminatorsOf(shape).keys(), ...fieldNames(shape)])]
}

/** Which of the enclosing objects a JSON answer is, if it is not the field's own value. */
function ownerOf(json: JsonObject, enclosing: Shape[], field: Shape): Shape | undefined {
  const keys = Object.keys(json)
  const named = enclosing.find((shape) => keys.some((key) => shape.declares(key)))
  return named ?? (keys.length === 0 && !field.types?.has('object') ? enclosing[0] : undefined)
}
