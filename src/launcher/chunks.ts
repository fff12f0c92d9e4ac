// The bundle is a list of chunks, each the source of one function. This reads them and runs them, each at most once.
import {openSync, readFileSync} from 'node:fs'
import {dirname} from 'node:path'
import {runInThisContext} from 'node:vm'

/** Runs a chunk's modules, and returns their exports. */
export type Chunk = (
  require: NodeJS.Require,
  requireChunk: (id: number) => unknown,
  importChunk: (id: number) => Promise<unknown>,
  filename: string,
  folder: string,
) => unknown

export class Chunks {
  /** The exports of each chunk that has run. */
  readonly loaded = new Map<number, unknown>()
  /** Held open, so that a process which outlives an upgrade goes on with the code that it began with. */
  readonly #file: number
  #sources?: string[]

  /** `compiled` gives a chunk that needs no reading, if it has it. */
  constructor(
    private readonly filename: string,
    private readonly compiled: (id: number) => Chunk | undefined,
  ) {
    this.#file = openSync(filename, 'r')
  }

  readonly require = (id: number): unknown => {
    const {compiled, filename, loaded} = this
    if (loaded.has(id)) return loaded.get(id)
    const chunk = compiled(id) ?? (runInThisContext(this.sourceOf(id), {filename}) as Chunk)
    const exports = chunk(require, this.require, this.#import, filename, dirname(filename))
    loaded.set(id, exports)
    return exports
  }

  sourceOf(id: number): string {
    this.#sources ??= readFileSync(this.#file, 'latin1').split('\n// chunk\n')
    return this.#sources[id]!
  }

  readonly #import = (id: number): Promise<unknown> => Promise.resolve(id).then(this.require)
}
