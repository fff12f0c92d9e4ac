// Paths that look like a file's, and name a device or a stream.
import {isFile} from './stats.js'

export function isStdinPath(path: string): boolean {
  return path === '-' || path === '/dev/stdin'
}

/** Node adds a prefix to paths on Windows, so there it would make a real file named NUL, which few programs can delete. */
export function isNullDevice(path: string, platform = process.platform): boolean {
  return path === '/dev/null' || (platform === 'win32' && /(?:^|[/\\])nul:?$/i.test(path))
}

/** Such as /dev/stdout or /dev/fd/3. In the keep-alive process it would name that process's own, and not the caller's. */
export function isDescriptorPath(absolutePath: string): boolean {
  return /^\/(?:dev\/(?:fd\/|std)|proc\/)/.test(absolutePath)
}

/** A pipe can be read only once, and so can a file that is reached through a descriptor. */
export function isRereadable(absolutePath: string): boolean {
  return !/^\/(?:dev|proc)\//.test(absolutePath) && isFile(absolutePath)
}
