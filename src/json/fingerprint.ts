// Numbers JSON values so that equal ones get the same number, looking at each container once.
import {stringifyJson} from './exact.js'
import {isContainer} from './values.js'

export class Fingerprints {
  readonly #byText = new Map<string, number>()
  readonly #known = new WeakMap<object, number>()

  /** The order of an object's keys never counts, nor that of an array under one of `unorderedKeys`. */
  constructor(private readonly unorderedKeys: string[] = []) {}

  of(value: unknown): number {
    if (!isContainer(value)) return this.#number(stringifyJson(value))
    if (!this.#known.has(value)) this.#known.set(value, this.#number(this.#summary(value)))
    return this.#known.get(value)!
  }

  #number(text: string): number {
    if (!this.#byText.has(text)) this.#byText.set(text, this.#byText.size)
    return this.#byText.get(text)!
  }

  #summary(container: Record<string, unknown>): string {
    if (Array.isArray(container)) return `[${container.map((item) => this.of(item)).join()}]`
    const members: string[] = []
    for (const key of Object.keys(container).sort()) {
      const member = container[key]
      const isSet = Array.isArray(member) && this.unorderedKeys.includes(key)
      const print = isSet
        ? `(${member
            .map((item) => this.of(item))
            .sort()
            .join()})`
        : this.of(member)
      members.push(`${JSON.stringify(key)}:${print}`)
    }
    return `{${members.join()}}`
  }
}
