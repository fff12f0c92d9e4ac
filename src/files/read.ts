// Reads the files that the user names, as text.
import {readFileSync, statSync} from 'node:fs'
import {resolve} from 'node:path'

import type {Environment} from '../environment.js'
import {CliError, findCliError, systemReason} from '../errors.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import {abortable} from '../waiting.js'
import {decoderFor} from './encoding.js'
import {expandHome} from './folders.js'
import {openFile} from './open.js'

/** The part of a command's context that opens files as its caller sees them. */
export interface Reader {
  caller: {open(path: string): AsyncIterable<Buffer>}
  cwd: string
  env: Environment
  signal: AbortSignal
}

/** A program that uses the library has no `caller`, and its files are opened by this process. */
export function readerOf({caller, cwd, env, signal}: Omit<Reader, 'caller'> & Partial<Reader>): Reader {
  return {caller: caller ?? {open: (path) => openFile(resolve(cwd, path))}, cwd, env, signal}
}

/** UTF-8, or UTF-16 with a byte order mark. Undefined for anything else. */
function decodeText(bytes: Uint8Array): string | undefined {
  try {
    const text = decoderFor(bytes, {fatal: true}).decode(bytes)
    return text.includes('\0') ? undefined : text
  } catch {
    return undefined
  }
}

export function inputName(path: string): string {
  return path === '-' ? 'stdin' : path
}

/** The bytes of a file, or of stdin for `-`. */
export async function* readChunks(context: Reader, path: string): AsyncGenerator<Buffer> {
  try {
    const chunks = context.caller.open(expandHome(path, context))[Symbol.asyncIterator]()
    for (let next; !(next = await abortable(chunks.next(), context.signal)).done;) yield next.value
  } catch (cause) {
    throw unreadable(path, cause)
  }
}

export async function readText(context: Reader, path: string): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of readChunks(context, path)) {
    if ((size += chunk.length) > MAX_MESSAGE_BYTES) throw tooLarge(inputName(path))
    chunks.push(chunk)
  }
  return textOf(Buffer.concat(chunks), path)
}

/** For a file that mcpcli finds by itself. It never waits on a pipe or a device that was put in its place. */
export function readTextSync(absolutePath: string): string {
  try {
    const stats = statSync(absolutePath)
    if (!stats.isFile()) throw new Error('it is not a regular file')
    if (stats.size > MAX_MESSAGE_BYTES) throw tooLarge(absolutePath)
    return textOf(readFileSync(absolutePath), absolutePath)
  } catch (cause) {
    throw unreadable(absolutePath, cause)
  }
}

export function notText(path: string): CliError {
  const hint = 'Save it as UTF-8. Binary data must be encoded first, with base64 for example.'
  return new CliError('BAD_INPUT', `${inputName(path)} is not UTF-8 text.`, hint)
}

function textOf(bytes: Uint8Array, path: string): string {
  const text = decodeText(bytes)
  if (text === undefined) throw notText(path)
  return text
}

function unreadable(path: string, cause: unknown): CliError {
  const message = `Cannot read ${inputName(path)}: ${systemReason(cause)}.`
  return findCliError(cause) ?? new CliError('BAD_INPUT', message, 'Check the path and its permissions.', {cause})
}
