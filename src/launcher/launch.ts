// What the executable runs. It is a bundle of its own, and small, because every start pays for it.
import {isPrivate, runtimeFolder} from '../keep-alive/address.js'
import type {Loaded} from './code-cache.js'

const KEPT_COMMANDS = ['batch', 'call', 'describe', 'diff', 'info', 'list', 'prompts', 'resources', 'serve', 'shell']

export async function launch(argv: string[]): Promise<void> {
  const [command = ''] = argv
  const folder = runtimeFolder(process.env)
  const keptStatus = isPrivate(folder) ? await (await import('./kept.js')).runKept(argv, folder) : undefined
  if (keptStatus !== undefined) process.exit(keptStatus)
  if (asksToKeep(argv)) process.exit(await (await import('./start.js')).start(argv))

  const {bundle, save} = await loadBundle(/^[a-z]{1,16}$/.test(command) ? command : 'help')
  const status = await bundle.main(argv)
  if (!process.exitCode) save()
  // Every write has been awaited, and a plugin's open socket must not keep the process alive.
  if (status !== undefined) process.exit(status)
}

export async function loadBundle(cacheName: string): Promise<Loaded> {
  return (await import('./code-cache.js')).loadThroughCache(cacheName)
}

/** Only spots the wish. The real parser reads the value, in the keep-alive process. */
function asksToKeep([command = '', ...words]: string[]): boolean {
  const isAsked =
    (process.env.MCPCLI_KEEP_ALIVE || '0') !== '0' || words.some((word) => word.startsWith('--keep-alive'))
  return isAsked && !words.includes('--help') && !words.includes('-h') && KEPT_COMMANDS.includes(command.split(':')[0]!)
}
