// The faults in the replies to one tool call.
import {isModernRequest} from '../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import {faultsOfResponse, faultsOfToolResult} from './specification.js'

export interface Exchange {
  request: JsonObject
  /** As it came on the wire. */
  response?: JsonObject
}

/** `exchanges` holds the last one of each method. A call that was left running as a task has no result yet. */
export function faultsOfCall(exchanges: Exchange[], hasResult: boolean): string[] {
  const ofReplies = exchanges.flatMap(({request, response}) => (response ? faultsOfResponse(response, request) : []))
  const resultOf = (method: string): unknown =>
    exchanges.find(({request}) => request.method === method)?.response?.result
  // A task's result has a request of its own in 2025-11-25, and is inside the last poll after that.
  const result = resultOf('tasks/result') ?? asObject(resultOf('tasks/get')).result ?? resultOf('tools/call')
  const isModern = exchanges.some(({request}) => isModernRequest(request))
  return [...new Set([...ofReplies, ...(hasResult && isObject(result) ? faultsOfToolResult(result, isModern) : [])])]
}
