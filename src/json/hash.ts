// Hashes, in hexadecimal.
import {crc32} from 'node:zlib'

import {stringifyJson} from './exact.js'

/** Tells JSON values apart, as in a file's name. It is too short to give away a token among them. */
export function checksum(value: unknown): string {
  return crc32(stringifyJson(value)).toString(16)
}

export function sha256(data: string | Uint8Array): string {
  // Loaded only now, since node:crypto would slow the many commands that never need it.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(data).digest('hex')
}
