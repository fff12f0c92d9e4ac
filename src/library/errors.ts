// An error as a program gets it: the members of --json's, with its secrets masked.
import {errorJson} from '../error-json.js'
import {toCliError} from '../errors.js'
import type {Json, McpcliError} from '../library-api.js'
import type {Secrets} from '../text/secrets.js'

export function publicError(thrown: unknown, secrets: Secrets, result?: Json): McpcliError {
  const failure = toCliError(thrown)
  const {message, ...members} = errorJson(failure, secrets)
  // Another cause may quote a credential, and Node prints it with the error.
  const cause = failure.code === 'INTERRUPTED' || failure.code === 'PLUGIN' ? {cause: failure.cause} : undefined
  return Object.assign(new Error(message, cause), {name: 'McpcliError', ...members}, result && {result})
}
