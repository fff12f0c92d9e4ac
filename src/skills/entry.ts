// A skill's entry, which names every file of the skill with its size and digest.
import {CliError} from '../errors.js'
import {asObject, asString, isObject, type JsonObject} from '../json/values.js'
import {serverLine} from '../text/server-line.js'

export interface SkillFile {
  /** Absent, with `size`, in a skill that the server generates. */
  digest?: string
  /** The decoded segments below the skill's root. Each is safe as the name of a file. */
  path: string[]
  size?: number
  uri: string
}

export interface Skill {
  /** As the server sent it. */
  entry: JsonObject
  /** SKILL.md comes first. */
  files: [SkillFile, ...SkillFile[]]
  /** The server generates it, and lists no files. */
  isDynamic: boolean
  uri: string
}

export const MANIFEST = 'SKILL.md'

// The extension's own limits.
const MAX_FILES = 512
const MAX_BYTES = 16 * 1024 * 1024

export function skillFault(uri: string, problem: string, hint = 'Try again, or tell the server’s authors.'): CliError {
  return new CliError('PROTOCOL', `The skill ${uri} is refused: ${problem}.`, hint)
}

export function readSkill(entry: JsonObject, serverWords?: string[]): Skill {
  const {frontmatter, resources} = entry
  const uri = String(entry.uri)
  if (!uri.endsWith(`/${MANIFEST}`)) throw skillFault(uri, `its URI does not end in /${MANIFEST}`)
  if (!isObject(frontmatter)) throw skillFault(uri, 'its entry has no front matter')
  if (resources === 'dynamic') return {entry, files: [{path: [MANIFEST], uri}], isDynamic: true, uri}
  if (!Array.isArray(resources)) throw skillFault(uri, 'its entry lists no files')

  const tooLarge = (limit: string): CliError =>
    new CliError(
      'LIMIT',
      `The skill ${uri} is past the limit of ${limit}.`,
      `Read its files one by one, as in: ${serverLine(['resources', 'read'], serverWords, [uri])}`,
    )
  if (resources.length > MAX_FILES) throw tooLarge(`${MAX_FILES} files`)
  const files = resources.map((resource) => readFile(uri, asObject(resource)))
  if (files.reduce((sum, {size}) => sum + size, 0) > MAX_BYTES) throw tooLarge('16 MiB')
  if (new Set(files.map(({path}) => path.join('/'))).size < files.length) throw skillFault(uri, 'it lists a file twice')
  const manifest = files.find((file) => file.uri === uri)
  if (!manifest) throw skillFault(uri, `its files do not include ${MANIFEST}`)
  return {entry, files: [manifest, ...files.filter((file) => file !== manifest)], isDynamic: false, uri}
}

function readFile(skillUri: string, {digest, size, uri: written}: JsonObject): Required<SkillFile> {
  const uri = asString(written) ?? ''
  const root = skillUri.slice(0, -MANIFEST.length)
  const path = uri.startsWith(root) && !/[?#]/.test(uri) ? uri.slice(root.length).split('/').map(decode) : ['']
  if (!path.every(isFileName)) throw skillFault(skillUri, `${uri || 'a file with no URI'} is not a file inside it`)
  const hasSize = typeof size === 'number' && Number.isInteger(size) && size >= 0
  if (!hasSize || typeof digest !== 'string' || !/^sha256:[\da-f]{64}$/i.test(digest))
    throw skillFault(skillUri, `${uri} has no valid size and SHA-256 digest`)
  return {digest: digest.toLowerCase(), path, size, uri}
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment)
  } catch {
    return segment
  }
}

function isFileName(name: string): boolean {
  return !/^\.{0,2}$|[/\\\p{Cc}]/u.test(name)
}
