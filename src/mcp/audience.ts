// The sessions that use a connection: tells them what happens on it, and finds the one that a question is for.
import type {CliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import type {Traffic} from './link.js'

export type ConnectionEvent =
  | Traffic
  | {cause: CliError; type: 'closed'}
  | {detail: string; kind: 'lingered' | 'noise' | 'probe'; type: 'forgiven'}
  | {line: string; type: 'log'}
  | {method: string; params: JsonObject; type: 'notification'}
  | {text: string; type: 'warning'}

export interface Member {
  ask(params: JsonObject, signal: AbortSignal): Promise<JsonObject>
  hear(event: ConnectionEvent): void
  readonly id: number
  /** Whether it has a request open that the server may have a question about. */
  readonly isWaiting: boolean
  /** A question that may have been this member's was declined. */
  missQuestion(params: JsonObject): void
}

// A question about a call that was just given up may still be on its way.
const ABANDONED_CALL_MS = 1000

export class Audience {
  readonly members = new Set<Member>()
  #abandoned?: {at: number; by: Member}

  abandonCall(by: Member): void {
    this.#abandoned = {at: Date.now(), by}
  }

  /** `owner` is known where each request has its own stream. Elsewhere nobody may answer what could be another's. */
  async ask(params: JsonObject, owner: number | undefined, signal: AbortSignal): Promise<JsonObject> {
    const everyone = [...this.members]
    const waiting = everyone.filter((member) => (owner === undefined ? member.isWaiting : member.id === owner))
    const candidates = waiting.length > 0 || owner !== undefined ? waiting : everyone
    const {at = 0, by} = this.#abandoned ?? {}
    const mayBeAbandoned = owner === undefined && by !== candidates[0] && Date.now() - at < ABANDONED_CALL_MS
    if (candidates.length === 1 && !mayBeAbandoned) return candidates[0]!.ask(params, signal)
    for (const member of waiting) member.missQuestion(params)
    return {action: 'decline'}
  }

  tell(event: ConnectionEvent): void {
    const owner = event.type === 'traffic' ? event.owner : undefined
    for (const member of this.members) if (owner === undefined || owner === member.id) member.hear(event)
  }
}
