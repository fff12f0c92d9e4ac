// --update: changes the lines of a transcript that differ, and not a byte of the rest.
import {accessSync, constants, readFileSync} from 'node:fs'

import {getBOMEncoding} from '@exodus/bytes/encoding-lite.js'
import writeFileAtomic from 'write-file-atomic'

import {CliError, findCliError, systemReason} from '../errors.js'
import type {Step} from './parse.js'
import {type Change, isKept} from './revise.js'
import {LINE_END} from './source.js'

export interface Revision {
  changes: Change[]
  step: Step
}

export function revisedText(text: string, revisions: Revision[]): string {
  const pieces = text.split(new RegExp(`(${LINE_END.source})`))
  // Each line comes with the line end before it, so that the file ends as it did, with one or without.
  const lines = pieces.flatMap((piece, index) => (index % 2 === 0 ? (pieces[index - 1] ?? '') + piece : []))
  for (const {changes, step} of revisions) {
    let at = step.command.number - 1
    const lineEnd = pieces[2 * at + 1] ?? pieces[1] ?? '\n'
    const written = (line?: string): string =>
      line === undefined ? '' : lineEnd + (line ? step.indent + line : step.indent.trimEnd())
    for (const change of changes) {
      if (!change.before) lines[at] += written(change.after)
      else {
        at = change.before.number - 1
        if (!isKept(change)) lines[at] = written(change.after)
      }
    }
  }
  return lines.join('')
}

/** Replaces the file whole, in the encoding that it has, unless it no longer holds the text that was run. */
export async function rewriteFile(path: string, text: string, revisions: Revision[]): Promise<void> {
  try {
    accessSync(path, constants.W_OK)
    const bytes = readFileSync(path)
    if (!bytes.equals(encodeLike(bytes, text)))
      throw new CliError('WRITE_FAILED', 'The file was edited while it ran, so it is not updated.', 'Run it again.')
    await writeFileAtomic(path, encodeLike(bytes, revisedText(text, revisions)))
  } catch (cause) {
    const hint = 'It is unchanged. Check its permissions, those of its folder, and the free space.'
    throw findCliError(cause) ?? new CliError('WRITE_FAILED', `Cannot update the file: ${systemReason(cause)}.`, hint)
  }
}

function encodeLike(model: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(model)
  if (!encoding) return Buffer.from(text)
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le')
  return encoding === 'utf-16be' ? bytes.swap16() : bytes
}
