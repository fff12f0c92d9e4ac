// Private files for results that could not be delivered whole, since a call cannot always be repeated.
import {randomBytes} from 'node:crypto'
import {lstat, readdir, rm, writeFile} from 'node:fs/promises'
import {tmpdir} from 'node:os'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {cacheFolder} from '../files/folders.js'
import {makeFolders} from '../files/make-folders.js'
import type {Chunk} from '../terminal/output.js'

export type Extension = 'bin' | 'json' | 'txt'

const NAME = /^mcpcli-[\da-f]{8}\.(?:bin|json|txt)$/
const KEPT_MS = 24 * 3_600_000
const MOST_BYTES = 1e9
const MOST_FILES = 1000

/** Resolves to the new file's path, or to undefined when no folder takes it. */
export async function keepResult(env: Environment, chunks: Chunk[], extension: Extension): Promise<string | undefined> {
  // An agent's sandbox often lets nothing be written in the home folder.
  for (const folder of [join(cacheFolder(env), 'results'), env.TMPDIR || tmpdir()]) {
    const path = join(folder, `mcpcli-${randomBytes(4).toString('hex')}.${extension}`)
    try {
      makeFolders(folder)
      await clearOld(folder)
      await writeFile(path, chunks, {flag: 'wx', mode: 0o600})
      return path
    } catch {
      await rm(path, {force: true}).catch(() => {})
    }
  }
  return undefined
}

/** Another command may be clearing the same folder, and a shared one holds other users' files. */
async function clearOld(folder: string): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => NAME.test(name)).map((name) => join(folder, name))
  const found = await Promise.all(
    paths.map((path) =>
      lstat(path).then(
        ({mtimeMs, size, uid}) => (uid === (process.getuid?.() ?? uid) ? [{mtimeMs, path, size}] : []),
        () => [],
      ),
    ),
  )
  const newestFirst = found.flat().sort((one, other) => other.mtimeMs - one.mtimeMs)
  let total = 0
  for (const [index, {mtimeMs, path, size}] of newestFirst.entries()) {
    total += size
    if (mtimeMs < Date.now() - KEPT_MS || total > MOST_BYTES || index + 1 >= MOST_FILES) await rm(path).catch(() => {})
  }
}
