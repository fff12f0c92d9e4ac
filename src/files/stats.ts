// What is at a path. One that cannot be reached, for whatever reason, has nothing.
import {type Stats, statSync} from 'node:fs'

export function statsOf(path: string, look = statSync): Stats | undefined {
  try {
    return look(path, {throwIfNoEntry: false})
  } catch {
    return undefined
  }
}

export function isFile(path: string): boolean {
  return statsOf(path)?.isFile() ?? false
}

export function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() ?? false
}
