// Checks what `resources/read` gave for a file of a skill against the skill's entry.
import {isDeepStrictEqual} from 'node:util'

import {parse} from 'yaml'

import {sha256} from '../json/hash.js'
import {asArray, asObject, type JsonObject} from '../json/values.js'
import {MANIFEST, type Skill, skillFault, type SkillFile} from './entry.js'

export interface VerifiedFile extends SkillFile {
  bytes: Buffer
  /** The item of the result's `contents` that the bytes came from. */
  content: JsonObject
}

const FRONT_MATTER = /^\uFEFF?---[ \t]*\r?\n([^]*?)(?<=\n)---[ \t]*(?:\r?\n|$)/

export function verifyFile(skill: Skill, file: SkillFile, result: JsonObject): VerifiedFile {
  const name = file.path.join('/')
  const contents = asArray(result.contents).map(asObject)
  // A server may spell the URI in its own way, and the digest decides.
  const content = contents.find(({uri}) => uri === file.uri) ?? contents[0] ?? {}
  const bytes = bytesOf(content)
  if (!bytes) throw skillFault(skill.uri, `the server sent no content for ${name}`)
  if (file.size !== undefined && bytes.length !== file.size)
    throw skillFault(skill.uri, `the size of ${name} is ${bytes.length} bytes, and its entry says ${file.size}`)
  if (file.digest !== undefined && `sha256:${sha256(bytes)}` !== file.digest)
    throw skillFault(skill.uri, `${name} does not have the SHA-256 digest that its entry gives`)
  if (file.uri === skill.uri) verifyFrontMatter(skill, bytes.toString())
  return {...file, bytes, content: {mimeType: content.mimeType, uri: file.uri, ...onlyBody(content)}}
}

/** A content that has both must not show the one that was not checked. */
function onlyBody({blob, text}: JsonObject): JsonObject {
  return typeof text === 'string' ? {text} : {blob}
}

function bytesOf({blob, text}: JsonObject): Buffer | undefined {
  if (typeof text === 'string') return Buffer.from(text)
  return typeof blob === 'string' ? Buffer.from(blob, 'base64') : undefined
}

/** People choose a skill by the front matter in its entry, and an agent acts on the one in the file. */
function verifyFrontMatter({entry, uri}: Skill, markdown: string): void {
  let found: JsonObject
  try {
    found = asObject(parse(FRONT_MATTER.exec(markdown)?.[1] ?? '', {logLevel: 'error'}))
  } catch {
    throw skillFault(uri, `the front matter of ${MANIFEST} is not valid YAML`)
  }
  const listed = asObject(entry.frontmatter)
  const differing = Object.keys({...listed, ...found}).filter((key) => !isDeepStrictEqual(listed[key], found[key]))
  if (differing.length > 0)
    throw skillFault(
      uri,
      `the front matter of ${MANIFEST} differs from its entry in ${differing.slice(0, 5).join(', ')}`,
    )
}
