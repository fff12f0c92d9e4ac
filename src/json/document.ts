// JSON files as people save them: with comments and trailing commas.
import {type ParseError, printParseErrorCode, stripComments, visit} from 'jsonc-parser'

import {MAX_NESTING, tooDeep} from '../limits.js'
import {parseUserJson, tryUserJson} from './parse.js'

/** Throws a SyntaxError whose message gives the line and the column. */
export function parseDocument(text: string): unknown {
  // The strict parser is many times faster, and most files need no more.
  const strict = tryUserJson(text)
  if (strict !== undefined) return strict

  const [fault] = faultsIn(text, true)
  if (fault) {
    const lines = text.slice(0, fault.offset).split(/\r\n?|\n/)
    const what = printParseErrorCode(fault.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase()
    throw new SyntaxError(`line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${what}`)
  }

  // What is left to cut are trailing commas, and the parser names the bracket after each.
  const bare = stripComments(text, ' ')
  const commas = new Set(faultsIn(bare, false).map(({offset}) => bare.lastIndexOf(',', offset)))
  return parseUserJson(bare.replace(/,/g, (comma, offset: number) => (commas.has(offset) ? ' ' : comma)))
}

/** Whether there is nothing but space and comments. */
export function isBlankDocument(text: string): boolean {
  return !/^\s*[^\s/]/.test(text) && stripComments(text).trim() === ''
}

function faultsIn(text: string, allowTrailingComma: boolean): ParseError[] {
  const faults: ParseError[] = []
  let depth = 0
  const enter = (): void => {
    if (++depth > MAX_NESTING) throw tooDeep()
  }
  const leave = (): void => void depth--
  const onError = (error: ParseError['error'], offset: number, length: number): void =>
    void faults.push({error, length, offset})
  const visitor = {onArrayBegin: enter, onArrayEnd: leave, onError, onObjectBegin: enter, onObjectEnd: leave}
  visit(text, visitor, {allowTrailingComma})
  return faults
}
