// `--strict`: judges single calls by the rules of `check`.
import {CliError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {methodOf} from '../json/rpc.js'
import {asObject, type JsonObject} from '../json/values.js'
import type {ToolOutcome} from '../mcp/call-tool.js'
import type {ConnectionEvent, Owner} from '../mcp/requester.js'
import {oneLine, truncate} from '../text/escape.js'
import {Noise} from './noise.js'
import type {Exchange} from './results.js'

export type JudgedCall = Pick<ToolOutcome, 'call' | 'outputFault' | 'task' | 'tool'>

const MOST_FAULTS = 5

export class StrictCheck {
  /** Each call's latest exchange of each method. */
  readonly #exchanges = new WeakMap<Owner, Map<string, Exchange>>()
  #lastEvent?: ConnectionEvent
  readonly #noise: Noise

  /** Make it before the first request, or it misses what the server writes as it starts. */
  constructor(interaction: Pick<Interaction, 'context' | 'listeners'>) {
    this.#noise = new Noise((text) => interaction.context.secrets.mask(text))
    this.watch(interaction)
  }

  /** Noise belongs to no call, so it fails the next one that is judged, and only that one. */
  async faultOf(outcome: JudgedCall): Promise<CliError | undefined> {
    const {call, task, tool} = outcome
    const {faultsOfCall} = await import('./results.js')
    const exchanges = [...(this.#exchanges.get(call)?.values() ?? [])]
    const faults = faultsOfCall(exchanges, task === undefined)
    const shown = truncate(oneLine(faults.slice(0, MOST_FAULTS).join('; ')), 600)
    const reasons = [
      faults.length > 0 && `The result of ${oneLine(tool.name)} is off the specification: ${shown}.`,
      await outcome.outputFault(),
      this.noiseFault()?.message,
    ].filter(Boolean)
    if (reasons.length === 0) return undefined
    const hint =
      'The tool has run. Correct the server, since stricter clients will refuse this; -vv shows what it sent.'
    return new CliError('PROTOCOL', reasons.join(' '), hint)
  }

  /** For a request that is no tool call, and so never comes to `faultOf`. */
  noiseFault(): CliError | undefined {
    const [noise] = this.#noise.take()
    const hint = 'Have the server log to stderr, since stricter clients will refuse this.'
    return noise && new CliError('PROTOCOL', `The server wrote noise on stdout. ${oneLine(noise.message)}`, hint)
  }

  /** For a further interaction on the same connection, such as a line of the shell. */
  watch({listeners}: Pick<Interaction, 'listeners'>): void {
    listeners.add(this.#onEvent)
  }

  readonly #onEvent = (event: ConnectionEvent): void => {
    // An event of the connection comes through each interaction that is watched.
    if (event === this.#lastEvent) return
    if (event.type === 'forgiven' && event.kind === 'noise') {
      this.#lastEvent = event
      this.#noise.add(event.detail)
    } else if (event.type === 'traffic' && event.owner && event.method !== undefined)
      this.#note(event.owner, event.method, asObject(event.message), event.direction === 'received')
  }

  #note(call: Owner, method: string, message: JsonObject, isReceived: boolean): void {
    if (method !== 'tools/call' && !method.startsWith('tasks/')) return
    const exchanges = this.#exchanges.get(call) ?? new Map<string, Exchange>()
    this.#exchanges.set(call, exchanges)
    const exchange = exchanges.get(method)
    if (!isReceived) exchanges.set(method, {request: message})
    else if (exchange && methodOf(message) === undefined) exchange.response = message
  }
}
