// A file in the cache that holds some chunks as one script. One run learns which chunks those are. The next compiles
// them, and adds V8's code. A missing, stale, damaged or unwritable file costs only time.
import {readFileSync} from 'node:fs'
import {dirname} from 'node:path'
import {Script} from 'node:vm'
import {crc32} from 'node:zlib'

import {makeFolders} from '../files/make-folders.js'
import {replaceFile} from '../files/replace.js'
import {BUILD} from './build.js'
import type {Chunk} from './chunks.js'

interface Contents {
  /** V8's code for `source`. It is empty until a run has compiled that. */
  code: Buffer
  /** The chunks, of any script, that had run when `code` was made. V8 compiles a function only when it is called. */
  ran: number[]
  /** An object literal of chunks by their ids. */
  source: string
}

type Header = [stamp: string, checksum: number, codeBytes: number, ran: number[]]

const STAMP = `${BUILD} ${process.version} ${process.arch}`
const EMPTY: Contents = {code: Buffer.alloc(0), ran: [], source: '({})'}

export class CachedScript {
  readonly #chunks: Record<number, Chunk>
  readonly #contents: Contents
  readonly #missing: number[] = []
  readonly #script: Script

  /** `filename` is for stack traces. */
  constructor(
    private readonly path: string,
    filename: string,
  ) {
    const {code, source} = (this.#contents = read(path) ?? EMPTY)
    this.#script = new Script(source, {cachedData: code.length > 0 ? code : undefined, filename})
    this.#chunks = this.#script.runInThisContext() as Record<number, Chunk>
  }

  /** Undefined for a chunk that it lacks, which `save` will then add. */
  take(id: number): Chunk | undefined {
    if (!this.#chunks[id]) this.#missing.push(id)
    return this.#chunks[id]
  }

  /** Writes the file again if this run, which `loaded` these chunks, went further than earlier ones. */
  save(loaded: number[], sourceOf: (id: number) => string): void {
    const earlier = this.#script.cachedDataRejected ? [] : this.#contents.ran
    const ran = [...new Set([...earlier, ...loaded])]
    if (this.#missing.length > 0)
      write(this.path, () => {
        const ids = [...Object.keys(this.#chunks).map(Number), ...this.#missing]
        return {...EMPTY, source: `({${ids.map((id) => `${id}:${sourceOf(id)}`).join()}})`}
      })
    else if (ran.length > earlier.length)
      write(this.path, () => ({...this.#contents, code: this.#script.createCachedData(), ran}))
  }
}

function read(path: string): Contents | undefined {
  try {
    const file = readFileSync(path)
    const end = file.indexOf('\n')
    const [stamp, checksum, codeBytes, ran] = JSON.parse(file.toString('latin1', 0, end)) as Header
    const body = file.subarray(end + 1)
    // V8 does not check what it is given, and would crash on a damaged file.
    if (stamp !== STAMP || checksum !== crc32(body, codeBytes)) return undefined
    return {code: body.subarray(0, codeBytes), ran, source: body.toString('latin1', codeBytes)}
  } catch {
    return undefined
  }
}

/** `make` is called only if there is a folder to write in. */
function write(path: string, make: () => Contents): void {
  try {
    makeFolders(dirname(path))
    const {code, ran, source} = make()
    const body = Buffer.concat([code, Buffer.from(source, 'latin1')])
    const header = JSON.stringify([STAMP, crc32(body, code.length), code.length, ran] satisfies Header)
    // V8 copies data that is not aligned.
    const padded = `${header.padEnd(Math.ceil((header.length + 1) / 8) * 8 - 1)}\n`
    replaceFile(path, Buffer.concat([Buffer.from(padded), body]))
  } catch {
    // The next run is slower, and tries again.
  }
}
