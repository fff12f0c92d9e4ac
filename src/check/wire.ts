// What the traffic of a connection shows of a server's faults.
import type {ConnectionEvent} from '../mcp/requester.js'
import {faultsOfMessage} from '../mcp/specification.js'
import {stringifyJson} from '../json/exact.js'
import {asArray, asObject, type JsonObject} from '../json/values.js'
import {truncate} from '../text/escape.js'
import {type Finding, finding} from './findings.js'

// A server that repeats a fault has made its point after a few.
const MOST_MESSAGES = 30_000

export class WireRecord {
  #isLingering = false
  #noise?: {count: number; first: string}
  #probeFault?: string
  readonly #received: Array<{message: unknown; method?: string}> = []
  readonly #warnings: string[] = []

  constructor(private readonly mask: (text: string) => string) {}

  /** Everything in the pages of tools/list, malformed and repeated entries too. A page that a loop repeats counts once. */
  get listedTools(): unknown[] {
    const pages = this.#pagesOf('tools/list').map(({tools}) => asArray(tools))
    return [...new Map(pages.map((tools) => [stringifyJson(tools), tools])).values()].flat()
  }

  findings(isModern: boolean): Finding[] {
    const invalid = this.#received.flatMap(({message, method}) => {
      const place =
        asObject(message).method === undefined ? `reply to ${method ?? 'an unknown request'}` : String(method)
      return faultsOfMessage(message, method, isModern).map((fault) => finding('invalid-message', place, fault))
    })
    const {count, first} = this.#noise ?? {}
    const noise = `${count === 1 ? 'A line is' : `${count} lines are`} no JSON-RPC message: ${truncate(this.mask(first ?? ''), 120)}`
    return [
      ...(count ? [finding('stdout-noise', 'stdout', noise)] : []),
      ...new Map(invalid.map((found) => [found.place + found.message, found])).values(),
      ...this.#cursorLoops(),
      ...this.#warnings.map((text) => finding('invalid-header-mark', 'tools/list', text)),
      ...(this.#probeFault ? [finding('unanswered-probe', 'server/discover', this.#probeFault)] : []),
      ...(this.#isLingering
        ? [finding('lingering-server', 'exit', 'It was still running 2 s after its input had ended.')]
        : []),
    ]
  }

  readonly hear = (event: ConnectionEvent): void => {
    if (event.type === 'forgiven' && event.kind === 'header-mark') this.#warnings.push(event.detail)
    else if (event.type === 'forgiven' && event.kind === 'lingered') this.#isLingering = true
    else if (event.type === 'forgiven' && event.kind === 'probe') this.#probeFault = event.detail
    else if (event.type === 'forgiven') (this.#noise ??= {count: 0, first: event.detail}).count++
    else if (event.type === 'traffic' && event.direction === 'received' && this.#received.length < MOST_MESSAGES) {
      // Any refusal of the probe is how a legacy server says what it is.
      if (event.method !== 'server/discover' || !asObject(event.message).error) this.#received.push(event)
    }
  }

  #cursorLoops(): Finding[] {
    const methods = new Set(this.#received.flatMap(({method}) => (method?.endsWith('/list') ? [method] : [])))
    return [...methods].flatMap((method) => {
      const cursors = this.#pagesOf(method).map(({nextCursor}) => nextCursor)
      const last = cursors.pop()
      return last != null && cursors.includes(last)
        ? [finding('cursor-loop', method, `The cursor ${stringifyJson(last)} comes again, so the list never ends.`)]
        : []
    })
  }

  #pagesOf(listMethod: string): JsonObject[] {
    return this.#received
      .filter(({method}) => method === listMethod)
      .map(({message}) => asObject(asObject(message).result))
  }
}
