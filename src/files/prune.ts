// Keeps a folder of disposable files within bounds.
import {lstatSync, readdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'

import {attempt} from '../errors.js'
import {isFolder, statsOf} from './stats.js'

export interface FoundFile {
  mtimeMs: number
  path: string
  size: number
  uid: number
}

export interface Bounds {
  ageMs?: number
  /** Of all the files together. */
  bytes?: number
  count?: number
}

/** The files in the folder whose names are wanted. */
export function newestFirst(folder: string, isWanted: (name: string) => boolean = () => true): FoundFile[] {
  const names = isFolder(folder) ? readdirSync(folder).filter(isWanted) : []
  return names
    .flatMap((name) => {
      const path = join(folder, name)
      const stats = statsOf(path, lstatSync)
      return stats ? {mtimeMs: stats.mtimeMs, path, size: stats.size, uid: stats.uid} : []
    })
    .sort((one, other) => other.mtimeMs - one.mtimeMs)
}

/** Removes the files that are too old, and the oldest of the others until the rest is within the bounds. */
export function removeOldest(files: FoundFile[], {ageMs = Infinity, bytes = Infinity, count = Infinity}: Bounds): void {
  let total = 0
  for (const [index, {mtimeMs, path, size}] of files.entries()) {
    total += size
    // Another command may be clearing the same folder.
    if (Date.now() - mtimeMs > ageMs || total > bytes || index >= count) attempt(() => rmSync(path))
  }
}
