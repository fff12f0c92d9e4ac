// The replies that the bridge gives itself, in place of the server.
import {errorJson} from '../error-json.js'
import type {CliError, ErrorCode} from '../errors.js'
import {INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND} from '../json/rpc.js'
import type {Reply} from '../mcp/relay-messages.js'
import type {Secrets} from '../text/secrets.js'

const RPC_CODES: Partial<Record<ErrorCode, number>> = {LOCKED: METHOD_NOT_FOUND, UNKNOWN_TOOL: INVALID_PARAMS}

export function errorReply(code: number, message: string, data?: unknown): Reply {
  return {error: {code, message, ...(data !== undefined && {data})}}
}

export function noSuchMethod(method: string): Reply {
  return errorReply(METHOD_NOT_FOUND, `Method not found: ${method}`)
}

/** Clients show only the message, so the hint is part of it. `data` is the error as --json prints it. */
export function failureReply(error: CliError, method: string, secrets: Secrets): Reply {
  const data = errorJson(error, secrets)
  if (data.mayHaveRun && method !== 'tools/call')
    data.message = secrets.mask(`${error.message} The request may have run, so it was not sent again.`)
  return errorReply(RPC_CODES[error.code] ?? INTERNAL_ERROR, `${data.message} ${data.hint}`.trim(), data)
}
