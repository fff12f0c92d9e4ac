// An entry as a whole file of some editor, with its literal secrets masked.
import {stringifyJson} from '../json/exact.js'
import type {JsonObject} from '../json/values.js'
import type {Entry} from './config-file.js'
import type {Dialect} from './dialect.js'
import {readSettings, type Settings} from './entry.js'
import {maskValue, maskWords, secretsOfEnv} from './masking.js'
import {mapTexts} from './template.js'
import {setAt, translate} from './translate.js'

export interface Shown {
  document: JsonObject
  hasMasks: boolean
  /** What the format cannot express. */
  losses: string[]
}

export async function formatDocument(document: JsonObject, {isToml}: Dialect): Promise<string> {
  return isToml ? (await import('smol-toml')).stringify(document).trimEnd() : stringifyJson(document, 2)
}

export function showEntry(entry: Entry, target: Dialect): Shown {
  const settings = readSettings(entry)
  const masked = maskSettings(settings, entry.file.dialect)
  const {inputs, losses, raw} = translate(entry, masked, target)
  // A default is what the input's secret is, if it has one.
  const declared = inputs.map((input) => (input.password && input.default ? {...input, default: '***'} : input))
  const document = setAt(declared.length > 0 ? {inputs: declared} : {}, [...target.sections[0]!, entry.name], raw)
  return {document, hasMasks: stringifyJson(masked) !== stringifyJson(settings), losses}
}

function maskSettings(settings: Settings, dialect: Dialect): Settings {
  const {args, command, env, headers, headersHelper, others, url} = settings
  const known = secretsOfEnv(env ?? {})
  const maskLine = (words: string[]): string[] => maskWords(words, dialect).map((word) => known.mask(word))
  const [program, ...words] = maskLine([command ?? url ?? '', ...(args ?? [])])
  // The id of an OAuth client looks random, and is public.
  const maskMember = (text: string, name = ''): string => (name === 'clientId' ? text : maskValue(name, text, dialect))
  return {
    ...settings,
    ...mapTexts({env, headers, others}, maskMember),
    ...((command ?? url) !== undefined && {[command === undefined ? 'url' : 'command']: program}),
    args: args && words,
    headersHelper: headersHelper && maskLine([headersHelper])[0],
  }
}
