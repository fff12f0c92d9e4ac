// The cache's files. Each starts with a line that gives the format, a stamp of the content and the body's size.
import {closeSync, openSync, readFileSync, readSync} from 'node:fs'
import {dirname} from 'node:path'

import {makeFolders} from '../files/make-folders.js'
import {newestFirst, removeOldest} from '../files/prune.js'
import {replaceFile} from '../files/replace.js'
import {statsOf} from '../files/stats.js'

const FORMAT = 'mcpcli-list-2'
const LONGEST_HEADER = 64
const BOUNDS = {bytes: 64 * 1024 * 1024, count: 500}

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
export function writeCacheFile(path: string, stamp: string, body: string): void {
  makeFolders(dirname(path))
  replaceFile(path, `${FORMAT} ${stamp} ${Buffer.byteLength(body)}\n${body}`)
  removeOldest(newestFirst(dirname(path)), BOUNDS)
}
