// Knows the credentials in play, so that no notice or error shows one.
import type {ServerEntry} from '../index.js'

export const MASK = '***'

const SECRET_NAME =
  /token|secret|passw|passphrase|credential|auth(?!or)|authoriz|cookie|signature|key\b|(?:^|[_-])(?:pat|pass|dsn)$/i
const PLAIN_HEADER = /^(?:accept|content-|user-agent|mcp-protocol|origin|host)/i
const PLAIN_VALUE = /^(?:[~.]{0,2}\/|[A-Z]:\\|(?:true|false)$)/i
const URL_PASSWORD = /:\/\/[^/\s:@]*:([^/\s]+)@/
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
    for (const source of this.#sources.splice(0))
      for (const value of source())
        if (value.length >= MIN_SECRET_LENGTH) this.#values.add(value).add(JSON.stringify(value).slice(1, -1))
    const found = [...this.#values].filter((value) => text.includes(value))
    return found.sort((a, b) => b.length - a.length).reduce((masked, value) => masked.replaceAll(value, MASK), text)
  }
}

function* secretsOf(entry: ServerEntry, inherited: Record<string, string | undefined>): Generator<string> {
  for (const [name, value] of Object.entries(entry.headers ?? {})) yield* secretsOfHeader(name, value)
  for (const [name, value] of Object.entries(entry.env ?? {})) {
    yield URL_PASSWORD.exec(value)?.[1] ?? ''
    const isLong = value.length >= MIN_UNNAMED_LENGTH
    const isSecret = inherited[name] === value ? isLong && SECRET_NAME.test(name) : isLong || SECRET_NAME.test(name)
    if (isSecret && !PLAIN_VALUE.test(value)) yield value
  }
  const args = entry.args ?? []
  for (const [index, word] of args.entries()) {
    const [, name = '', value = ''] = /^([\w-]+)[=:] ?(.+)$/.exec(word) ?? []
    const previous = args[index - 1] ?? ''
    if (SECRET_NAME.test(name)) yield* secretsOfHeader(name, value)
    else if (/^--?[\w-]+$/.test(previous) && SECRET_NAME.test(previous) && !word.startsWith('-')) yield word
    yield* secretsOfUrl(word)
  }
  yield* secretsOfUrl(entry.url ?? '')
}

function secretsOfHeader(name: string, value: string): string[] {
  if (PLAIN_HEADER.test(name) || (value.length < MIN_UNNAMED_LENGTH && !SECRET_NAME.test(name))) return []
  return [
    value.replace(/^(?:Bearer|Basic|Token) +/i, ''),
    ...value.split(/; */).map((part) => part.split('=')[1] ?? ''),
  ]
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
