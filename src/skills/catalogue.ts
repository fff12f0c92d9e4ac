// Lists a server's skills, and finds the one that the user names. Neither reads a file of a skill.
import {CliError, findCliError} from '../errors.js'
import {INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND} from '../json/rpc.js'
import {asArray, asObject, isObject, type JsonObject} from '../json/values.js'
import type {Call} from '../mcp/call.js'
import {fetchPages} from '../mcp/lists.js'
import {sendRequest} from '../mcp/request.js'
import {MANIFEST, readSkill, type Skill, skillFault, type SkillFile} from './entry.js'

const EXTENSION = 'io.modelcontextprotocol/skills'
/** The extension's code for an unknown skill, and those of an unknown resource and method. */
const UNKNOWN: unknown[] = [INVALID_PARAMS, RESOURCE_NOT_FOUND, METHOD_NOT_FOUND]

interface Found {
  file: SkillFile
  skill: Skill
}

export async function listSkills(call: Call): Promise<JsonObject[]> {
  if (!(await hasSkills(call))) return []
  return (await fetchPages(call, {id: 'uri', member: 'skills', method: 'skills/list'})).items
}

/** `word` is a skill's URI, folder or name, or the URI of one of its files. `listLine` is the command that lists them. */
export async function findSkill(call: Call, word: string, listLine: string): Promise<Found> {
  const missing = (message: string): CliError => new CliError('UNKNOWN_SKILL', message, `See its skills: ${listLine}`)
  if (!(await hasSkills(call))) throw missing('The server does not offer the skills extension.')
  const isManifest = word.endsWith(`/${MANIFEST}`)
  const uri = isManifest ? word : `${word.replace(/\/$/, '')}/${MANIFEST}`
  const whole = (entry: JsonObject): Found => {
    const skill = readSkill(entry, call.requester.serverWords)
    return {file: skill.files[0], skill}
  }
  // A list may be long, and need not hold every skill.
  const direct = isManifest && (await getEntry(call, uri))
  if (direct) return whole(direct)

  const listed = await listSkills(call)
  const [named, ...others] = listed.filter((entry) => entry.uri === uri || asObject(entry.frontmatter).name === word)
  if (named && others.length > 0)
    throw missing(`Several skills are named ${word}, such as ${String(named.uri)} and ${String(others[0]?.uri)}.`)
  if (named) return whole(named)

  const holder = listed.find(({resources}) => asArray(resources).some((file) => asObject(file).uri === word))
  if (holder) {
    const skill = readSkill(holder, call.requester.serverWords)
    return {file: skill.files.find((file) => file.uri === word)!, skill}
  }
  const unlisted = !isManifest && URL.canParse(word) && (await getEntry(call, uri))
  if (unlisted) return whole(unlisted)
  throw missing(`The server has no skill ${word}, and no skill lists it as a file.`)
}

async function hasSkills(call: Call): Promise<boolean> {
  return isObject(asObject((await call.connect()).capabilities.extensions)[EXTENSION])
}

async function getEntry(call: Call, uri: string): Promise<JsonObject | undefined> {
  const {skill} = await sendRequest(call, 'skills/get', {uri}).catch((error: unknown): JsonObject => {
    if (UNKNOWN.includes(findCliError(error)?.facts.rpcCode)) return {}
    throw error
  })
  if (!isObject(skill)) return undefined
  if (skill.uri !== uri) throw skillFault(uri, `the server answered with the entry of ${String(skill.uri)}`)
  return skill
}
