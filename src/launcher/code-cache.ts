// Loads the bundle through V8's code cache. A missing, stale, damaged or unwritable cache costs only time.
import {mkdirSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {Script} from 'node:vm'
import {crc32} from 'node:zlib'

import {cacheFolder} from '../files/folders.js'
import type * as Main from '../main.js'
import {BUILD} from './build.js'

/** The bundle is one function of these. A cached script cannot `import()` by itself. */
type Wrapper = (
  require: NodeJS.Require,
  filename: string,
  load: (url: string) => Promise<unknown>,
  loaded: number[],
) => typeof Main

export interface Loaded {
  bundle: typeof Main
  /** Writes the cache again, if this run went further than earlier ones. */
  save: () => void
}

interface Cache {
  code: Buffer
  /** The bundle's modules that had been loaded when it was written. */
  modules: number[]
}

const STAMP = `${BUILD} ${process.version} ${process.arch}`

/** `name` keeps each command's cache small. */
export function loadThroughCache(name: string): Loaded {
  const filename = join(__dirname, 'bundle.js')
  const path = join(cacheFolder(process.env), 'code', name)
  const cache = readCache(path)
  const script = new Script(readFileSync(filename, 'latin1'), {cachedData: cache?.code, filename})
  const known = new Set(script.cachedDataRejected ? [] : cache?.modules)
  const loaded: number[] = []
  const bundle = (script.runInThisContext() as Wrapper)(require, filename, (url) => import(url), loaded)
  const save = (): void => {
    if (!loaded.every((id) => known.has(id))) writeCache(path, script, [...new Set([...known, ...loaded])])
  }
  return {bundle, save}
}

function readCache(path: string): Cache | undefined {
  try {
    const file = readFileSync(path)
    const end = file.indexOf('\n')
    const [stamp, checksum, modules] = JSON.parse(file.toString('latin1', 0, end)) as [string, number, number[]]
    const code = file.subarray(end + 1)
    // V8 does not check what it is given, and would crash on a damaged file.
    return stamp === STAMP && checksum === crc32(code) ? {code, modules} : undefined
  } catch {
    return undefined
  }
}

function writeCache(path: string, script: Script, modules: number[]): void {
  const temporary = `${path}.${process.pid}`
  try {
    mkdirSync(dirname(path), {mode: 0o700, recursive: true})
    const code = script.createCachedData()
    // V8 copies data that is not aligned.
    const header = JSON.stringify([STAMP, crc32(code), modules])
    const padded = `${header.padEnd(Math.ceil((header.length + 1) / 8) * 8 - 1)}\n`
    try {
      writeFileSync(temporary, Buffer.concat([Buffer.from(padded), code]))
      renameSync(temporary, path)
    } finally {
      rmSync(temporary, {force: true})
    }
  } catch {
    // The next run is slower, and tries again.
  }
}
