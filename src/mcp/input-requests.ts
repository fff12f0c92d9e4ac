// Answers the requests that a modern server puts inside a result.
import {CliError} from '../errors.js'
import {asObject, type JsonObject} from '../json/values.js'
import type {Session} from './session.js'

export async function answerInputRequests(
  session: Session,
  requests: unknown,
  signal: AbortSignal,
): Promise<JsonObject> {
  const responses: Array<[string, JsonObject]> = []
  for (const [key, request] of Object.entries(asObject(requests))) {
    const {method, params} = asObject(request)
    const response =
      method === 'elicitation/create'
        ? await session.ask(asObject(params), signal)
        : method === 'roots/list' && session.connection.listRoots()
    if (!response) throw unanswered(String(method))
    responses.push([key, response])
  }
  return Object.fromEntries(responses)
}

function unanswered(method: string): CliError {
  const hint =
    method === 'roots/list' ? 'Name its folders with --root DIR.' : 'Use a client that has a language model for this.'
  return new CliError('UNANSWERED', `The server needs an answer to ${method}, and there is none to give.`, hint)
}
