// An entry's URL or command line for a list: as it is written, less its secrets. A broken entry has one too.
import {join} from 'shlex'

import {asArray, asObject, asString} from '../json/values.js'
import {asTyped} from '../schema/describe.js'
import {Secrets} from '../text/secrets.js'
import type {Entry} from './config-file.js'

const JSON_MEMBER = /"([\w-]+)\\?"\s*:\s*\\?"([^"\\]+)/g
// No package or file is named like this.
const OPAQUE_WORD = /^[\w-]*(?=[a-z]*\d)[a-z\d]{20}[\w=-]*$/i

export function shownTarget({raw, file: {dialect}}: Entry): string {
  const members = asObject(raw)
  const url = Object.keys(dialect.keys)
    .map((key) => dialect.keys[key] === 'url' && asString(members[key]))
    .find(Boolean)
  const words = url ? [url] : [members.command ?? [], ...asArray(members.args)].flat().map(asTyped)

  // One word may hold a whole command line, for a shell or by mistake, or settings as JSON.
  const parts = words.flatMap((word) => word.split(/\s+/))
  const settings = words.flatMap((word) => [...word.matchAll(JSON_MEMBER)].map(([, name, value]) => `${name}=${value}`))
  const pairs = Object.entries(asObject(members.env)).map(([name, value]) => [name, asString(value) ?? ''] as const)
  const env = Object.fromEntries(pairs)
  const secrets = new Secrets()
  secrets.addServer({args: [...words, ...parts, ...settings, ...parts.map(withDefaults)], env}, env)
  secrets.add(...parts.filter((part) => part.length < 1000 && OPAQUE_WORD.test(part)))

  const masked = words.map((word) => secrets.mask(word))
  return masked.map((word) => (!url && /^$|[\s'"]/.test(word) ? join([word]) : word)).join(' ')
}

/** A URL with a variable for its host or port does not parse, and the secrets in the rest of it would be missed. */
function withDefaults(word: string): string {
  return word
    .replace(/^\$\{[^}]*\}(?=[/?])/, 'http://host')
    .replace(/\$\{[^}]*?(?::-([^}]*))?\}/g, (_, value?: string) => value || '1')
}
