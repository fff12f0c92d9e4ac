// Reads the lines of a recording, and refuses a file that is none.
import {isUtf8} from 'node:buffer'
import {readFileSync, statSync} from 'node:fs'

import {decoderFor} from '../../files/encoding.js'
import {announceIfLarge} from '../../json/large-texts.js'
import {type LineHead, OPENING, RECORDING_VERSION, VERSION_KEY} from '../../json/recording.js'
import {endOfObject} from '../../json/scan.js'
import {asObject, isObject, type JsonObject} from '../../json/values.js'
import type {TransportContext} from '../../plugin-api.js'

/** The bytes of a line. A message is parsed again from them when it is needed, with all its digits. */
export type Source = Buffer

export interface Line extends LineHead {
  /** With its numbers rounded. */
  message: JsonObject
  source: Source
}

type Context = Pick<TransportContext, 'error' | 'log'>

const MOST_BYTES = 1024 ** 3
const LINE_FEED = 10
const DIRECTIONS: unknown[] = ['earlier', 'received', 'refused', 'sent']

export function readRecording(path: string, context: Context): Buffer {
  const hint = 'Give a file that --record has written.'
  const stats = statSync(path, {throwIfNoEntry: false})
  if (!stats?.isFile()) throw context.error('USAGE', 'This transport replays a file, and the server is none.', {hint})
  if (stats.size > MOST_BYTES)
    throw context.error('LIMIT', `${path} is larger than the limit of 1 GiB for a replay.`, {
      hint: 'Keep only the lines that you need, with grep or jq.',
    })
  const bytes = readFileSync(path)
  announceIfLarge(bytes)
  return bytes
}

/** `name` is for messages. A line that a kill or a full disk cut short is passed over. */
export function* linesOf(file: Buffer, name: string, context: Context): Generator<Line> {
  const decoder = decoderFor(file)
  const bytes = decoder.encoding === 'utf-8' ? file : Buffer.from(decoder.decode(file))
  let number = 0
  const refuse = (fault: string, hint = 'Give a file that --record has written, or correct that line.'): Error =>
    context.error('START_FAILED', `Line ${number} of ${name} ${fault}.`, {hint})

  for (let start = 0, end; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(LINE_FEED, start)
    if (end === -1) end = bytes.length
    number++
    const source = bytes.subarray(start, end)
    const text = textOf(source)
    if (text === '') continue
    const line = tryParse(text)
    if (!line && isCutShort(text)) {
      context.log(`Line ${number} of ${name} was cut short, and is left out.`)
      continue
    }

    if (!isUtf8(source)) throw refuse('is not UTF-8 text', 'Save the file as UTF-8.')
    if (!line)
      throw refuse('is not JSON', 'A recording has each message on one line. Correct that line, or record again.')
    const version = line[VERSION_KEY]
    if (typeof version === 'number' && version > RECORDING_VERSION)
      throw refuse(`is of version ${version}, which a newer mcpcli wrote`, 'Update mcpcli.')
    const isWhole = DIRECTIONS.includes(line.direction) && typeof line.server === 'string' && isObject(line.message)
    if (version !== RECORDING_VERSION || !isWhole) throw refuse('is no line of a recording')
    line.source = source
    yield line as unknown as Line
  }
}

export function messageIn(source: Source, parse: (text: string) => unknown): JsonObject {
  return asObject(asObject(parse(textOf(source))).message)
}

function isCutShort(text: string): boolean {
  return OPENING.startsWith(text.slice(0, OPENING.length)) && endOfObject(text) === undefined
}

/** Trimming also takes off a byte order mark, which each of several joined files may have. */
function textOf(source: Source): string {
  return source.toString().trim()
}

function tryParse(text: string): JsonObject | undefined {
  try {
    return asObject(JSON.parse(text))
  } catch {
    return undefined
  }
}
