// Asks a server, as a stranger, what login it wants.
import {Connection, type Target} from '../mcp/connection.js'
import {DEFAULT_TIMEOUT} from '../mcp/deadline.js'
import {Session} from '../mcp/session.js'
import {findCliError} from '../errors.js'
import type {Context} from '../terminal/context.js'
import type {Challenge} from '../auth/challenge.js'

/** Undefined when it asks for none. It may still publish how to log in, for the sake of some of its tools. */
export async function probe(context: Context, target: Target, verbosity: number): Promise<Challenge | undefined> {
  const connection = new Connection({...target, isAnonymous: true})
  const answers = {acceptsDefaults: false, declines: true, mayAsk: false, pairs: []}
  const session = new Session(connection, context, {
    answers,
    server: connection.target.server,
    timeout: DEFAULT_TIMEOUT,
    verbosity,
  })
  try {
    await session.request('tools/list')
    return undefined
  } catch (thrown) {
    const {code, facts} = findCliError(thrown) ?? {}
    if (code === 'AUTH_REQUIRED' || code === 'RPC_ERROR' || facts?.httpStatus === 403) return facts?.challenge
    throw thrown
  } finally {
    await connection.close()
    session.end()
  }
}
