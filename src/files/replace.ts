import {renameSync, rmSync, writeFileSync} from 'node:fs'

/**
 * Writes a private file so that no reader sees half of it. It takes no lock and does not wait for the disk, so it is
 * for what can be made again. `updateFile` is for what must not be lost.
 */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${process.pid}`
  try {
    writeFileSync(draft, content, {mode: 0o600})
    renameSync(draft, path)
  } catch (error) {
    rmSync(draft, {force: true})
    throw error
  }
}
