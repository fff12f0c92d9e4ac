import {mkdirSync} from 'node:fs'
import {dirname} from 'node:path'

import {hasCode} from '../errors.js'
import {isFolder} from './stats.js'

/** Makes a folder and those above it. Node's own `recursive` never returns under /proc. */
export function makeFolders(path: string, mode = 0o700): void {
  if (isFolder(path)) return
  if (dirname(path) !== path) makeFolders(dirname(path), mode)
  try {
    mkdirSync(path, {mode})
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!hasCode(error, 'EEXIST') || !isFolder(path)) throw error
  }
}
