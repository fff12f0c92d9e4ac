// What a secret looks like: by its name, by its place in a command line or a URL, or by its own form.

/** Part of a word. */
export interface Span {
  end: number
  /** Nothing but its length speaks for it, as with the value of any URL parameter. */
  isGuess?: boolean
  /** It is a random part of a URL, which may as well be an id, such as that of a commit. */
  mayBeId?: boolean
  start: number
}

// Names are tested as lower-case words joined by spaces.
const SECRET_WORD =
  /(?:(?<!\b(?:continuation|next|page) )token|secrets?|passw(?:or)?ds?|(?<!by|com|multi|over|sur)pass(?:phrase)?|credentials?|cookies?|signature|authorization|pwd|(?:api|access|secret|private|auth|app|license)keys?)\b|\b(?:o?auth|bearer|creds|dsn|jwt|pat|pw|sig)\b|(?<!\b(?:cache|foreign|issue|partition|primary|project|public|sort|space) )\bkey\b/
// AUTH_MODE and --token-file say something about a secret, and are none.
const ABOUT_A_SECRET =
  /^(?:no|use|enable|disable|skip) | (?:backend|dir|enabled|endpoint|env|file|format|host|length|limit|method|mode|name|path|port|provider|required|scheme|scopes?|sock|stdin|store|timeout|ttl|type|uri|url|user|username|var)$/
const SETTING =
  /^(?:true|false|yes|no|on|off|none|null|auto|default|required|optional|enabled|disabled|basic|bearer|oauth2?)$/i
const PATH = /^(?:[~.]{0,2}[/\\]|[A-Z]:[/\\])/i
const ORDINARY_PART = /^(?:\p{L}{1,19}\d{0,4}|\d{1,10}\p{L}{0,2}|.{0,4})$/u
const MIN_UNNAMED_LENGTH = 8

/** The first line of a PEM file, a JWT, and the tokens of GitHub, Google, AWS, Stripe and Slack. */
export const WELL_KNOWN_SECRET =
  /-----BEGIN (?:CERTIFICATE|(?:RSA|EC|OPENSSH|PGP) PRIVATE KEY(?: BLOCK)?)-----|(?<![a-z\d])(?:eyJ[\w-]{0,9999}\.[\w-]+\.[\w-]+|(?:gh[oprsu]_|github_pat_|AIzaSy|AKIA(?=[a-z\d]{8})|[rs]k_(?:live|test)_|xox[abpr]-)[\w-]+)/i

/** In each, the first group is the secret. */
const PLACES = [
  new RegExp(`(${WELL_KNOWN_SECRET.source})`, 'dgi'),
  /\bBearer +([\w~+/.=-]{8,})/dg,
  // The password of a URL, or the token that stands alone before its host.
  /:\/\/[^/\s:@]*:([^/\s]+)@/dg,
  /:\/\/[^/\s:@]*:(?!\d*[/?#]|\$)([^\s@]{1,256})@/dg,
  /\bhttps?:\/\/([^/\s:@]+)@/dgi,
  // user:password@tcp(host), but not npm:package@version or image:tag@sha256:digest.
  /(?<=^|[\s='"])(?!(?:npm|jsr|jdbc|github|gitlab|mailto):)[\w.-]+:(?!\/\/)(\S{1,256})@(?!sha\d+:|latest\b)(?=[a-z/[]|\d+(?:\.\d+){3})/dgi,
  /\bjdbc:oracle:\w+:\w+\/(\S{1,256})@/dgi,
  // curl's --user=name:password, and the password of MySQL's -p, which takes no space.
  /^--user=\D[^:]*:(.+)/dg,
  /^-p(?=.*[a-z])(?=.*[\d!@#%^&*])([^\s=/:]{8,})$/dg,
  // No package or file is named like these: a word with a long random stretch.
  /(?<=^|\s)((?=[\w-]{0,256}?(?=[a-z]{0,64}\d)(?=\d{0,64}[a-z])[a-z\d]{20})\w[\w=-]*)(?=$|\s)/dgi,
]
const URL_LIKE = /(?::\/\/|^\$\{[^}]*\})[^\s"']+/g
const LONG_SEGMENT = /(?<=[^/]\/)[\w=+%-]{20,}(?=$|[/?#])/g
const PARAMETER_VALUE = /(?<=[?&][\w.%-]{1,64}=)[^&#]{8,}/g
// A name and what parts it from its value: `a=`, `a: `, `"a":`, and `--a ` inside a line for a shell.
const NAME =
  /(?<![\w.-])(?:([\w.-]+)(?:\]? ?:?=|\\?["'] ?: ?|: +)|(?<=^\/?|[='"])([\w-]+):(?!\/\/)|(--?[\w.-]+) +(?![\s-]))/g
const QUOTED_VALUE = /^(\\?["'])((?:\\.|.)*?)\1/s
const SCHEME = /^(?:Basic|Bearer|Digest|Token|ApiKey|Bot|Key) +/i

/** Whether a variable, a header, a flag or an argument of this name holds a secret. */
export function namesSecret(name: string): boolean {
  const words = name
    .replace(/^-D|([a-z])(?=[A-Z])/g, '$1 ')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim()
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words)
}

/** Whether the whole value of a variable or a header is a secret, going by its name. */
export function isNamedSecret(name: string, value: string): boolean {
  // Base64 may start with a slash too, but has no dot, and is no row of words.
  const isPath =
    PATH.test(value) &&
    (/[^\w+/=-]/.test(value) || (isOrdinary(value) && !/[+=]/.test(value)) || /^(?:OLD)?PWD$/.test(name))
  return value !== '' && namesSecret(name) && !SETTING.test(value) && !isPath
}

/** Whether a word is a `key=value` whose key names a secret. */
export function isSecretPair(word: string): boolean {
  const [, key = '', value = ''] = /^([^=]+)=(.*)/s.exec(word) ?? []
  // As a tool's argument, a `key` is mostly that of a keyboard or a table, and `auth` a switch.
  if (/^(?:.*\]\.)?key:?$/i.test(key)) return looksRandom(value)
  return namesSecret(key) && !(/^o?auth:?$/i.test(key) && SETTING.test(value))
}

/** Whether a value could be a secret whatever its name: it is no path, URL, JSON, or row of words and numbers. */
export function looksRandom(value: string): boolean {
  return value.length >= MIN_UNNAMED_LENGTH && !PATH.test(value) && !/:\/\/|^[[{]/.test(value) && !isOrdinary(value)
}

/** `Bearer abc` without its first word, which is no secret. */
export function withoutScheme(value: string): string {
  return value.replace(SCHEME, '')
}

/** Where the secrets are in one word of a command line, or in a URL or a value. In order, and none overlaps another. */
export function findSecrets(word: string, previous = ''): Span[] {
  const spans = [...afterFlag(word, previous), ...afterNames(word, previous), ...inUrls(word)]
  for (const place of PLACES)
    for (const {indices} of word.matchAll(place)) spans.push({end: indices![1]![1], start: indices![1]![0]})

  const merged: Span[] = []
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1)
    if (last && span.start < last.end)
      Object.assign(last, {end: Math.max(last.end, span.end), mayBeId: last.mayBeId && span.mayBeId})
    else merged.push(span)
  }
  return merged
}

function isOrdinary(value: string): boolean {
  return value.split(/[\s_.,:;/\\@=+-]/).every((part) => ORDINARY_PART.test(part))
}

function* afterFlag(word: string, flag: string): Generator<Span> {
  if (!/^--?[\w.-]+$/.test(flag) || word.startsWith('-')) return
  if (isNamedSecret(flag, word)) yield spanOfValue(word, 0)
  else if (/^(?:-u|--user)$/.test(flag) && /^\D[^:]*:./.test(word))
    yield {end: word.length, start: word.indexOf(':') + 1}
}

function* afterNames(word: string, previous: string): Generator<Span> {
  const isShellLine = /^(?:-[a-z]*c|\/c|-command)$/i.test(previous)
  let done = 0
  for (const {0: head, 1: key, 2: header, 3: flag, index} of word.matchAll(NAME)) {
    const name = (key ?? header ?? flag)!
    if (index < done || !namesSecret(name)) continue
    const rest = word.slice(index + head.length)
    const [, quote = '', quoted] = QUOTED_VALUE.exec(rest) ?? []
    const value = quoted ?? rest.split(endOfValue(word.slice(Math.max(index - 2, 0), index), head, isShellLine), 1)[0]!
    // A member of JSON that is not text is a number, a switch or a group of further members.
    if (!isNamedSecret(name, value) || (/["']/.test(head) && quoted === undefined)) continue
    const span = spanOfValue(value, index + head.length + quote.length)
    done = span.end
    yield span
  }
}

/** What ends a value depends on what it is part of, and the characters before its name tell that. */
function endOfValue(before: string, head: string, isShellLine: boolean): RegExp {
  if (/["']$/.test(before)) return new RegExp(before.at(-1)!)
  if (/[?&]$/.test(before)) return /[&#\s"']/
  if (/: *$/.test(head)) return /\n/
  if (isShellLine || /[^;]\s$/.test(before)) return /\s/
  // A flag's value is the rest of its word. In a connection string, the next setting follows a semicolon.
  return head.startsWith('-') ? /\n/ : /; ?(?:[\w ]{1,64}=|$)/
}

function spanOfValue(value: string, start: number): Span {
  const end = start + value.length
  return {end, start: end - withoutScheme(value).length}
}

function* inUrls(word: string): Generator<Span> {
  for (const {0: url, index: start} of word.matchAll(URL_LIKE)) {
    if (word.endsWith('file', start)) continue
    const segments = [...url.matchAll(LONG_SEGMENT)].filter(([segment]) => looksRandom(segment))
    // A webhook's URL is its only credential.
    const mayBeId = !/hook/i.test(url)
    for (const {0: value, index} of [...segments, ...url.matchAll(PARAMETER_VALUE)])
      yield {end: start + index + value.length, isGuess: !looksRandom(value), mayBeId, start: start + index}
  }
}
