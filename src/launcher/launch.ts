// What the executable runs. It is a bundle of its own, and small, because every start pays for it.
import {loadBundle} from './code-cache.js'

export {loadBundle}

export async function launch(argv: string[]): Promise<void> {
  const {bundle, save} = loadBundle(/^[a-z]{1,16}$/.test(argv[0] ?? '') ? argv[0]! : 'help')
  const status = await bundle.main(argv)
  if (!process.exitCode) save()
  // Every write has been awaited, and a plugin's open socket must not keep the process alive.
  if (status !== undefined) process.exit(status)
}
