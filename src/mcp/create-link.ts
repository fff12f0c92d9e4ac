// Loads a transport from its registry entry, and wraps it in a link.
import {CliError, findCliError, messageOf} from '../errors.js'
import type {ServerEntry, TransportContext, TransportFactory} from '../plugin-api.js'
import type {TransportExtension} from '../transports/registry.js'
import {Link, type Traffic} from './link.js'

/** The link is not yet started. */
export async function createLink(
  extension: TransportExtension,
  entry: ServerEntry,
  context: TransportContext,
  onTraffic: (traffic: Traffic) => void,
): Promise<Link> {
  const {declaration, plugin} = extension
  const source = `the transport ${declaration.name}${plugin ? ` of the plugin ${plugin}` : ''}`
  try {
    const create = (await extension.load()).default as TransportFactory
    const transport = await create(entry, context)
    if (typeof transport?.send !== 'function') throw new TypeError('it returned no transport')
    return new Link(transport, {onNoise: (text) => context.forgive('noise', text), onTraffic}, source)
  } catch (cause) {
    const hint = 'Check the server’s entry, or update the plugin.'
    throw findCliError(cause) ?? new CliError('PLUGIN', `Cannot set up ${source}: ${messageOf(cause)}.`, hint, {cause})
  }
}
