// Appends to a recording. The file is opened anew for each line, so it may be rotated or removed at any time.
import {closeSync, constants, fchmodSync, fstatSync, openSync, readSync, type Stats, writevSync} from 'node:fs'

import {CliError, findCliError, systemReason} from '../errors.js'
import {OPENING} from '../json/recording.js'

const {O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDWR} = constants
const PRIVATE = 0o600
const OPENING_BYTES = 64
const LINE_FEED = 10
// A file that ends within a line and stays that long for this time is not being written to.
const SETTLE_MS = 100

export class RecordingFile {
  /** The file as the last line left it. */
  #last?: Pick<Stats, 'ino' | 'size'>

  constructor(
    readonly path: string,
    private readonly followsLinks = true,
  ) {}

  /**
   * A line is one write, which the system does not mix with that of another process.
   * Returns true if the earlier lines are no longer in the file, as after a rotation.
   */
  append(pieces: string[]): boolean {
    return this.#use((file, {ino, size}) => {
      const buffers = [...(endsInCutLine(file, size) ? ['\n'] : []), ...pieces].map((piece) => Buffer.from(piece))
      const length = buffers.reduce((total, buffer) => total + buffer.length, 0)
      if (writevSync(file, buffers) < length) throw new Error('there was room for only a part of a line')
      const last = this.#last
      this.#last = {ino, size: size + length}
      return last !== undefined && (ino !== last.ino || size < last.size)
    })
  }

  /** Makes the file, or throws if it cannot take a line. */
  prepare(): void {
    this.#use(() => {})
  }

  #use<T>(work: (file: number, stats: Stats) => T): T {
    const {followsLinks, path} = this
    let file: number | undefined
    try {
      file = openSync(path, O_APPEND | O_CREAT | O_NONBLOCK | O_RDWR | (followsLinks ? 0 : O_NOFOLLOW), PRIVATE)
      const stats = fstatSync(file)
      if (!stats.isFile()) throw notAFile(path)
      if (!isRecording(file)) throw notARecording(path)
      if (stats.mode & 0o077) fchmodSync(file, PRIVATE)
      return work(file, stats)
    } catch (cause) {
      const message = `Cannot write the recording ${path}: ${systemReason(cause)}.`
      const hint = 'Check its folder, its permissions and the free space, or record to another file.'
      throw findCliError(cause) ?? new CliError('WRITE_FAILED', message, hint, {cause, unsent: true})
    } finally {
      if (file !== undefined) closeSync(file)
    }
  }
}

export function notAFile(path: string): CliError {
  const hint = 'Name a file, such as seen.jsonl. To watch the messages, pass -vv.'
  return new CliError('WRITE_FAILED', `Cannot record to ${path}: it is not a regular file.`, hint, {unsent: true})
}

function notARecording(path: string): CliError {
  const message = `${path} holds something other than a recording in UTF-8, so nothing is added to it.`
  return new CliError('WRITE_FAILED', message, 'Record to a new file.', {unsent: true})
}

/** An empty file counts as one. */
function isRecording(file: number): boolean {
  const opening = bytesAt(file, 0, OPENING_BYTES).toString()
  return opening === '' || opening.replace(/\s/g, '').startsWith(OPENING)
}

/** A kill or a full disk leaves such a line. So does, for a moment, a long write of another process. */
function endsInCutLine(file: number, size: number): boolean {
  if (size === 0 || bytesAt(file, size - 1, 1)[0] === LINE_FEED) return false
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SETTLE_MS)
  return fstatSync(file).size === size
}

function bytesAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length)
  return bytes.subarray(0, readSync(file, bytes, 0, length, position))
}
