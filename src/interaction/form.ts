// A server's form: its defaults, the answers that fit it, and a person filling it in.
import {askForFields} from '../arguments/ask.js'
import {buildArguments} from '../arguments/build.js'
import type {ValuePair} from '../arguments/raw.js'
import {findUndeclared} from '../schema/undeclared.js'
import {hasCode} from '../errors.js'
import {asObject, getOwn, type JsonObject} from '../json/values.js'
import {fieldNames} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import {findMisfits} from '../schema/validator.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

export class Form {
  readonly defaults: JsonObject
  readonly names: string[]
  readonly #schema: JsonObject
  readonly #shape: Shape

  constructor(schema: unknown) {
    this.#schema = asObject(schema)
    this.#shape = Shape.of(this.#schema)
    this.names = fieldNames(this.#shape)
    const defaults = this.names.map((name) => [name, this.#shape.property(name).keyword('default')] as const)
    this.defaults = Object.fromEntries(defaults.filter(([, value]) => value != null))
  }

  /** Asks for each field that is not `given`, again until its answer fits. Undefined when the person declines. */
  async fillIn(context: Context, given: JsonObject, signal: AbortSignal): Promise<JsonObject | undefined> {
    let content = {...this.defaults, ...given}
    for (const name of this.names.filter((key) => !Object.hasOwn(given, key))) {
      const answer = await this.#askFor(context, name, signal)
      if (!answer) return undefined
      content = {...content, ...answer}
    }
    return content
  }

  missing(content: JsonObject): string[] {
    return this.#shape.required.filter((name) => !Object.hasOwn(content, name))
  }

  /**
   * The typed answers for this form's keys; the other pairs may be for another form. Throws for an answer that does
   * not fit, since a server may take `sure=nope` for a yes, and for a misspelt key, whose default would be sent.
   */
  take(pairs: ValuePair[]): JsonObject {
    const isOurs = ({key}: ValuePair): boolean =>
      this.names.includes(key) || this.names.includes(key.replace(/\[\]$/, ''))
    const given = buildArguments({pairs: pairs.filter(isOurs)}, this.#shape)
    const others = Object.fromEntries(pairs.filter((pair) => !isOurs(pair)).map(({key}) => [key, null]))
    const typo = findUndeclared(this.#shape, {...given, ...others}).find(({meant}) => meant)
    if (typo) throw new Error(`The form has no key ${typo.path}. Did you mean ${typo.meant}?`)
    const misfit = this.#findMisfit(given)
    if (misfit) throw new Error(misfit)
    return given
  }

  async #askFor(context: Context, name: string, signal: AbortSignal): Promise<JsonObject | undefined> {
    const isNeeded = this.#shape.required.includes(name)
    const properties = {[name]: getOwn(asObject(this.#schema.properties), name) ?? {}}
    const field = Shape.of({$defs: this.#schema.$defs, properties, required: isNeeded ? [name] : []})
    let hasLeft = false
    const ask = async (prompt: string): Promise<string | undefined> => {
      const answer = await context.prompter.ask(prompt, {signal})
      hasLeft = answer === undefined
      return answer
    }

    const fallback = Object.hasOwn(this.defaults, name) ? {[name]: this.defaults[name]} : {}
    for (;;) {
      const answer = await askForFields(context, 'The form', field, ask, fallback).catch((error: unknown) => {
        if (!hasCode(error, 'MISSING_ARGUMENT')) throw error
      })
      if (!answer || hasLeft) return undefined
      const misfit = answer[name] === fallback[name] ? undefined : this.#findMisfit(answer)
      if (!misfit) return answer
      context.stderr.line(context.stderr.paint.red(misfit))
    }
  }

  #findMisfit(answers: JsonObject): string | undefined {
    if (Object.keys(answers).length === 0) return undefined
    const {$defs, $schema, properties} = this.#schema
    try {
      const [misfit] = findMisfits({$defs, $schema, properties}, answers)
      return misfit && `${oneLine(misfit)}.`
    } catch {
      // A schema that does not compile is left to the server.
      return undefined
    }
  }
}
