// Turns what the SDK throws for a request into the error that the user sees.
import {CliError, findCliError, hasCode, messageOf} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import {asString} from '../json/values.js'
import {truncate} from '../text/escape.js'
import {serverLine} from '../text/server-line.js'

export function requestFailure(error: unknown, method: string, closedBy?: CliError, serverWords?: string[]): CliError {
  return (
    findCliError(error) ??
    rpcFailure(error, method, serverWords) ??
    closedBy ??
    new CliError('PROTOCOL', messageOf(error), 'Run again with -vv to see the messages.', {cause: error})
  )
}

/** Undefined when the error is not one that the server sent. */
export function rpcFailure(error: unknown, method: string, serverWords?: string[]): CliError | undefined {
  const {code, data, message} = error as {code?: unknown; data?: unknown; message?: unknown}
  if (typeof code !== 'number') return undefined
  const details = data === undefined ? undefined : truncate(asString(data) ?? stringifyJson(data), 900)
  const hint =
    code === METHOD_NOT_FOUND
      ? `See what it offers with: ${serverLine(['info'], serverWords)}`
      : 'Check the arguments, or run again with -vv to see the messages.'
  return new CliError('RPC_ERROR', `The server answered ${method} with error ${code}: ${String(message)}`, hint, {
    details,
    rpcCode: code,
    rpcData: data,
  })
}

/** Marks the failure of a tool call, unless it never went out or the server itself said what happened. */
export function withDoubt(error: CliError): CliError {
  const isAnswered = hasCode(error, 'RPC_ERROR', 'UNANSWERED', 'TOOL_ERROR', 'AUTH_REQUIRED', 'AUTH_FAILED')
  return error.facts.unsent || isAnswered ? error : error.with({mayHaveRun: true})
}
