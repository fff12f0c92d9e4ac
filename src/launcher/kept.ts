// Sends a command straight to the keep-alive process, when that has kept a server for such a command before.
import {type Address, addressPath, readRecord} from '../keep-alive/address.js'
import {hasShortcut} from '../keep-alive/shortcuts.js'
import {processTraits} from '../keep-alive/traits.js'
import type {Loaded} from './code-cache.js'

let loaded: Loaded | undefined
const bundle = async (): Promise<Loaded['bundle']> =>
  (loaded ??= (await import('./code-cache.js')).loadThroughCache('sessions')).bundle

/** The exit status, or undefined when the command must start in this process. */
export async function runKept(argv: string[], folder: string): Promise<number | undefined> {
  const {env} = process
  const address = readRecord<Address>(addressPath(folder, processTraits(env)))
  if (!address) return undefined
  const {onSignals, processCaller} = await import('../terminal/process-caller.js')
  const caller = processCaller()
  if (!hasShortcut({argv, cwd: caller.cwd, env}, address.shortcuts)) return undefined

  return (await import('../keep-alive/forward.js')).forward(address, {
    argv,
    caller,
    onStart: onSignals,
    report: async (failure) => (await bundle()).reportKeeperFailure(failure),
    runShell: async (request) => (await bundle()).runKeeperShell(request),
  })
}
