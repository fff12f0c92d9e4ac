// --output: the one file that a result is written to.
import {accessSync, constants, statSync} from 'node:fs'
import {writeFile} from 'node:fs/promises'
import {devNull} from 'node:os'
import {dirname, resolve} from 'node:path'

import {CliError, systemReason} from '../errors.js'
import {isDescriptorPath, isNullDevice} from '../files/devices.js'
import type {Chunk} from '../terminal/output.js'

export class OutputFile {
  readonly #absolute: string

  /** Made before the call, so that a bad path does not cost a result. The file is not touched yet. */
  constructor(
    readonly path: string,
    cwd: string,
  ) {
    const isDiscarded = isNullDevice(path)
    this.#absolute = isDiscarded ? devNull : resolve(cwd, path)
    if (isDiscarded) return
    try {
      const stats = statSync(this.#absolute, {throwIfNoEntry: false})
      if (stats?.isDirectory() || /[/\\]$/.test(path)) throw new Error('it names a folder')
      const isPlain = !isDescriptorPath(this.#absolute) && (!stats || stats.isFile())
      if (!isPlain) throw new Error('it is not a regular file')
      accessSync(stats ? this.#absolute : dirname(this.#absolute), constants.W_OK)
    } catch (cause) {
      throw this.#failure(cause, 'Give --output a file that you can write, or - for stdout. --save takes a folder.')
    }
  }

  async write(chunks: Chunk[]): Promise<void> {
    try {
      await writeFile(this.#absolute, chunks)
    } catch (cause) {
      throw this.#failure(cause, 'The file is incomplete. Free some space, or choose another place.')
    }
  }

  #failure(cause: unknown, hint: string): CliError {
    return new CliError('WRITE_FAILED', `Cannot write ${this.path}: ${systemReason(cause)}.`, hint, {cause})
  }
}
