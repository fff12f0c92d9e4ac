import {ancestorsOf, indexOfRepository} from '../files/ancestors.js'

/** From a folder up to its repository's root. Outside a repository, only that folder. */
export function projectFolders(cwd: string): string[] {
  const folders = ancestorsOf(cwd)
  const top = indexOfRepository(folders)
  return folders.slice(0, Math.max(top, 0) + 1)
}

export function projectRoot(cwd: string): string {
  return projectFolders(cwd).at(-1)!
}
