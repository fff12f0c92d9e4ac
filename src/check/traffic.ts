// What the traffic of a connection shows of a server's faults.
import {stringifyJson} from '../json/exact.js'
import {answeredId, methodOf} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {ConnectionEvent, Traffic} from '../mcp/requester.js'
import {truncate} from '../text/escape.js'
import {type Finding, finding} from './findings.js'
import {Noise} from './noise.js'
import {faultsOfRequest, faultsOfResponse} from './specification.js'

// A server that floods the client has made its point after this many messages.
const MOST_MESSAGES = 30_000
const MOST_PLACES = 8

export class TrafficRecord {
  readonly #findings: Finding[] = []
  readonly #noise: Noise
  /** The requests that have had no response, also those that were given up. */
  readonly #open = new Map<unknown, JsonObject>()
  /** Messages of the server, with the request that each response answers. */
  readonly #received: Array<{message: JsonObject; request?: JsonObject}> = []
  /** The methods of the notifications that no response has been put down to. */
  readonly #unanswered: string[] = []

  constructor(private readonly mask: (text: string) => string) {
    this.#noise = new Noise(mask)
  }

  findings(): Finding[] {
    return [...this.#noise.take(), ...this.#invalidMessages(), ...this.#findings]
  }

  readonly onEvent = (event: ConnectionEvent): void => {
    if (event.type === 'traffic' && event.direction === 'sent') this.#onSent(asObject(event.message))
    else if (event.type === 'traffic' && event.direction === 'received') this.#onReceived(event)
    else if (event.type !== 'forgiven') return
    else if (event.kind === 'noise') this.#onNoise(event.detail)
    else if (event.kind === 'probe') this.#findings.push(finding('unanswered-probe', 'server/discover', event.detail))
    else if (event.kind === 'lingered')
      this.#findings.push(finding('lingering-server', 'exit', 'It was still running 2 s after its input had ended.'))
  }

  /** The results of that method, unparsed and in order. */
  resultsOf(method: string): JsonObject[] {
    return this.#received.flatMap(({message, request}) =>
      request?.method === method && isObject(message.result) ? [message.result] : [],
    )
  }

  /** A fault of the server's framework is in each of its messages, and is said once for all. */
  #invalidMessages(): Finding[] {
    const places = new Map<string, Set<string>>()
    for (const {message, request} of this.#received)
      for (const fault of request ? faultsOfResponse(message, request) : faultsOfRequest(message)) {
        const place = request ? `reply to ${String(request.method)}` : String(message.method)
        places.set(fault, (places.get(fault) ?? new Set<string>()).add(place))
      }
    return [...places].map(([fault, all]) =>
      finding('invalid-message', [...all].slice(0, MOST_PLACES).join(', '), fault),
    )
  }

  /** A result with no id is no message to the core, but is how some servers answer a notification. */
  #onNoise(line: string): void {
    if (!/^\{(?=.*"jsonrpc":"2\.0")(?=.*"result":)/.test(line.slice(0, 200)) || !this.#blameNotification(line))
      this.#noise.add(line)
  }

  #onReceived({message: raw, method}: Traffic): void {
    if (this.#received.length + this.#findings.length >= MOST_MESSAGES) return
    const message = asObject(raw)
    if (methodOf(message) !== undefined) return void this.#received.push({message})

    // Over HTTP the core may know from the exchange what a response with no id answers.
    const open = [...this.#open.values()]
    const request = this.#open.get(answeredId(message)) ?? open.find((sent) => sent.method === method)
    if (request) this.#open.delete(answeredId(request))
    // A refusal of the probe, in any form, is how a legacy server says what it is.
    const mayAnswerProbe = request ? request.method === 'server/discover' : open.at(-1)?.method === 'server/discover'
    if (mayAnswerProbe && message.error) return
    if (request) this.#received.push({message, request})
    else if (!this.#blameNotification(stringifyJson(message)))
      this.#findings.push(
        finding('invalid-message', 'reply to an unknown request', 'its id is that of no open request'),
      )
  }

  #onSent(message: JsonObject): void {
    const method = methodOf(message)
    if (method === undefined) return
    if (message.id === undefined) this.#unanswered.push(method)
    else this.#open.set(answeredId(message), message)
  }

  /** Whether there is a notification that a response to no request can be the answer to. */
  #blameNotification(response: string): boolean {
    const method = this.#unanswered.shift()
    if (method === undefined) return false
    if (!this.#findings.some(({rule}) => rule === 'answered-notification'))
      this.#findings.push(
        finding(
          'answered-notification',
          method,
          `The notification got a response: ${truncate(this.mask(response), 160)}`,
        ),
      )
    return true
  }
}
