// A legacy server's questions, as a modern client gets them: by key, inside a result.
import {INTERNAL_ERROR, RELATED_TASK} from '../../json/rpc.js'
import {getOwn, isObject, type JsonObject} from '../../json/values.js'
import type {Question} from '../../mcp/relay-messages.js'
import {withoutMeta} from '../envelope.js'
import {errorReply} from '../replies.js'

export class OpenQuestions {
  #lastKey = 0
  readonly #questions = new Map<string, Question>()

  get inputRequests(): JsonObject {
    const modern = ({method, params}: Question): JsonObject => {
      const {elicitationId: _id, ...rest} = withoutMeta(params ?? {}, [RELATED_TASK])
      return {method, params: rest}
    }
    return Object.fromEntries([...this.#questions].map(([key, question]) => [key, modern(question)]))
  }

  get size(): number {
    return this.#questions.size
  }

  /** Tells the server that no answer will come. */
  abandon(): void {
    for (const question of this.#questions.values())
      question.answer(
        question.method === 'elicitation/create'
          ? {result: {action: 'cancel'}}
          : errorReply(INTERNAL_ERROR, 'The client gave no answer.'),
      )
    this.#questions.clear()
  }

  add(question: Question): void {
    const key = `question-${++this.#lastKey}`
    this.#questions.set(key, question)
    question.onWithdrawn = (): void => void this.#questions.delete(key)
  }

  /** A question with no answer among these stays open. */
  answer(inputResponses: unknown): void {
    for (const [key, question] of this.#questions) {
      const result = isObject(inputResponses) && getOwn(inputResponses, key)
      if (!isObject(result)) continue
      this.#questions.delete(key)
      question.answer({result})
    }
  }
}
