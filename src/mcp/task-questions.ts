// The questions of detached tasks. A legacy server asks each only once, and may do so while nobody waits for the task,
// so a question is held, and is neither declined nor put to another caller of the server.
import {RELATED_TASK} from '../json/rpc.js'
import {asObject, type JsonObject} from '../json/values.js'
import {abortable, deferred} from '../waiting.js'
import type {ElicitHandler} from './requester.js'

interface Question {
  answer(answer: JsonObject): void
  /** Aborts once it is answered or withdrawn. */
  closed: AbortSignal
  params: JsonObject
}

/** The held questions of one connection. */
export class TaskQuestions {
  readonly #byTask = new Map<string, OpenQuestions>()

  /** From the first call on, the questions that name this task are held. */
  of(taskId: unknown): OpenQuestions {
    const key = String(taskId)
    if (!this.#byTask.has(key)) this.#byTask.set(key, new OpenQuestions())
    return this.#byTask.get(key)!
  }

  /** The answer to come, or undefined for a question that is not about a detached task. */
  take(params: JsonObject, signal: AbortSignal): Promise<JsonObject> | undefined {
    const {taskId} = asObject(asObject(params._meta)[RELATED_TASK])
    return this.#byTask.get(String(taskId))?.hold(params, signal)
  }
}

/** The held questions of one task. */
export class OpenQuestions {
  #arrival = deferred()
  readonly #questions = new Set<Question>()

  get all(): JsonObject[] {
    return [...this.#questions].map(({params}) => params)
  }

  /** Puts each question to the handler as it comes, until `signal` aborts. Resolves to the first with no answer. */
  async answerWith(handler: ElicitHandler, signal: AbortSignal): Promise<JsonObject> {
    for (;;) {
      const [question] = this.#questions
      if (!question) {
        await abortable(this.#arrival.promise, signal)
        continue
      }
      const answer = await handler(question.params, AbortSignal.any([signal, question.closed])).catch(
        (error: unknown) => (question.closed.aborted ? undefined : Promise.reject(error as Error)),
      )
      signal.throwIfAborted()
      if (question.closed.aborted) continue
      if (!answer) return question.params
      question.answer(answer)
    }
  }

  /** Resolves to the answer, whenever that comes. `withdrawn` takes the question back. */
  hold(params: JsonObject, withdrawn: AbortSignal): Promise<JsonObject> {
    const [answered, closing] = [deferred<JsonObject>(), new AbortController()]
    const close = (): void => {
      this.#questions.delete(question)
      closing.abort()
    }
    const answer = (given: JsonObject): void => {
      close()
      answered.resolve(given)
    }
    const question: Question = {answer, closed: closing.signal, params}
    this.#questions.add(question)
    this.#arrival.resolve()
    this.#arrival = deferred()
    return abortable(answered.promise, withdrawn).finally(close)
  }
}
