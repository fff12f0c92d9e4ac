// What an entry would run, for a person to approve. Every value is quoted, so none can pass for a line of ours.
import {stringifyJson} from '../json/exact.js'
import {unicodeEscape} from '../json/narrow.js'
import {Secrets} from '../text/secrets.js'
import {inputsOf} from './inputs.js'
import type {CheckedEntry} from './prepare.js'

// What could hide, imitate or reorder text, and the runs of spaces that could push it off the screen.
const UNSAFE = /[^ -~]|(?<= {3}) /g
// One word with no variable in it, which cannot be a piece of code.
const CREDENTIAL = /^(?:(?:Basic|Bearer|Token) )?[\w+/=.:@%~-]+$/

/** JSON, in printable ASCII. */
export function quoted(value: unknown): string {
  return stringifyJson(value).replace(UNSAFE, unicodeEscape)
}

/** Variables are shown as they are written, so that one can see which would be read. */
export function approvalLines({settings, envFile, entry}: CheckedEntry): string[] {
  const {args = [], bearerVariable, command, cwd, env, headers, headerVariables, others, passedVariables} = settings
  const row = (label: string, ...values: unknown[]): string[] =>
    values[0] === undefined ? [] : [`  ${label.padEnd(9)}${values.map(quoted).join(' ')}`]
  const pairs = (label: string, table: object = {}): string[] =>
    Object.entries(table).map(
      ([name, value]) => `  ${label.padEnd(9)}${quoted(name)} = ${quoted(withoutCredential(name, value))}`,
    )

  return [
    `${quoted(entry.name)} in ${quoted(entry.file.path)}`,
    ...row('runs', command, ...args),
    ...row('in', command && (cwd ?? entry.file.root)),
    ...row('connects', settings.url),
    ...row('through', settings.transport),
    ...row('envFile', envFile && settings.envFile),
    ...pairs('  sets', envFile?.variables),
    ...pairs('sets', env),
    ...row('passes', ...(passedVariables ?? [])),
    ...pairs('header', headers),
    ...Object.entries({...headerVariables, ...(bearerVariable && {Authorization: bearerVariable})}).map(
      ([name, variable]) => `  header   ${quoted(name)} from the variable ${quoted(variable)}`,
    ),
    ...pairs('with', others),
    ...inputsOf(entry).flatMap((input) => row('asks', input)),
  ]
}

/** Each value is judged alone, by its own name: a file cannot hide its command by calling it a secret elsewhere. */
function withoutCredential(name: string, value: unknown): unknown {
  if (typeof value !== 'string' || !CREDENTIAL.test(value)) return value
  const secrets = new Secrets()
  secrets.addServer({env: {[name]: value}}, {[name]: value})
  return secrets.mask(value)
}
