// Splits a word into a key, a separator and a value.
import {messageOf, usageError} from '../errors.js'
import {parseUserJson} from '../json/parse.js'
import {truncate} from '../text/escape.js'

export type Pair =
  | {key: string; kind: 'file'; path: string}
  | {key: string; kind: 'json'; value: unknown}
  | {isFromFile?: boolean; key: string; kind: 'text'; text: string}

const FORMS = 'Write key=value, key:=json or key@=file. Quote a value that has spaces.'

/** Every separator ends in `=`, so the first `=` finds the first separator. */
export function parsePair(word: string): Pair {
  const [, key, separator, rest = ''] = /^([^=]*?)([:@]?=)(.*)$/s.exec(word) ?? []
  if (key === undefined) {
    const hint = word.startsWith('{') ? `To pass a JSON object, pipe it to --input -. Otherwise: ${FORMS}` : FORMS
    throw usageError(`"${truncate(word, 80)}" is not a pair.`, hint)
  }
  if (key === '') throw usageError(`"${truncate(word, 80)}" has no key.`, FORMS)
  if (separator === '=') return {key, kind: 'text', text: rest}
  if (separator === ':=') return {key, kind: 'json', value: parseRawJson(key, rest)}
  if (rest === '') throw usageError(`"${word}" names no file.`, `Write ${key}@=PATH, or ${key}@=- for stdin.`)
  return {key, kind: 'file', path: rest}
}

function parseRawJson(key: string, text: string): unknown {
  try {
    return parseUserJson(text)
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error
    const hint = `Quote the JSON for your shell, as in ${key}:='["a"]', or use ${key}=… for plain text.`
    throw usageError(`The value of ${key}:= is not JSON: ${messageOf(error)}.`, hint)
  }
}
