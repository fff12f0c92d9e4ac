// Knows the credentials in play, so that no notice or error shows one.
import type {Environment} from '../environment.js'
import type {ServerEntry} from '../plugin-api.js'
import {OWN_WORDS} from './secret-own-words.js'
import {findSecrets, isNamedSecret, isSecretPair, looksRandom, namesSecret, withoutScheme} from './secret-shapes.js'

export const MASK = '***'

const PLAIN_HEADER = /^(?:accept|content-(?:type|length)|user-agent|mcp-protocol|origin|host)/i
// A password that is too short to search for is still known by its place.
const URL_IN_TEXT = /(:\/\/[^/\s:@"]*:)[^/\s@"]+@/g
const PLAIN_WORD = /^[a-z\d]{1,12}$/i
// Masking anything shorter would garble messages and hide nothing.
const MIN_LENGTH = 4
const MIN_PIECE_LENGTH = 8

interface Secret {
  /** It is masked only after this text, since elsewhere it is most likely an ordinary word. */
  after?: string
  /** It is masked wherever it occurs, even if it is a word such as `postgres` that is part of a name or a path. */
  isCertain?: boolean
  value: string
}

export class Secrets {
  /** By the text to search for. */
  readonly #known = new Map<string, Secret>()
  /** Most runs print no notice, so the search for secrets waits until one does. */
  readonly #pending: Array<() => Iterable<Secret>> = []

  add(...values: Array<string | undefined>): void {
    this.#pending.push(() => values.flatMap((value) => (value === undefined ? [] : {isCertain: true, value})))
  }

  /** Learns what looks like a secret in an entry. `inherited` tells the caller's own variables from the entry's. */
  addServer(entry: ServerEntry, inherited: Environment = {}): void {
    this.#pending.push(() => secretsOf(entry, inherited))
  }

  /** Whether a command's words hold a known secret, one that shows by its form, or a pair whose key names one. */
  areIn(words: string[]): boolean {
    return words.some((word, index) => {
      if (this.mask(word) !== word || isSecretPair(word)) return true
      // The key of the pair has been judged, and only its value is left.
      const rest = word.replace(/^[^=\s]+=/, (key) => (/^\w[\w.[\]-]*:?=$/.test(key) ? 'value=' : key))
      return findSecrets(rest, words[index - 1]).some(({isGuess, mayBeId}) => !isGuess && !mayBeId)
    })
  }

  mask(text: string): string {
    const masked = this.#foundIn(text).reduce((rest, secret) => maskOne(rest, secret), text)
    return this.#maskCutEnds(masked).replace(URL_IN_TEXT, `$1${MASK}@`)
  }

  /** Whether the text holds a secret that is in play. Unlike `mask`, it minds no other URL with a password. */
  occurIn(text: string): boolean {
    return this.#foundIn(text).some((secret) => maskOne(text, secret) !== text)
  }

  /** The longest first, since one may be part of another. */
  #foundIn(text: string): Secret[] {
    for (const secrets of this.#pending.splice(0)) for (const secret of secrets()) this.#learn(secret)
    const found = [...this.#known].filter(([sought]) => text.includes(sought))
    return found.sort(([a], [b]) => b.length - a.length).map(([, secret]) => secret)
  }

  #learn(secret: Secret): void {
    if (secret.value.length < MIN_LENGTH) return
    // A server's stderr is shown line by line, and a private key has many.
    const lines = secret.value.split(/\r?\n/).filter((line) => line.length >= MIN_PIECE_LENGTH)
    for (const value of [secret.value, JSON.stringify(secret.value).slice(1, -1), ...lines]) {
      const sought = (secret.after ?? '') + value
      if (!this.#known.get(sought)?.isCertain) this.#known.set(sought, {...secret, value})
    }
  }

  /** Text that was cut short, and ends in an ellipsis, may end in the start of a secret. */
  #maskCutEnds(text: string): string {
    if (!text.includes('…')) return text
    const maskEnd = (part: string): string => {
      for (const {after, value} of this.#known.values()) {
        const start = after ? -1 : part.indexOf(value.slice(0, MIN_PIECE_LENGTH), part.length - value.length)
        if (start !== -1 && value.startsWith(part.slice(start))) return part.slice(0, start) + MASK
      }
      return part
    }
    return text.split('…').map(maskEnd).join('…')
  }
}

/** The `user:password` of a URL, as the Basic scheme carries it. */
export function basicCredentials({password, username}: URL): string {
  const decoded = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  )
  return btoa(decoded)
}

function maskOne(text: string, {after = '', isCertain, value}: Secret): string {
  if (after || isCertain || !PLAIN_WORD.test(value) || looksRandom(value))
    return text.replaceAll(after + value, () => after + MASK)
  if (OWN_WORDS.has(value.toLowerCase())) return maskAsValue(text, value)
  const wholeWord = new RegExp(`(?<![a-z\\d])${value}(?![a-z\\d]|://)`, 'g')
  const isPath = (word: string): boolean => /[/\\]/.test(word) && !word.includes('://')
  return text.replace(/[^\s"'=]+/g, (word) => (isPath(word) ? word : word.replace(wholeWord, MASK)))
}

/** Only where it stands as a value: after `=`, in quotes, or after a name such as `password`. */
function maskAsValue(text: string, word: string): string {
  const place = new RegExp(`(?<=([\\w-]{1,64}):? |[="'])${word}(?![\\w/\\\\.:-]?\\w)`, 'g')
  return text.replace(place, (found, name?: string) => (name === undefined || namesSecret(name) ? MASK : found))
}

function* secretsOf({args = [], env = {}, headers = {}, url}: ServerEntry, inherited: Environment): Generator<Secret> {
  for (const [name, value] of Object.entries(headers)) yield* secretsOfHeader(name, value)
  for (const [name, value] of Object.entries(env)) {
    const isInherited = inherited[name] === value
    // A shell has many variables that only happen to look random.
    if (isInherited ? value.length >= MIN_PIECE_LENGTH && isNamedSecret(name, value) : isSecretValue(name, value))
      yield* [{value}, {value: withoutScheme(value)}]
    if (!isInherited || /[=@_]/.test(value)) yield* secretsOfWord(value)
  }
  for (const [index, word] of args.entries()) yield* secretsOfWord(word, args[index - 1])
  if (url !== undefined) yield* secretsOfWord(url)
}

function isSecretValue(name: string, value: string): boolean {
  return isNamedSecret(name, value) || looksRandom(value)
}

function* secretsOfHeader(name: string, value: string): Generator<Secret> {
  if (PLAIN_HEADER.test(name) && !namesSecret(name)) return
  if (!isSecretValue(name, value)) {
    if (value.length >= MIN_PIECE_LENGTH) yield {after: `${name}: `, value}
    yield* secretsOfWord(value)
    return
  }
  yield {value: /authorization$/i.test(name) ? value.replace(/^\S+ +/, '') : withoutScheme(value)}
  for (const cookie of value.split(/; */)) yield {value: cookie.split('=')[1] ?? ''}
}

function* secretsOfWord(word: string, previous?: string): Generator<Secret> {
  for (const {end, isGuess, start} of findSecrets(word, previous)) {
    const value = word.slice(start, end)
    if (isGuess)
      yield {
        after: word.slice(Math.max(word.lastIndexOf('?', start - 1), word.lastIndexOf('&', start - 1)), start),
        value,
      }
    else yield* [{value}, {value: new URLSearchParams(`=${value.replaceAll('&', '%26')}`).get('') ?? ''}]
  }
  const url = word.includes('@') && URL.canParse(word) ? new URL(word) : undefined
  if (url?.username || url?.password) yield* [{value: basicCredentials(url)}, {value: url.password}]
}
