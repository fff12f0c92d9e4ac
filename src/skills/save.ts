// Writes a skill's verified files into a folder: all or none, nothing outside it, and nothing over another file.
import {lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'

import {IS_WINDOWS} from '../environment.js'
import {CliError, hasCode, systemReason} from '../errors.js'
import {makeFolders} from '../files/make-folders.js'
import type {VerifiedFile} from './verify.js'

/** Git runs what its own folder holds. */
const GIT_FOLDER = /^(?:\.git|git~1)$/i
/** Windows takes these for a device, a stream or another name. */
const NOT_ON_WINDOWS = /[:*?"<>|]|[. ]$|^(?:aux|con|nul|prn|com\d|lpt\d)(?:\.|$)/i

/** A file that is there already with the same bytes is left, so that saving twice is no error. */
export function saveSkill(folder: string, files: Array<Pick<VerifiedFile, 'bytes' | 'path'>>): void {
  const made: string[] = []
  let current = folder
  try {
    makeFolders(folder, 0o777)
    // SKILL.md goes last, so that an agent that watches the folder never finds half a skill.
    for (const {bytes, path} of files.toReversed()) {
      current = folder
      for (const [index, name] of path.entries()) {
        current = join(current, name)
        if (GIT_FOLDER.test(name) || (IS_WINDOWS && NOT_ON_WINDOWS.test(name)))
          throw new Error('a skill may not use that name')
        put(current, index === path.length - 1 ? bytes : undefined, made)
      }
    }
  } catch (cause) {
    for (const path of made.reverse()) rmSync(path, {force: true, recursive: true})
    const hint = 'Nothing was saved. Give --save a new or empty folder that you can write to.'
    throw new CliError('WRITE_FAILED', `Cannot write ${current}: ${systemReason(cause)}.`, hint, {cause})
  }
}

/** Makes a file, or with no bytes a folder. A link is never followed, since it could lead out. */
function put(path: string, bytes: Buffer | undefined, made: string[]): void {
  const there = lstatSync(path, {throwIfNoEntry: false})
  if (there) {
    const isSame = bytes
      ? there.isFile() && there.size === bytes.length && readFileSync(path).equals(bytes)
      : there.isDirectory()
    if (!isSame) throw new Error(there.isSymbolicLink() ? 'it is a link' : 'something else is there already')
    return
  }
  try {
    if (bytes) writeFileSync(path, bytes, {flag: 'wx'})
    else mkdirSync(path)
    made.push(path)
  } catch (error) {
    // A full disk leaves part of a file.
    if (!hasCode(error, 'EEXIST') && lstatSync(path, {throwIfNoEntry: false})) made.push(path)
    throw error
  }
}
