import {existsSync} from 'node:fs'
import {dirname, join} from 'node:path'

/** The folder itself, then each above it up to the root. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder)
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)]
}

/** The index of the first folder that is a repository's root, or -1. */
export function indexOfRepository(folders: string[]): number {
  return folders.findIndex((folder) => existsSync(join(folder, '.git')))
}
