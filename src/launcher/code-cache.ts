// Loads the bundle through a cache for each command, which holds only the chunks that the command has used.
// One run learns which those are. The next compiles them as one script, and adds V8's code for it.
// A missing, stale, damaged or unwritable cache costs only time.
import {mkdirSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {Script} from 'node:vm'
import {crc32} from 'node:zlib'

import {cacheFolder} from '../files/folders.js'
import {BUILD} from './build.js'
import {type Chunk, Chunks} from './chunks.js'

/** What src/main.ts exports. */
export interface Bundle {
  loadCommands(): Promise<Record<string, unknown>>
  main(argv: string[]): Promise<number | undefined>
}

export interface Loaded {
  bundle: Bundle
  /** Writes the cache again, if this run went further than earlier ones. */
  save: () => void
}

interface Cache {
  /** V8's code for `source`. It is empty until a run has compiled that. */
  code: Buffer
  /** The chunks in `source`. */
  ids: number[]
  /** The chunks that had run when `code` was made. V8 compiles a function only when it is called. */
  ran: number[]
  /** An object literal of chunks by their ids. */
  source: string
}

type Header = [stamp: string, checksum: number, codeBytes: number, ids: number[], ran: number[]]

const STAMP = `${BUILD} ${process.version} ${process.arch}`
const EMPTY: Cache = {code: Buffer.alloc(0), ids: [], ran: [], source: '({})'}
const ENTRY = 0

/** `name` is the command's. */
export function loadThroughCache(name: string): Loaded {
  const filename = join(__dirname, 'bundle.js')
  const path = join(cacheFolder(process.env), 'code', name)
  const cache = readCache(path) ?? EMPTY
  const script = new Script(cache.source, {cachedData: cache.code.length > 0 ? cache.code : undefined, filename})
  const chunks = new Chunks(filename, script.runInThisContext() as Record<number, Chunk>)

  const save = (): void => {
    const loaded = [...chunks.loaded.keys()]
    const ids = [...new Set([...cache.ids, ...loaded])]
    const earlier = script.cachedDataRejected ? [] : cache.ran
    const ran = [...new Set([...earlier, ...loaded])]
    if (ids.length > cache.ids.length)
      writeCache(path, () => ({...EMPTY, ids, source: `({${ids.map((id) => `${id}:${chunks.sourceOf(id)}`).join()}})`}))
    else if (ran.length > earlier.length) writeCache(path, () => ({...cache, code: script.createCachedData(), ran}))
  }
  return {bundle: chunks.require(ENTRY) as Bundle, save}
}

function readCache(path: string): Cache | undefined {
  try {
    const file = readFileSync(path)
    const end = file.indexOf('\n')
    const [stamp, checksum, codeBytes, ids, ran] = JSON.parse(file.toString('latin1', 0, end)) as Header
    const body = file.subarray(end + 1)
    // V8 does not check what it is given, and would crash on a damaged file.
    if (stamp !== STAMP || checksum !== crc32(body, codeBytes)) return undefined
    return {code: body.subarray(0, codeBytes), ids, ran, source: body.toString('latin1', codeBytes)}
  } catch {
    return undefined
  }
}

/** `make` is called only if there is somewhere to write. */
function writeCache(path: string, make: () => Cache): void {
  const temporary = `${path}.${process.pid}`
  try {
    mkdirSync(dirname(path), {mode: 0o700, recursive: true})
    const {code, ids, ran, source} = make()
    const body = Buffer.concat([code, Buffer.from(source, 'latin1')])
    const header = JSON.stringify([STAMP, crc32(body, code.length), code.length, ids, ran] satisfies Header)
    // V8 copies data that is not aligned.
    const padded = `${header.padEnd(Math.ceil((header.length + 1) / 8) * 8 - 1)}\n`
    try {
      writeFileSync(temporary, Buffer.concat([Buffer.from(padded), body]))
      renameSync(temporary, path)
    } finally {
      rmSync(temporary, {force: true})
    }
  } catch {
    // The next run is slower, and tries again.
  }
}
