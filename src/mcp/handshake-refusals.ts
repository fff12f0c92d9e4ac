// What the failure of `initialize` or `server/discover` says about the step to try next.
import {type CliError, hasCode} from '../errors.js'
import {asArray, asObject} from '../json/values.js'
import {MODERN, REVISIONS} from './revisions.js'

/** How long `server/discover` may take as the first request. A legacy server may never answer it. */
export const SILENT_PROBE_MS = 5000

// How servers from before 2026-07-28 turn down a first request that is not `initialize`.
const USUAL_PROBE_STATUSES = [400, 404, 405, 406, 415, 422, 500, 501]

/** Whether the probe met what `initialize` would meet too. A legacy server may do anything else with it. */
export function endsHandshake(error: CliError): boolean {
  const {httpStatus, retryAfter} = error.facts
  if (httpStatus === 401 || httpStatus === 429 || retryAfter !== undefined) return true
  return !hasCode(error, 'CONNECTION_LOST', 'HTTP_STATUS', 'PROTOCOL')
}

/** A 404 or a 405 seldom means that the revision is too new. */
export function callsForOtherTransport({facts}: CliError): boolean {
  return facts.tryNext === true && facts.httpStatus !== 400
}

/** Whether the server said no to what we offered, rather than asked for a login or a wait. */
export function isRefusal({code, facts: {httpStatus = 0, isTransient, rpcCode}}: CliError): boolean {
  return rpcCode !== undefined || (code === 'HTTP_STATUS' && httpStatus >= 400 && httpStatus !== 401 && !isTransient)
}

/** Some servers list the revisions that they speak. Undefined when none is left to try. */
export function nextAfter(refused: string, {facts}: CliError): string | undefined {
  const listed = asArray(asObject(facts.rpcData).supported)
  if (listed.includes(MODERN) && !listed.includes(refused)) return undefined
  const older = REVISIONS.filter((revision) => revision < refused)
  return older.findLast((revision) => listed.includes(revision)) ?? older.at(-1)
}

/** What `mcpcli check` says of a failed probe. Undefined when the server turned it down properly. */
export function probeFault({cause, facts: {httpStatus, rpcCode}, message}: CliError): string | undefined {
  if (hasCode(cause, 'REQUEST_TIMEOUT')) return `No answer came within ${SILENT_PROBE_MS / 1000} s.`
  const isProper = rpcCode !== undefined || hasCode(cause, 'ERA_NEGOTIATION_FAILED')
  return isProper || USUAL_PROBE_STATUSES.includes(httpStatus ?? 0) ? undefined : message
}
