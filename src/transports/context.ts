// The one door through which every transport, built in or a plugin's, reaches the rest of mcpcli.
import {CliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import type {ServerEntry, Transport, TransportContext, TransportFactory} from '../plugin-api.js'
import {BUILT_IN, type TransportExtension} from './registry.js'

/** The members that lead to the connection that the transport serves. */
export type ConnectionSide = Omit<TransportContext, 'error' | 'spawn' | 'stringify' | 'transport'> & {
  /** Set while the server should not be read, since whoever gets its messages is behind. */
  backlog?: () => Promise<void> | undefined
}

const DEFAULT_HINT = 'Check that the server is running, and look at its log.'

export function transportContext(side: ConnectionSide): TransportContext {
  const {backlog: _backlog, ...members} = side
  const context: TransportContext = {
    ...members,
    error: (code, message, {hint = DEFAULT_HINT, ...facts} = {}) => new CliError(code, message, hint, facts),
    spawn: async (server, handlers) => (await import('./server-process.js')).startProcess(server, handlers, side),
    stringify: (message) => stringifyJson(message),
    async transport(name, server) {
      const extension = BUILT_IN.find(({declaration}) => declaration.name === name)
      if (!extension) throw new TypeError(`no built-in transport is named ${name}`)
      return createTransport(extension, server, context)
    },
  }
  return context
}

/** The transport is not yet started. */
export async function createTransport(
  extension: TransportExtension,
  server: ServerEntry,
  context: TransportContext,
): Promise<Transport> {
  const create = (await extension.load()).default as TransportFactory
  const transport = await create(server, context)
  if (typeof transport?.send !== 'function') throw new TypeError('it returned no transport')
  return transport
}
