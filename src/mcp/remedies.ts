// When a request that failed may be sent again, and what must be done first.
import {CliError, hasCode} from '../errors.js'
import {isRepeatable} from '../json/rpc.js'

/** `probe` finds out anew what the server speaks. `renew` opens another session in the same way as the last. */
export type Remedy = 'log in' | 'probe' | 'renew'

/** Undefined when the failure stands. `isAssumed` says that the server's era was only remembered. */
export function remedyFor(error: CliError, method: string, isAssumed: boolean): Remedy | undefined {
  const {challenge, tryNext, unsent} = error.facts
  if (error.code === 'AUTH_REQUIRED') return challenge && unsent ? 'log in' : undefined
  if (!unsent && !isRepeatable(method)) return undefined
  if (tryNext || (isAssumed && mayHaveChanged(error))) return 'probe'
  return error.code === 'SESSION_EXPIRED' ? 'renew' : undefined
}

/** Whether a failure may come from a server that is no longer what it was remembered as. */
export function mayHaveChanged(error: CliError): boolean {
  return hasCode(error, 'CONNECTION_LOST', 'HTTP_STATUS', 'PROTOCOL', 'RPC_ERROR') && !wantsLoginOrWait(error)
}

export function wantsLoginOrWait(error: CliError): boolean {
  return hasCode(error, 'AUTH_REQUIRED', 'AUTH_FAILED') || [429, 503].includes(error.facts.httpStatus ?? 0)
}

export function serverChanged(): CliError {
  const message = 'The server no longer speaks the revision that it did.'
  return new CliError('PROTOCOL', message, 'Connect again.', {tryNext: true})
}
