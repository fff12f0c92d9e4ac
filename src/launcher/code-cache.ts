// Loads the bundle through a cache for each command, which holds only the chunks that the command has used.
import {join} from 'node:path'

import {cacheFolder} from '../files/folders.js'
import type {ShellRequest} from '../keep-alive/caller-shell.js'
import type {Failure} from '../keep-alive/failure.js'
import type {ShellResult} from '../servers/user.js'
import {LARGE_CHUNKS} from './build.js'
import {CachedScript} from './cached-script.js'
import {Chunks} from './chunks.js'

/** What src/main.ts exports. */
export interface Bundle {
  loadCommands(): Promise<Record<string, unknown>>
  main(argv: string[]): Promise<number | undefined>
  reportKeeperFailure(failure: Failure): Promise<number>
  runKeeperShell(request: ShellRequest): Promise<ShellResult>
}

export interface Loaded {
  bundle: Bundle
  /** Writes the cache again, if this run went further than earlier ones. */
  save: () => void
}

const ENTRY = 0

/** `name` is the command's. */
export function loadThroughCache(name: string): Loaded {
  const filename = join(__dirname, 'bundle.js')
  const folder = join(cacheFolder(process.env), 'code')
  const scripts = new Map<string, CachedScript>()
  const chunks = new Chunks(filename, (id) => {
    // A large chunk is read only when it is reached: the SDK, for one, while the server starts.
    const file = LARGE_CHUNKS.includes(id) ? `${name}-${LARGE_CHUNKS.indexOf(id)}` : name
    if (!scripts.has(file)) scripts.set(file, new CachedScript(join(folder, file), filename))
    return scripts.get(file)!.take(id)
  })
  const save = (): void => {
    for (const script of scripts.values()) script.save([...chunks.loaded.keys()], (id) => chunks.sourceOf(id))
  }
  return {bundle: chunks.require(ENTRY) as Bundle, save}
}
