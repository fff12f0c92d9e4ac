// The values that a file has the user type: VS Code's `${input:id}`, and a Claude Code plugin's `${user_config.KEY}`.
import {stringifyJson} from '../json/exact.js'
import {asArray, asObject, asString, getOwn, isObject, type JsonObject} from '../json/values.js'
import {oneLine} from '../text/escape.js'
import {type Entry, valueAt} from './config-file.js'
import {entryError} from './entry.js'
import type {User} from './user.js'

/** The declarations of the inputs that an entry uses. */
export function inputsOf({raw, file: {document}}: Entry): JsonObject[] {
  const declared = asArray(document.inputs ?? valueAt(document, ['mcp', 'inputs'])).filter(isObject)
  const text = declared.length > 0 ? stringifyJson(raw) : ''
  return declared.filter(({id}) => text.includes(JSON.stringify(`\${input:${asString(id)}}`).slice(1, -1)))
}

/** Claude Code keeps a sensitive one in the system's keychain, which mcpcli does not read. */
export async function askForOption(
  {person, secrets}: User,
  entry: Entry,
  key: string,
  mayAsk: boolean,
): Promise<string> {
  const known = getOwn(entry.file.plugin?.options ?? {}, key) ?? undefined
  if (known !== undefined) return asString(known) ?? stringifyJson(known)
  const answer = mayAsk ? await person?.ask(`${oneLine(`${entry.name} needs ${key}`)}: `, {isSecret: true}) : undefined
  if (answer === undefined)
    throw entryError(
      entry,
      `needs its plugin’s option "${key}", and none was given`,
      'Run it on a terminal, and type it.',
    )
  secrets.add(answer)
  return answer
}

export async function askForInput(user: User, entry: Entry, id: string, mayAsk: boolean): Promise<string> {
  const {person, secrets} = user
  const input = inputsOf(entry).find((declared) => declared.id === id) ?? {}
  const fail = (why: string, hint: string): never => {
    throw entryError(entry, `needs the input "${id}", ${why}`, hint)
  }
  const instead = `write \${env:NAME} in place of \${input:${id}}.`
  if (input.type === 'command') fail('which a command of VS Code supplies', `To use it here, ${instead}`)
  if (!mayAsk || !person) return fail('and nobody can be asked', `Run it on a terminal, or ${instead}`)

  const options = asArray(input.options).flatMap((option) => asString(asObject(option).value ?? option) ?? [])
  const fallback = asString(input.default)
  const isSecret = input.password === true
  const notes = [
    options.length > 0 && `one of: ${options.join(', ')}`,
    fallback && !isSecret && `default: ${fallback}`,
  ].filter(Boolean)
  const label = `${entry.name} needs ${asString(input.description) ?? id}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`

  const answer = await person.ask(`${oneLine(label)}: `, {isSecret})
  const value = answer === '' ? (fallback ?? '') : answer
  if (value === undefined) return fail('and none was given', 'Run the command again, and type it.')
  if (options.length > 0 && !options.includes(value)) fail('and that is none of its choices', 'Type one of them.')
  if (isSecret) secrets.add(value)
  return value
}
