// A server's form: its defaults, the answers that fit it, and a person filling it in.
import {introduceField} from '../arguments/ask.js'
import {buildArguments} from '../arguments/build.js'
import type {ValuePair} from '../arguments/raw.js'
import {typeText} from '../arguments/typing.js'
import {asObject, type JsonObject} from '../json/values.js'
import {fieldNames} from '../schema/describe.js'
import {objectsIn} from '../schema/objects.js'
import {Shape} from '../schema/shape.js'
import {findUndeclared} from '../schema/undeclared.js'
import {validationErrors} from '../schema/validator.js'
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
    const typo = findUndeclared(objectsIn(this.#shape, {...given, ...others})).find(({meant}) => meant)
    if (typo) throw new Error(`The form has no key ${typo.path}. Did you mean ${typo.meant}?`)
    const fault = this.#findFault(given)
    if (fault) throw new Error(fault)
    return given
  }

  async #askFor(context: Context, name: string, signal: AbortSignal): Promise<JsonObject | undefined> {
    const field = this.#shape.property(name)
    const isRequired = this.#shape.requires(name)
    for (;;) {
      const text = await context.prompter.ask(introduceField(context, name, field, isRequired), {signal})
      if (text === undefined) return undefined
      if (text === '') return isRequired && !Object.hasOwn(this.defaults, name) ? undefined : {}
      const answer = {[name]: typeText(text, field)}
      const fault = this.#findFault(answer)
      if (!fault) return answer
      context.stderr.line(context.stderr.paint.red(fault))
    }
  }

  #findFault(answers: JsonObject): string | undefined {
    if (Object.keys(answers).length === 0) return undefined
    const {$defs, $schema, properties} = this.#schema
    try {
      const [fault] = validationErrors({$defs, $schema, properties}, answers)
      return fault && `${oneLine(fault)}.`
    } catch {
      // A schema that does not compile is left to the server.
      return undefined
    }
  }
}
