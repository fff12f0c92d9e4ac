// Knows the credentials in play, so that no notice or error shows one.
import type {ServerEntry} from '../plugin-api.js'

const MASK = '***'

const SECRET_NAME =
  /token|secret|passw|passphrase|credential|auth(?!or)|authoriz|cookie|signature|key\b|(?:^|[_-])(?:pat|pass|dsn)$/i
const PLAIN_HEADER = /^(?:accept|content-|user-agent|mcp-protocol|origin|host)/i
const SWITCH = /^(?:true|false)$/i
const PATH = /^(?:[~.]{0,2}\/|[A-Z]:\\)/i
// Base64 may start with a slash too, but has no dot.
const BASE64 = /^[\w+/=-]+$/
const PATH_NAME = /(?:file|path|dir|sock)$/i
const URL_PASSWORD = /:\/\/[^/\s:@]*:([^/\s]+)@/
// A password that is too short to search for is still known by its place.
const URL_IN_TEXT = /(:\/\/[^/\s:@"]*:)[^/\s@"]+@/g
const OPAQUE_WORD = /^(?=.*\d)(?=.*[a-z])[\w=+%-]{20,}$/i
// Masking anything shorter would garble messages and hide nothing.
const MIN_SECRET_LENGTH = 4
const MIN_UNNAMED_LENGTH = 8

export class Secrets {
  readonly #values = new Set<string>()
  #sources: Array<() => Iterable<string>> = []

  add(...values: Array<string | undefined>): void {
    this.#sources.push(() => values.filter((value) => value !== undefined))
  }

  /** Any value that the user set for this server may be a credential; of the inherited ones, the names tell. */
  addServer(entry: ServerEntry, inherited: Record<string, string | undefined> = {}): void {
    this.#sources.push(() => secretsOf(entry, inherited))
  }

  mask(text: string): string {
    // Most runs print no notice, so the search waits until one does.
    for (const source of this.#sources.splice(0)) for (const value of source()) this.#learn(value)
    const found = [...this.#values].filter((value) => text.includes(value)).sort((a, b) => b.length - a.length)
    const masked = found.reduce((rest, value) => rest.replaceAll(value, MASK), text)
    return this.#maskCutEnds(masked).replace(URL_IN_TEXT, `$1${MASK}@`)
  }

  #learn(value: string): void {
    if (value.length < MIN_SECRET_LENGTH) return
    this.#values.add(value).add(JSON.stringify(value).slice(1, -1))
    // A server's stderr is shown line by line, and a private key has many.
    for (const line of value.split(/\r?\n/)) if (line.length >= MIN_UNNAMED_LENGTH) this.#values.add(line)
  }

  /** Text that was cut short, and ends in an ellipsis, may end in the start of a secret. */
  #maskCutEnds(text: string): string {
    if (!text.includes('…')) return text
    const maskEnd = (part: string): string => {
      for (const value of this.#values) {
        const start = part.indexOf(value.slice(0, MIN_UNNAMED_LENGTH), part.length - value.length)
        if (start !== -1 && value.startsWith(part.slice(start))) return part.slice(0, start) + MASK
      }
      return part
    }
    return text.split('…').map(maskEnd).join('…')
  }
}

function* secretsOf(entry: ServerEntry, inherited: Record<string, string | undefined>): Generator<string> {
  for (const [name, value] of Object.entries(entry.headers ?? {})) yield* secretsOfHeader(name, value)
  for (const [name, value] of Object.entries(entry.env ?? {}))
    yield* secretsOfVariable(name, value, inherited[name] === value)
  yield* secretsOfWords(entry.args ?? [])
  yield* secretsOfUrl(entry.url ?? '')
}

function* secretsOfVariable(name: string, value: string, isInherited: boolean): Generator<string> {
  yield URL_PASSWORD.exec(value)?.[1] ?? ''
  const isLong = value.length >= MIN_UNNAMED_LENGTH
  const isNamed = SECRET_NAME.test(name)
  const isPath = PATH.test(value) && (!isNamed || PATH_NAME.test(name) || !BASE64.test(value))
  if (isPath || SWITCH.test(value)) return
  if (isInherited ? isLong && isNamed : isLong || isNamed) yield value
}

/** `--token=x`, `--token x`, `Authorization: x` and URLs on a command line. */
function* secretsOfWords(words: string[]): Generator<string> {
  for (const [index, word] of words.entries()) {
    const [, name = '', value = ''] = /^([\w-]+)[=:] ?(.+)$/.exec(word) ?? []
    const previous = words[index - 1] ?? ''
    if (SECRET_NAME.test(name)) yield* secretsOfHeader(name, value)
    else if (/^--?[\w-]+$/.test(previous) && SECRET_NAME.test(previous) && !word.startsWith('-')) yield word
    yield* secretsOfUrl(word)
    yield* secretsOfUrl(value)
  }
}

function secretsOfHeader(name: string, value: string): string[] {
  if (!SECRET_NAME.test(name) && (PLAIN_HEADER.test(name) || value.length < MIN_UNNAMED_LENGTH)) return []
  const withoutScheme = /authorization$/i.test(name) ? value.replace(/^\S+ +/, '') : value.replace(/^Bearer +/i, '')
  const cookies = value.split(/; */).map((part) => part.split('=')[1] ?? '')
  return [withoutScheme, ...cookies]
}

function* secretsOfUrl(text: string): Generator<string> {
  if (!text.includes('://') || !URL.canParse(text)) return
  const url = new URL(text)
  const user = url.password || url.username
  const query = url.search.slice(1).split('&')
  const values = query.map((pair) => pair.split(/=(.*)/s))
  const hidden = values.filter(
    ([name = '', value = '']) => value.length >= MIN_UNNAMED_LENGTH || SECRET_NAME.test(name),
  )
  const segments = url.pathname.split('/').filter((segment) => OPAQUE_WORD.test(segment))
  for (const value of [user, ...segments, ...hidden.map(([, value = '']) => value)])
    yield* [value, new URLSearchParams(`=${value}`).get('') ?? '']
  if (user) yield basicCredentials(url)
}

/** The `user:password` of a URL, as the Basic scheme carries it. */
export function basicCredentials({password, username}: URL): string {
  const decoded = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  )
  return btoa(decoded)
}
