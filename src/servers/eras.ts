// Remembers each hosted server's transport and era for a day, which spares the next command the probe.
// It is only a hint, so a file that is missing, damaged or cannot be written costs a round trip and no more.
import {readFileSync, rmSync} from 'node:fs'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {attempt, attemptAsync} from '../errors.js'
import {cacheFolder} from '../files/folders.js'
import {makeFolders} from '../files/make-folders.js'
import {newestFirst, removeOldest} from '../files/prune.js'
import {replaceFile} from '../files/replace.js'
import {statsOf} from '../files/stats.js'
import {checksum} from '../json/hash.js'
import {asObject, isObject} from '../json/values.js'
import type {Era} from '../mcp/handshake.js'
import type {EraMemory} from '../mcp/opening.js'

const DAY_MS = 86_400_000

/** `identify` gives all that the answer may depend on: the URL, the headers and the login. */
export function eraMemory(env: Environment, identify: () => Promise<unknown>, recalls: boolean): EraMemory {
  const folder = join(cacheFolder(env), 'eras')
  let path: string | undefined
  const locate = async (): Promise<string> => (path = join(folder, checksum(await identify())))

  return {
    forget(): void {
      // The file may be one that cannot be removed.
      recalls = false
      attempt(() => path && rmSync(path, {force: true}))
    },
    recall: () => attemptAsync(async () => (recalls ? readEra(await locate()) : undefined)),
    remember: (era) =>
      attemptAsync(async () => {
        makeFolders(folder)
        removeOldest(newestFirst(folder), {ageMs: DAY_MS})
        replaceFile(await locate(), JSON.stringify(era))
      }),
  }
}

function isRecent(path: string): boolean {
  return Math.abs(Date.now() - (statsOf(path)?.mtimeMs ?? 0)) < DAY_MS
}

function readEra(path: string): Era | undefined {
  if (!isRecent(path)) return undefined
  const {discover, transport} = asObject(JSON.parse(readFileSync(path, 'utf8')))
  return typeof transport === 'string' ? {discover: isObject(discover) ? discover : undefined, transport} : undefined
}
