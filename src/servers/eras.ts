// Remembers each hosted server's transport and era for a day, which spares the next command the probe.
// It is only a hint, so a file that is missing, damaged or cannot be written costs a round trip and no more.
import {readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {crc32} from 'node:zlib'

import type {Environment} from '../environment.js'
import {cacheFolder} from '../files/folders.js'
import {makeFolders} from '../files/make-folders.js'
import {statsOf} from '../files/stats.js'
import {asObject, isObject} from '../json/values.js'
import type {Era} from '../mcp/handshake.js'
import type {EraMemory} from '../mcp/opening.js'

const DAY_MS = 86_400_000

/** `identify` gives all that the answer may depend on: the URL, the headers and the login. */
export function eraMemory(env: Environment, identify: () => Promise<unknown>, recalls: boolean): EraMemory {
  const folder = join(cacheFolder(env), 'eras')
  let path: string | undefined
  const locate = async (): Promise<string> =>
    (path = join(folder, crc32(JSON.stringify(await identify())).toString(16)))

  return {
    forget(): void {
      // The file may be one that cannot be removed.
      recalls = false
      void quietly(() => path && rmSync(path, {force: true}))
    },
    recall: () => quietly(async () => (recalls ? readEra(await locate()) : undefined)),
    remember: (era) =>
      quietly(async () => {
        makeFolders(folder)
        for (const name of readdirSync(folder))
          if (!isRecent(join(folder, name))) rmSync(join(folder, name), {force: true})
        writeFileSync(await locate(), JSON.stringify(era), {mode: 0o600})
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

async function quietly<T>(work: () => Promise<T> | T): Promise<T | undefined> {
  try {
    return await work()
  } catch {
    return undefined
  }
}
