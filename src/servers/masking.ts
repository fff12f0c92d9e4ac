// An entry's text with its literal secrets masked. A placeholder is no secret, and stays as it is written.

import {asArray, asObject, asString} from '../json/values.js'
import {asTyped} from '../schema/describe.js'
import {findSecrets, isNamedSecret, looksRandom, type Span, withoutScheme} from '../text/secret-shapes.js'
import {MASK, Secrets} from '../text/secrets.js'
import {joinWords} from '../text/words.js'
import {type Entry, valueAt} from './config-file.js'
import {type Dialect, keysOf, type Meaning} from './dialect.js'
import {parseTemplate} from './template.js'

/** An entry's URL or command line, for a list. A broken entry has one too. */
export function shownTarget({file: {dialect}, raw}: Entry): string {
  const written = (...meanings: Meaning[]): unknown[] =>
    keysOf(dialect).flatMap(([path, {means}]) => (meanings.includes(means) ? [valueAt(raw, path.split('.'))] : []))
  const url = written('url').map(asString).find(Boolean)
  const program = written('command', 'commandAndArgs').find((value) => asString(value) ?? Array.isArray(value)) ?? []
  const words = url ? [url] : [program, ...written('args').flatMap(asArray)].flat().map(asTyped)

  const known = secretsOfEnv(asObject(written('env').find(Boolean)))
  const masked = maskWords(words, dialect).map((word) => known.mask(word))
  return url ? masked[0]! : joinWords(masked)
}

/** The secrets among an entry's variables, which its other values may repeat. */
export function secretsOfEnv(table: Record<string, unknown>): Secrets {
  const literal = Object.entries(table).filter(([, value]) => typeof value === 'string' && !/\$|\{\w+:/.test(value))
  const env = Object.fromEntries(literal) as Record<string, string>
  const secrets = new Secrets()
  secrets.addServer({env}, env)
  return secrets
}

/** The first word may be a whole command line. */
export function maskWords(words: string[], dialect: Dialect): string[] {
  return words.map((word, index) => maskSpans(word, dialect, (text) => findSecrets(text, words[index - 1] ?? '-c')))
}

/** The value of a variable, a header or any other setting. */
export function maskValue(name: string, value: string, dialect: Dialect): string {
  return maskSpans(value, dialect, (text) =>
    isNamedSecret(name, text) || (text === value && looksRandom(text))
      ? [{end: text.length, start: text.length - withoutScheme(text).length}]
      : findSecrets(text),
  )
}

function maskSpans(written: string, dialect: Dialect, find: (text: string) => Span[]): string {
  // Each placeholder is searched as `${}`, so that nothing in its own text is taken for the end of a value.
  const parts = parseTemplate(written, {...dialect, variables: [...dialect.variables, 'braced', 'env']})
  const texts = parts.map((part) => (typeof part === 'string' ? part : '${}'))
  const text = texts.join('')
  const isSecret = new Uint8Array(text.length)
  for (const {end, start} of find(text)) isSecret.fill(1, start, end)
  let offset = 0
  const masked = parts.map((part, index) => {
    const marks = isSecret.subarray(offset, (offset += texts[index]!.length))
    if (typeof part === 'string') return hideMarked(part, marks)
    if (!part.fallback) return maskInside(part.written, part.kind === 'variable' ? '' : part.argument, dialect)
    const all = (inner: string): Span[] => (marks.includes(1) ? [{end: inner.length, start: 0}] : findSecrets(inner))
    return `${part.written.slice(0, -part.fallback.length - 1)}${maskSpans(part.fallback, dialect, all)}}`
  })
  return masked.join('')
}

/** A command may hold a secret of its own, as in `${cmd:vault --token=abc read x}`. */
function maskInside(written: string, inner: string, dialect: Dialect): string {
  return /\s/.test(inner) ? written.replace(inner, () => maskWords([inner], dialect)[0]!) : written
}

/** Punctuation between two placeholders hides nothing. */
function hideMarked(text: string, marks: Uint8Array): string {
  let [masked, end] = ['', 0]
  for (let start; (start = marks.indexOf(1, end)) !== -1;) {
    masked += text.slice(end, start)
    end = marks.indexOf(0, start)
    if (end === -1) end = text.length
    const secret = text.slice(start, end)
    masked += /^[\s:;,./@=_-]*$/.test(secret) ? secret : MASK
  }
  return masked + text.slice(end)
}
