// A legacy server asks while a call is open, and a modern client answers by sending the call again. So the server's
// one call is held open across the client's several, and `requestState` says which it is.
import {randomUUID} from 'node:crypto'

import {INVALID_PARAMS, LOG_LEVEL_KEY} from '../../json/rpc.js'
import {asObject} from '../../json/values.js'
import type {Payload, Question, Reply, Sender} from '../../mcp/relay-messages.js'
import {deferred, type Deferred} from '../../waiting.js'
import type {ClientRequest} from '../client.js'
import {CAPABILITIES_KEY, LOG_LEVELS, metaOf} from '../envelope.js'
import {errorReply} from '../replies.js'
import {OpenQuestions} from './open-questions.js'
import {canAnswer} from './route.js'

export type Work = (sender: Required<Pick<Sender, 'onQuestion'>> & Sender) => Promise<Reply>

// A modern client may never come back, and meanwhile every question of a shared server could be this call's.
const ANSWER_MS = 10 * 60_000

/** Passes on what belongs to a request, if the client asked for it. */
export function tell(request: ClientRequest, {method, params}: Payload): boolean {
  const {[LOG_LEVEL_KEY]: level, progressToken} = metaOf(request)
  if (method === 'notifications/progress')
    return progressToken == null || request.onNotification({method, params: {...params, progressToken}})
  if (method !== 'notifications/message') return false
  const isWanted = level != null && LOG_LEVELS.indexOf(params?.level) >= LOG_LEVELS.indexOf(level)
  return isWanted && request.onNotification({method, params})
}

export class HeldCalls {
  /** By `requestState`, while the client is finding its answers. */
  readonly #paused = new Map<unknown, {call: HeldCall; timer: NodeJS.Timeout}>()
  /** Questions that came outside any call. The client hears them with its next. */
  readonly #unclaimed = new Set<Question>()

  close(): void {
    for (const state of this.#paused.keys()) this.#take(state).abandon()
  }

  keep(question: Question): void {
    this.#unclaimed.add(question)
    question.onWithdrawn = (): void => void this.#unclaimed.delete(question)
  }

  async run(request: ClientRequest, work: Work): Promise<Reply> {
    const state = request.params?.requestState
    if (state != null && !this.#paused.get(state)?.call.isContinuedBy(request))
      return errorReply(INVALID_PARAMS, 'The call of this requestState has ended, and may have run.', {
        mayHaveRun: true,
      })
    const call = state == null ? this.#start(request, work) : this.#take(state)
    const reply = await call.continueWith(request)
    if (reply) return reply

    const requestState = randomUUID()
    const timer = setTimeout(() => this.#take(requestState).abandon(), ANSWER_MS).unref()
    this.#paused.set(requestState, {call, timer})
    return {result: {inputRequests: call.questions.inputRequests, requestState, resultType: 'input_required'}}
  }

  #start(request: ClientRequest, work: Work): HeldCall {
    const call = new HeldCall(request, work)
    for (const question of this.#unclaimed) if (call.onQuestion(question)) this.#unclaimed.delete(question)
    return call
  }

  #take(state: unknown): HeldCall {
    const {call, timer} = this.#paused.get(state)!
    this.#paused.delete(state)
    clearTimeout(timer)
    return call
  }
}

class HeldCall implements Sender {
  readonly caller?: object
  readonly questions = new OpenQuestions()
  /** Set while the client waits. */
  #asked?: Deferred<void>
  readonly #given = new AbortController()
  #hasEnded = false
  #outcome?: Promise<Reply>

  constructor(
    /** The client's latest request for this call. */
    private request: ClientRequest,
    private readonly work: Work,
  ) {
    this.caller = request.caller
  }

  get signal(): AbortSignal {
    return this.#given.signal
  }

  abandon(reason?: unknown): void {
    this.#given.abort(reason)
    this.questions.abandon()
  }

  /** Resolves to the server's reply, or to undefined as soon as there is a question for the client. */
  async continueWith(request: ClientRequest): Promise<Reply | undefined> {
    const {params, signal} = (this.request = request)
    signal.throwIfAborted()
    if (params?.requestState != null) this.questions.answer(params.inputResponses)
    const abandon = (): void => this.abandon(signal.reason)
    signal.addEventListener('abort', abandon)
    try {
      while (!this.#hasEnded && this.questions.size === 0) {
        this.#asked = deferred()
        this.#outcome ??= this.work(this).finally(() => (this.#hasEnded = true))
        await Promise.race([this.#outcome, this.#asked.promise])
      }
      if (!this.#hasEnded) return undefined
      this.questions.abandon()
      return await this.#outcome
    } finally {
      this.#asked = undefined
      signal.removeEventListener('abort', abandon)
    }
  }

  isContinuedBy({method, params = {}}: ClientRequest): boolean {
    const {name, uri} = this.request.params ?? {}
    return method === this.request.method && params.name === name && params.uri === uri
  }

  onNotification(notification: Payload): boolean {
    return this.#asked !== undefined && tell(this.request, notification)
  }

  onQuestion(question: Question): boolean {
    if (!canAnswer(asObject(metaOf(this.request)[CAPABILITIES_KEY]), question)) return false
    this.questions.add(question)
    this.#asked?.resolve()
    return true
  }
}
