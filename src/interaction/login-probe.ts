// Asks a server, as a stranger, what login it wants.
import {type Challenge, findCliError} from '../errors.js'
import {DEFAULT_TIMEOUT} from '../mcp/deadline.js'
import {open, type Target} from '../servers/open.js'
import type {Context} from '../terminal/context.js'
import {Interaction} from './interaction.js'

/** Undefined when it asks for none. It may still publish how to log in, for the sake of some of its tools. */
export async function probe(
  context: Context,
  target: Target,
  onOpen: (interaction: Interaction) => Promise<void>,
): Promise<Challenge | undefined> {
  const connection = open({...target, isAnonymous: true})
  const {verbosity} = context
  const answers = {acceptsDefaults: false, declines: true, mayAsk: false, pairs: []}
  const interaction = new Interaction(connection, context, target, {answers, timeout: DEFAULT_TIMEOUT, verbosity})
  try {
    await onOpen(interaction)
    await interaction.request('tools/list', {})
    return undefined
  } catch (thrown) {
    const {code, facts} = findCliError(thrown) ?? {}
    if (code === 'AUTH_REQUIRED' || code === 'RPC_ERROR' || facts?.httpStatus === 403) return facts?.challenge
    throw thrown
  } finally {
    await connection.close()
    await interaction.end()
  }
}
