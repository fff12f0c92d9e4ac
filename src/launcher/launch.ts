// What the executable runs. It is a bundle of its own, and small, because every start pays for it.
import {isPrivate, runtimeFolder} from '../keep-alive/address.js'
import type {Loaded} from './code-cache.js'

export async function launch(argv: string[]): Promise<void> {
  const [command = ''] = argv
  const folder = runtimeFolder(process.env)
  const keptStatus = isPrivate(folder) ? await (await import('./kept.js')).runKept(argv, folder) : undefined
  if (keptStatus !== undefined) process.exit(keptStatus)

  // A cache keeps all that its command has ever loaded, and help loads much that a call does not.
  const isHelp = argv.includes('--help') || argv.includes('-h') || !/^[a-z]{1,16}$/.test(command)
  const {bundle, save} = await loadBundle(isHelp ? 'help' : command)
  const status = await bundle.main(argv)
  if (!process.exitCode) save()
  // Every write has been awaited, and a plugin's open socket must not keep the process alive.
  if (status !== undefined) process.exit(status)
}

export async function loadBundle(cacheName: string): Promise<Loaded> {
  return (await import('./code-cache.js')).loadThroughCache(cacheName)
}
