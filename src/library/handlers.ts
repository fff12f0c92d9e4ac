// A program's handlers and signals, wrapped so that nothing they do can harm the connection or another call.
import {setMaxListeners} from 'node:events'

import {usageError} from '../errors.js'
import {asObject} from '../json/values.js'
import type {RequestOptions} from '../library-api.js'
import type {ElicitHandler} from '../mcp/requester.js'
import {asJson} from './values.js'

type OnFailure = (error: unknown) => void

const ACTIONS: unknown[] = ['accept', 'cancel', 'decline']
const NEVER_ABORTS = new AbortController().signal
const followers = new WeakMap<AbortSignal, AbortSignal>()

/** What the handler throws, or rejects with, goes to `onFailure`. */
export function contained<T>(
  handler: ((value: T) => unknown) | undefined,
  onFailure: OnFailure,
): ((value: T) => void) | undefined {
  return handler && ((value): void => void new Promise((resolve) => resolve(handler(value))).catch(onFailure))
}

/** A handler that throws, or returns no action, has given no answer. */
export function elicitHandler(onElicit: NonNullable<RequestOptions['onElicit']>, onFailure: OnFailure): ElicitHandler {
  return async (params) => {
    try {
      const answer = asObject(asJson(await onElicit(params)))
      if (ACTIONS.includes(answer.action)) return answer
      onFailure('its answer has no action: accept, decline or cancel')
    } catch (error) {
      onFailure(error)
    }
    return undefined
  }
}

/** One that aborts with the program's. Node would print a warning once eleven calls listen to the program's own. */
export function ownSignal(given: AbortSignal = NEVER_ABORTS): AbortSignal {
  if (typeof given?.addEventListener !== 'function')
    throw usageError('The signal is not an AbortSignal.', 'Pass the signal of an AbortController.')
  let signal = followers.get(given)
  if (signal) return signal
  const follower = new AbortController()
  if (given.aborted) follower.abort(given.reason)
  else given.addEventListener('abort', () => follower.abort(given.reason), {once: true})
  followers.set(given, (signal = follower.signal))
  setMaxListeners(0, signal)
  return signal
}
