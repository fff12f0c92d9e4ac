// Puts captures into the words of a command. A capture is a server's text, so it may only ever become a value.
import {type CliError, usageError} from '../errors.js'
import {tryUserJson} from '../json/parse.js'
import {oneLine, truncate} from '../text/escape.js'
import {type Captures, HOLE} from './pattern.js'

const PAIR = /^([^=]*=)(.*)$/s
// A string with the colon that would make it a key, or what lies between two strings.
const JSON_PIECE = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[^"]+/gs

const hasHole = (text: string): boolean => text.search(HOLE) !== -1

/** `subject` is the index of the word that names the tool, the URI or the like. Any `=` in it makes no pair. */
export function fillWords(words: string[], subject: number, captures: Captures): string[] {
  const fill = (text: string, spell = (value: string): string => value): string =>
    text.replace(HOLE, (hole, name: string) => {
      if (captures.has(name)) return spell(captures.get(name)!)
      const hint = 'Capture it in the output of an earlier command. To send the braces themselves, use key@=FILE.'
      throw usageError(`Nothing has been captured as ${hole}.`, hint)
    })

  const fillJson = (json: string): string =>
    json.replace(JSON_PIECE, (piece, string?: string, colon?: string) => {
      if (colon && hasHole(piece)) throw misplaced(json, 'a key')
      return fill(piece, string ? (value): string => JSON.stringify(value).slice(1, -1) : wholeJson)
    })

  return words.map((word, index) => {
    if (!hasHole(word)) return word
    if (index < subject) throw misplaced(word, 'a command')
    // What follows `--flag=` may be a pair in turn.
    const [, flag = '', rest = word] = (word.startsWith('-') && PAIR.exec(word)) || []
    const [, key, value = ''] = PAIR.exec(rest) ?? []
    if (hasHole(flag) || (!flag && fill(word).startsWith('-'))) throw misplaced(word, 'a flag')
    if (index === subject && !flag) return fill(word)
    if (key === undefined ? fill(rest).includes('=') : hasHole(key)) throw misplaced(word, 'a key')
    if (key === undefined) return flag + fill(rest)
    return flag + key + (key.endsWith(':=') ? fillJson(value) : fill(value))
  })
}

function wholeJson(value: string): string {
  if (tryUserJson(value) !== undefined) return value
  const message = `The capture "${truncate(oneLine(value), 80)}" is not JSON.`
  throw usageError(message, 'Put its name in double quotes inside the JSON, or write key={{name}}.')
}

function misplaced(word: string, role: string): CliError {
  const message = `A capture is only ever a value, and in ${truncate(word, 80)} it would become ${role}.`
  return usageError(message, 'Write key={{name}}.')
}
