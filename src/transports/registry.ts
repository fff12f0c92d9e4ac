// Chooses the transport for a server entry.
import {extname, resolve} from 'node:path'

import {CliError} from '../errors.js'
import {SCRIPT_LANGUAGES} from '../files/scripts.js'
import {isFile} from '../files/stats.js'
import {RECORDING_EXTENSION} from '../json/recording.js'
import type {ServerEntry, TransportDeclaration} from '../plugin-api.js'
import type {Extension} from '../plugins/extension.js'
import type {Plugins} from '../plugins/installed.js'
import {didYouMean} from '../text/suggest.js'

export type TransportExtension = Extension<TransportDeclaration>

export const REPLAY: TransportExtension = {
  declaration: {name: 'replay', extensions: [RECORDING_EXTENSION], module: './replay.js'},
  load: () => import('./built-in/replay.js'),
}
export const BUILT_IN: TransportExtension[] = [
  {declaration: {name: 'stdio', module: './stdio.js'}, load: () => import('./built-in/stdio.js')},
  {
    declaration: {name: 'script', extensions: Object.keys(SCRIPT_LANGUAGES), module: './script.js'},
    load: () => import('./built-in/script.js'),
  },
  {
    declaration: {name: 'http', schemes: ['http', 'https'], module: './http.js'},
    load: () => import('./built-in/http.js'),
  },
  {declaration: {name: 'sse', schemes: ['http', 'https'], module: './sse.js'}, load: () => import('./built-in/sse.js')},
  REPLAY,
]

/** Plugins come before built-ins. */
export function allTransports(plugins: Plugins): TransportExtension[] {
  return [...plugins.transports, ...BUILT_IN]
}

/** The transports to try, best first. A later one gets its turn when the server does not speak an earlier one. */
export function chooseTransports(entry: ServerEntry, plugins: Plugins): TransportExtension[] {
  const all = allTransports(plugins)
  const named = (name: string): TransportExtension[] =>
    all.filter(({declaration}) => declaration.name === name).slice(0, 1)
  const unknown = (message: string, hint: string): never => {
    throw new CliError('UNKNOWN_TRANSPORT', message, hint, {details: plugins.faults.join('\n')})
  }
  const install = 'A plugin can add it: mcpcli plugins install NAME. See what is there with mcpcli extensions.'

  if (entry.transport !== undefined) {
    const names = all.map(({declaration}) => declaration.name)
    if (names.includes(entry.transport)) return named(entry.transport)
    unknown(`There is no transport named "${entry.transport}".`, didYouMean(entry.transport, names, install))
  }

  if (entry.url !== undefined) {
    const scheme = entry.url.split(':')[0]!.toLowerCase()
    const claimants = all.filter(({declaration}) => declaration.schemes?.includes(scheme))
    return claimants.length > 0 ? claimants : unknown(`No transport handles ${scheme}:// URLs.`, install)
  }

  const command = entry.command ?? ''
  const claimant = all.find(({declaration}) => declaration.extensions?.includes(extname(command).toLowerCase()))
  return claimant && isFile(resolve(entry.cwd ?? '', command)) ? [claimant] : named('stdio')
}
