// Private files for results that could not be delivered whole, since a call cannot always be repeated.
import {randomBytes} from 'node:crypto'
import {rm, writeFile} from 'node:fs/promises'
import {tmpdir} from 'node:os'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {cacheFolder} from '../files/folders.js'
import {makeFolders} from '../files/make-folders.js'
import {newestFirst, removeOldest} from '../files/prune.js'
import type {Chunk} from '../terminal/output.js'

export type Extension = 'bin' | 'json' | 'txt'

const NAME = /^mcpcli-[\da-f]{8}\.(?:bin|json|txt)$/
// The count leaves room for the new file.
const BOUNDS = {ageMs: 24 * 3_600_000, bytes: 1e9, count: 999}

/** Resolves to the new file's path, or to undefined when no folder takes it. */
export async function keepResult(env: Environment, chunks: Chunk[], extension: Extension): Promise<string | undefined> {
  // An agent's sandbox often lets nothing be written in the home folder.
  for (const folder of [join(cacheFolder(env), 'results'), env.TMPDIR || tmpdir()]) {
    const path = join(folder, `mcpcli-${randomBytes(4).toString('hex')}.${extension}`)
    try {
      makeFolders(folder)
      clearOld(folder)
      await writeFile(path, chunks, {flag: 'wx', mode: 0o600})
      return path
    } catch {
      await rm(path, {force: true}).catch(() => {})
    }
  }
  return undefined
}

/** A shared folder holds other programs' and other users' files too. */
function clearOld(folder: string): void {
  const files = newestFirst(folder, (name) => NAME.test(name))
  const own = files.filter(({uid}) => uid === (process.getuid?.() ?? uid))
  removeOldest(own, BOUNDS)
}
