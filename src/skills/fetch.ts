// Reads a skill's files from the server, and verifies each.
import type {Call} from '../mcp/call.js'
import {sendRequest} from '../mcp/request.js'
import type {Skill, SkillFile} from './entry.js'
import {type VerifiedFile, verifyFile} from './verify.js'

const READS_AT_ONCE = 8

export async function fetchFile(call: Call, skill: Skill, file: SkillFile): Promise<VerifiedFile> {
  return verifyFile(skill, file, await sendRequest(call, 'resources/read', {uri: file.uri}))
}

/** Nothing else is read unless SKILL.md holds. Each read is a call of its own, with its own timeout. */
export async function fetchSkill(newCall: () => Call, skill: Skill): Promise<VerifiedFile[]> {
  const [manifest, ...others] = skill.files
  const files = [await fetchFile(newCall(), skill, manifest)]
  for (let start = 0; start < others.length; start += READS_AT_ONCE) {
    const reads = others.slice(start, start + READS_AT_ONCE).map((file) => fetchFile(newCall(), skill, file))
    files.push(...(await Promise.all(reads)))
  }
  return files
}
