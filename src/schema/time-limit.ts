// A `pattern` in a server's schema can backtrack for years. No timer interrupts a running regular expression, but the
// timeout of a vm script does.
import {type Context, createContext, Script} from 'node:vm'

import {CliError, hasCode} from '../errors.js'
import {MAX_CHECK_MS} from '../limits.js'

let runner: {scope: Context; script: Script} | undefined

/** Throws a LIMIT error when the work takes too long. */
export function withinTimeLimit<T>(work: () => T, limitMs = MAX_CHECK_MS): T {
  const {scope, script} = (runner ??= {scope: createContext(), script: new Script('work()')})
  try {
    scope.work = work
    return script.runInContext(scope, {timeout: limitMs}) as T
  } catch (error) {
    if (!hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) throw error
    const message = `the check took longer than the limit of ${limitMs / 1000} s`
    throw new CliError('LIMIT', message, 'A pattern in the schema may backtrack without end.')
  } finally {
    scope.work = undefined
  }
}
