// Sends a request of any method, under the same guards as a tool call.
import {type CliError, toCliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import {Call, type CallOptions} from './call.js'
import type {Connection} from './connection.js'
import {withDoubt} from './failures.js'
import {needsList} from './guard.js'
import {paramHeaders} from './header-marks.js'
import {sendRequest} from './request.js'
import {currentList} from './tools.js'

export interface Outcome {
  /** Set when a question of the server went unanswered. */
  declined?: CliError
  result: JsonObject
}

/** `isDirect` sends the method even where the SDK holds that the revision lacks it. */
export async function request(
  connection: Connection,
  method: string,
  params: JsonObject,
  options: CallOptions & {isDirect?: boolean},
): Promise<Outcome> {
  const call = new Call(connection, options)
  const headers = method === 'tools/call' ? await prepareRawCall(call, params) : undefined
  try {
    const result = await sendRequest(call, method, params, {headers, isDirect: options.isDirect})
    return {declined: call.declined, result}
  } catch (thrown) {
    const error = toCliError(thrown)
    throw method === 'tools/call' ? withDoubt(error) : error
  }
}

/**
 * For a `tools/call` that no list came before: fetches the list if a guard or the headers depend on it.
 * Resolves to those headers.
 */
async function prepareRawCall(
  call: Call,
  {arguments: values, name}: JsonObject,
): Promise<Record<string, string> | undefined> {
  const {isModernHttp} = await call.channel()
  if (!isModernHttp && !needsList(call.requester, name)) return undefined
  const {definitions} = await currentList(call).catch((error: unknown) => {
    throw toCliError(error).with({unsent: true})
  })
  return isModernHttp ? paramHeaders(definitions.find((tool) => tool.name === name)?.inputSchema, values) : undefined
}
