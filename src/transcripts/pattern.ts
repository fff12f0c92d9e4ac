// One line of expected output: how it is read, and how a line of real output is written as one.
import {escapeControls} from '../text/escape.js'

/** `{{name}}`, or `{{}}` when the name is empty. */
export interface Hole {
  name: string
}

export interface LinePattern {
  /** The white space at its end. The output need not have it, since nobody sees it in a file. */
  padding: string
  parts: Array<Hole | string>
}

/** `...` */
export const ANY_LINES = 'any lines'
export type Pattern = LinePattern | typeof ANY_LINES

export type Captures = ReadonlyMap<string, string>

/** Its group is the name. */
export const HOLE = /\{\{((?:[\p{L}_][\p{L}\d_-]{0,99})?)\}\}/gu

export const isCommand = (line: string): boolean => /^\$(?:[ \t\xa0]|$)/.test(line)
export const isFailure = (line: string): boolean => /^!(?:\s|$)/.test(line)
/** It is output all the same where more output follows. */
export const isCommentOrBlank = (line: string): boolean => /^\s*(?:#|$)/.test(line)

export function readPattern(line: string): Pattern {
  if (line.trim() === '...') return ANY_LINES
  if (line.startsWith('\\')) return {padding: '', parts: [line.slice(1)]}
  const text = line.trimEnd()
  return {padding: line.slice(text.length), parts: splitAtHoles(text)}
}

/** The line without what pasting it from a web page, a terminal or a Mac may have changed unseen. */
export function withoutPasteDamage(line: string): string {
  return escapeControls(line, false).normalize().replaceAll('\xa0', ' ')
}

/** `! TEXT` as the pattern of a line that holds the text. */
export function readFailure(line: string): LinePattern {
  return {padding: '', parts: [{name: ''}, ...splitAtHoles(line.slice(1).trim()), {name: ''}]}
}

function splitAtHoles(text: string): Array<Hole | string> {
  if (!text.includes('{{')) return [text]
  return text.split(HOLE).flatMap<Hole | string>((piece, index) => (index % 2 === 1 ? {name: piece} : piece || []))
}

export function namesIn(text: string): string[] {
  return splitAtHoles(text).flatMap((part) => (typeof part === 'string' ? [] : part.name || []))
}

/** Output as a terminal would show it: with no colour, and control characters spelt out, so that a file can hold it. */
export function outputLines(output: string): string[] {
  const lines = escapeControls(output.toWellFormed(), false).split('\n')
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines
}
