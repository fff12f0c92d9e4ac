// What an entry would run, for a person to approve. Every value is quoted, so none can pass for a line of ours.
import {stringifyJson} from '../json/exact.js'
import {unicodeEscape} from '../json/narrow.js'
import {findSecrets, isNamedSecret, withoutScheme} from '../text/secret-shapes.js'
import {MASK} from '../text/secrets.js'
import {type CheckedEntry, envFilesUnderTrust} from './check.js'
import {inputsOf} from './inputs.js'
import {mapTexts} from './template.js'

// What could hide, imitate or reorder text, and the runs of spaces that could push it off the screen.
const UNSAFE = /[^ -~]|(?<= {3}) /g
// One word with no variable in it, which cannot be a piece of code.
const ONE_WORD = /^[\w+/=.:@%~-]+$/

/** JSON, in printable ASCII. */
export function quoted(value: unknown): string {
  return stringifyJson(value).replace(UNSAFE, unicodeEscape)
}

/** Variables are shown as they are written, so that one can see which would be read. */
export function approvalLines(checked: CheckedEntry): string[] {
  const {entry, settings} = checked
  const {args = [], bearerVariable, command, cwd, env, headers, headerVariables, others, passedVariables} = settings
  const row = (label: string, ...values: unknown[]): string[] =>
    values[0] === undefined ? [] : [`  ${label.padEnd(9)}${values.map(quoted).join(' ')}`]
  const pairs = (label: string, table: object = {}): string[] =>
    Object.entries(table).map(
      ([name, value]) => `  ${label.padEnd(9)}${quoted(name)} = ${quoted(mapTexts(value, withoutCredential, name))}`,
    )

  return [
    `${quoted(entry.name)} in ${quoted(entry.file.path)}`,
    ...row('runs', command, ...args),
    ...row('in', command && (cwd ?? entry.file.root)),
    ...row('connects', settings.url),
    ...row('through', settings.transport),
    ...envFilesUnderTrust(checked).flatMap(({path, variables}) => [
      ...row('envFile', path),
      ...pairs('  sets', variables),
    ]),
    ...pairs('sets', env),
    ...row('passes', ...(passedVariables ?? [])),
    ...pairs('header', headers),
    ...Object.entries({...headerVariables, ...(bearerVariable && {Authorization: bearerVariable})}).map(
      ([name, variable]) => `  header   ${quoted(name)} from the variable ${quoted(variable)}`,
    ),
    ...row('helper', settings.headersHelper),
    ...pairs('with', others),
    ...inputsOf(entry).flatMap((input) => row('asks', input)),
  ]
}

/** Each value is judged alone, by its own name: a file cannot hide its command by calling it a secret elsewhere. */
function withoutCredential(value: string, name = ''): string {
  if (!ONE_WORD.test(withoutScheme(value))) return value
  if (isNamedSecret(name, value)) return value.slice(0, -withoutScheme(value).length) + MASK
  const password = findSecrets(value).find(({end, start}) => value[start - 1] === ':' && value[end] === '@')
  return password ? value.slice(0, password.start) + MASK + value.slice(password.end) : value
}
