// Finds the recorded exchanges that fit a request, and says whose turn it is.
import type {JsonObject} from '../../json/values.js'
import {canonical} from './replay-compare.js'
import {type Exchange, subjectOf} from './replay-exchanges.js'
import {paramsOf} from './replay-miss.js'

/** Exchanges that are alike so far. Each is played in turn, and then the last again. */
export class Turns {
  /** Those among them that go on alike after a question, by that question and its answer. */
  readonly branches = new Map<string, Turns>()
  #taken = 0

  constructor(
    readonly key: string,
    readonly exchanges: Exchange[],
  ) {}

  /** Makes it the turn of the first exchange that was recorded after that position. */
  rewindTo(position: number): void {
    this.#taken = this.exchanges.filter((exchange) => exchange.position <= position).length
  }

  take(): Exchange {
    return this.exchanges[Math.min(this.#taken++, this.exchanges.length - 1)]!
  }
}

export class ExchangeIndex {
  /** The requests for one tool, prompt, resource or task are compared only once it is asked for. */
  readonly #groups = new Map<string, {exchanges: Exchange[]; turns?: Map<string, Turns>}>()
  /** The key of the request that each `requestState` was given for. */
  readonly #origins = new Map<string, string>()

  constructor(
    exchanges: Exchange[],
    private readonly isModern: boolean,
  ) {
    for (const exchange of exchanges) {
      if (!exchange.response || (exchange.isEraBound && exchange.isModern !== isModern)) continue
      const name = groupName(exchange.method, exchange.subject)
      if (!this.#groups.has(name)) this.#groups.set(name, {exchanges: []})
      this.#groups.get(name)!.exchanges.push(exchange)
    }
  }

  /** `params` are the request's essence. */
  find(method: string, params: JsonObject): Turns | undefined {
    const group = this.#groups.get(groupName(method, subjectOf(params)))
    return group && (group.turns ??= this.#byKey(group.exchanges)).get(this.#keyOf(params))
  }

  /** For each exchange as it was recorded, and again as it is played, since a server may use one state many times. */
  noteState({requestState}: Exchange, params: JsonObject, key: string): void {
    if (requestState != null) this.#origins.set(stateName(params, requestState), key)
  }

  #byKey(exchanges: Exchange[]): Map<string, Turns> {
    const byKey = new Map<string, Turns>()
    for (const exchange of exchanges) {
      const params = paramsOf(exchange)
      const key = this.#keyOf(params)
      this.noteState(exchange, params, key)
      // An exchange of the other era serves only where this one has none.
      const rivals = byKey.get(key)?.exchanges
      if (rivals?.[0]!.isModern === exchange.isModern) rivals.push(exchange)
      else if (!rivals || exchange.isModern === this.isModern) byKey.set(key, new Turns(key, [exchange]))
    }
    return byKey
  }

  /** A server makes up a new state each time, so what counts is the rounds of questions that led to it. */
  #keyOf(params: JsonObject): string {
    const {inputResponses, requestState} = params
    const origin = requestState === undefined ? undefined : this.#origins.get(stateName(params, requestState))
    return origin === undefined ? canonical(params) : `${origin}\n${canonical(inputResponses)}`
  }
}

function groupName(method: string, subject: string): string {
  return `${method}\n${subject}`
}

function stateName(params: JsonObject, requestState: unknown): string {
  return canonical({...params, inputResponses: undefined, requestState})
}
