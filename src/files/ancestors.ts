import {dirname} from 'node:path'

/** The folder itself, then each above it up to the root. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder)
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)]
}
