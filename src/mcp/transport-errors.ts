// Says what an error from a transport is: a failure that it reported, one of the system, or a bug in its plugin.
import {CliError, findCliError, messageOf} from '../errors.js'
import type {ConnectionEvent} from './requester.js'

export interface TransportName {
  name: string
  /** Undefined for a built-in. */
  plugin?: string
}

/** `reported` is for an error that was passed to `onerror`; in the other stages it was thrown. */
export type Stage = 'creating' | 'reported' | 'sending' | 'starting'

const BUG_TYPES = ['RangeError', 'ReferenceError', 'SyntaxError', 'TypeError']

export function transportFailure(
  cause: unknown,
  stage: Stage,
  {name, plugin}: TransportName,
  emit: (event: ConnectionEvent) => void,
): CliError {
  const source = `the transport ${name}${plugin ? ` of the plugin ${plugin}` : ''}`
  const reason = messageOf(cause).replace(/\.$/, '') || 'no reason was given'
  const failure =
    findCliError(cause) ??
    (plugin && isBug(cause, stage)
      ? new CliError(
          'PLUGIN',
          `${stage === 'creating' ? 'Cannot set up' : 'There is a fault in'} ${source}: ${reason}.`,
          'Check the server’s entry, or update the plugin. -v shows where it failed.',
          {cause},
        )
      : new CliError(
          stage === 'creating' || stage === 'starting' ? 'CONNECTION_FAILED' : 'CONNECTION_LOST',
          `The connection through ${source} failed: ${reason}.`,
          'Check that the server is running, and look at its log.',
          {cause},
        ))
  const stack = failure.code === 'PLUGIN' && failure.cause instanceof Error && failure.cause.stack
  if (stack) emit({stack, type: 'stack'})
  return failure
}

function isBug(error: unknown, stage: Stage): boolean {
  if (!(error instanceof Error)) return true
  if (error.cause !== undefined && !isBug(error.cause, 'sending')) return false
  if (BUG_TYPES.includes(error.name)) return true
  // The system and libraries give their errors a code, and `onerror` is how a transport tells of a lost server.
  return stage !== 'reported' && !('code' in error)
}
