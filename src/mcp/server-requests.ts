// Decides who answers a request of the server, and never lets one caller answer what may be another's question.
import {basename} from 'node:path'
import {pathToFileURL} from 'node:url'

import type {JsonObject} from '../json/values.js'
import type {Askers} from './open-requests.js'
import type {ElicitHandler, Owner, Requester} from './requester.js'

export const DECLINE = {action: 'decline'}

/** The one requester that may be handed the request. Undefined when it may be anyone's. */
export function addresseeOf({isAnyones, owners}: Askers, requesters: Set<Requester>): Requester | undefined {
  if (isAnyones) return undefined
  const candidates = owners.length > 0 ? owners.map(({requester}) => requester) : [...requesters]
  return candidates.every(({caller}) => caller === candidates[0]!.caller) ? candidates.at(-1) : undefined
}

/** `waiting` are the owners of all open requests. */
export async function elicit(
  params: JsonObject,
  signal: AbortSignal,
  {addressee, owners, waiting}: {addressee?: Requester; owners: Owner[]; waiting: Owner[]},
): Promise<JsonObject> {
  // Calls with handlers of their own are as far apart as two callers.
  const handlers = new Set(owners.length > 0 ? owners.map(({onElicit}) => onElicit) : [addressee?.onElicit])
  const isAddressed = addressee !== undefined && handlers.size === 1
  const [handler] = handlers
  const answer = isAddressed && handler ? await askWithTimeoutsPaused(handler, params, signal, waiting) : undefined
  if (answer) return answer

  for (const owner of owners) owner.noteDeclined?.(!isAddressed || owners.length > 1)
  if (!isAddressed)
    for (const requester of new Set(owners.map((owner) => owner.requester)))
      requester.onEvent?.({params, type: 'declined'})
  return DECLINE
}

/** Undefined when there are none to offer. */
export function listRoots(roots: string[]): JsonObject | undefined {
  if (roots.length === 0) return undefined
  return {roots: roots.map((path) => ({name: basename(path), uri: pathToFileURL(path).href}))}
}

/** Requests with the same handler wait for the same person, and the server may hold them all meanwhile. */
async function askWithTimeoutsPaused(
  handler: ElicitHandler,
  params: JsonObject,
  signal: AbortSignal,
  waiting: Owner[],
): Promise<JsonObject | undefined> {
  const resumes = [...new Set(waiting)]
    .filter(({onElicit}) => onElicit === handler)
    .map((owner) => owner.pauseTimeout?.())
  try {
    return await handler(params, signal)
  } finally {
    for (const resume of resumes) resume?.()
  }
}
