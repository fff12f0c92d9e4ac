// The cache's files. Each starts with a line that gives the format, a stamp of the content and the body's size.
import {closeSync, openSync, readdirSync, readFileSync, readSync, rmSync} from 'node:fs'
import {dirname, join} from 'node:path'

import {makeFolders} from '../files/make-folders.js'
import {isFolder, statsOf} from '../files/stats.js'

const FORMAT = 'mcpcli-list-2'
const LONGEST_HEADER = 64
const MOST_FILES = 500
const MOST_BYTES = 64 * 1024 * 1024

export interface Header {
  /** How long ago the file was written or touched. */
  ageMs: number
  stamp: string
}

/** Undefined when the file is missing, cut short or of another format. */
export function readHeader(path: string): Header | undefined {
  const stats = statsOf(path)
  if (!stats?.isFile()) return undefined
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(LONGEST_HEADER)]
  try {
    readSync(descriptor, start)
  } finally {
    closeSync(descriptor)
  }
  const [line = ''] = start.toString('latin1').split('\n')
  const [format, stamp = '', bodyBytes] = line.split(' ')
  if (format !== FORMAT || line.length + 1 + Number(bodyBytes) !== stats.size) return undefined
  // A time far in the future means that the clock was set back, and the true age is not known.
  return {ageMs: Math.abs(Date.now() - stats.mtimeMs), stamp}
}

export function readCacheFile(path: string): {ageMs: number; body: Buffer} | undefined {
  const header = readHeader(path)
  if (!header) return undefined
  // Another process may have replaced the file since, so the header is skipped by what is read now.
  const file = readFileSync(path)
  return {ageMs: header.ageMs, body: file.subarray(file.indexOf('\n') + 1)}
}

/** Also removes the oldest files, once there are too many. */
export async function writeCacheFile(path: string, stamp: string, body: string): Promise<void> {
  const {default: writeFileAtomic} = await import('write-file-atomic')
  makeFolders(dirname(path))
  writeFileAtomic.sync(path, `${FORMAT} ${stamp} ${Buffer.byteLength(body)}\n${body}`, {fsync: false, mode: 0o600})
  let bytes = 0
  for (const [index, file] of newestFirst(dirname(path)).entries())
    if ((bytes += file.size) > MOST_BYTES || index >= MOST_FILES) rmSync(file.path, {force: true})
}

/** The folder's files whose paths have one of these starts. */
export function newestFirst(folder: string, starts = ['']): Array<{mtimeMs: number; path: string; size: number}> {
  if (!isFolder(folder)) return []
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => starts.some((start) => path.startsWith(start)))
    .flatMap((path) => {
      const stats = statsOf(path)
      return stats ? {mtimeMs: stats.mtimeMs, path, size: stats.size} : []
    })
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
}
