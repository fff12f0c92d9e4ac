// --max-output: prints the start of a long result or error, and keeps all of it in a file.
import {isUtf8} from 'node:buffer'

import {errorJson} from '../error-json.js'
import {CliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import type {Chunk} from '../terminal/output.js'
import {escapeControls} from '../text/escape.js'
import {headOf} from '../text/size.js'
import {keepResult} from './kept-results.js'

export interface Fitting {
  /** Set when the output is one JSON document: the members that its stand-in must have too. */
  jsonMembers?: JsonObject
  limit: number
}

// However low the limit, an error keeps enough to name its cause.
const SHORTEST_ERROR = 200
const NOT_KEPT = 'The output is not cut, because no file could be written to keep all of it.'

const bytesIn = (chunks: Chunk[]): number => chunks.reduce((sum, chunk) => sum + Buffer.byteLength(chunk), 0)
const isText = (chunk: Chunk): boolean => typeof chunk === 'string' || isUtf8(chunk)
const cutNotice = (what: string, bytes: number, path: string): string =>
  `The ${what} was cut. All ${bytes} bytes are in ${path}`

/** The file gets what a pipe would have got with no limit. On a terminal, `print` may therefore run twice. */
export async function printWithin(context: Context, print: () => Promise<void>, fitting: Fitting): Promise<void> {
  const {env, stderr, stdout} = context
  const {jsonMembers, limit} = fitting
  const shown = await stdout.capture(print, stdout.isTerminal)
  if (bytesIn(shown) <= limit) return stdout.replay(shown)

  const whole = stdout.isTerminal ? await stdout.capture(print) : shown
  const bytes = bytesIn(whole)
  const asShown = (text: string): string => (stdout.isTerminal ? escapeControls(text, false) : text)
  const start = leadingText(whole, limit)
  // Only what a terminal adds, such as a picture, was too long.
  if (bytes <= limit && whole.every(isText) && Buffer.byteLength(asShown(start)) <= limit)
    return stdout.text(asShown(start))

  const path = await keepResult(env, whole, jsonMembers ? 'json' : whole.every(isText) ? 'txt' : 'bin')
  if (path === undefined) {
    stderr.warn(NOT_KEPT)
    return stdout.replay(shown)
  }

  const text = jsonMembers
    ? standIn({truncated: true, ...jsonMembers, path, bytes}, start, limit, asShown)
    : headOf(asShown(start), limit)
  try {
    await stdout.text(text)
  } finally {
    // Where both streams go to one place, the notice starts a line of its own.
    stderr.line(`${/[^\n]$/.test(text) ? '\n' : ''}${cutNotice('output', bytes, path)}`)
  }
}

/** The same error, with as much of the server's text as leaves its report within the limit. */
export async function errorWithin(
  context: Context,
  error: CliError,
  limit: number,
  asJson: boolean,
): Promise<CliError> {
  const {env, secrets, stderr} = context
  const sizeOf = (candidate: CliError): number => {
    const json = errorJson(candidate, secrets)
    const lines = [`Error: ${json.message}`, json.details, json.hint].filter(Boolean).join('\n')
    return Buffer.byteLength(stderr.safe(asJson ? JSON.stringify({error: json}, undefined, 2) : lines)) + 1
  }
  // Masked before the cut, which could halve a secret.
  const whole = secrets.mask([error.message, error.facts.details].filter(Boolean).join('\n'))
  const bytes = Buffer.byteLength(whole)
  if (bytes <= SHORTEST_ERROR || (bytes <= limit && sizeOf(error) <= limit)) return error

  const path = await keepResult(env, [whole], 'txt')
  if (path === undefined) {
    stderr.warn(NOT_KEPT)
    return error
  }
  const facts = {...error.facts, details: cutNotice('error', bytes, path)}
  const saying = (message: string): CliError => new CliError(error.code, message, error.hint, facts)
  const room = Math.max(limit, sizeOf(saying('')) + SHORTEST_ERROR)
  return saying(headOf(whole, room, (text) => sizeOf(saying(text))))
}

/** More than `length` characters of the output, if it has them. A piece of binary data is of no use, so it ends there. */
function leadingText(chunks: Chunk[], length: number): string {
  let text = ''
  for (const chunk of chunks) {
    if (text.length > length || !isText(chunk)) break
    // A character takes up to four bytes, so the one that this may halve lies past the limit.
    text += typeof chunk === 'string' ? chunk : Buffer.from(chunk.subarray(0, length + 4)).toString()
  }
  return text
}

/** A JSON document in place of one that is too long, with the start of that one as far as there is room. */
function standIn(members: JsonObject, start: string, limit: number, asShown: (text: string) => string): string {
  const document = (preview: string): string => asShown(`${JSON.stringify({...members, ...(preview && {preview})})}\n`)
  return document(headOf(start, limit, (preview) => Buffer.byteLength(document(preview))))
}
