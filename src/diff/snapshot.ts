// The files that `diff` reads: a snapshot from `info --snapshot`, or a list of tools.
import {CliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {asObject, asString, type JsonObject} from '../json/values.js'
import {type ListName, LISTS} from '../mcp/list-kinds.js'
import {serverLine} from '../text/server-line.js'

export const SNAPSHOT_VERSION = 1

export interface Snapshot {
  instructions?: string
  prompts: JsonObject[]
  resourceTemplates: JsonObject[]
  snapshotVersion: typeof SNAPSHOT_VERSION
  tools: JsonObject[]
}

/** What a server offers, as far as it is known. */
export type Offer = Snapshot | {tools: JsonObject[]}

export function howToSave(serverWords = ['-s', 'SERVER']): string {
  return `Make the file with: ${serverLine(['info', '--snapshot'], serverWords)} > snapshot.json`
}

/** Besides a snapshot, it takes the output of `list --json` and the result of tools/list, which other clients save. */
export function readOffer(document: unknown, fileName: string, serverWords?: string[]): Offer {
  const saved = asObject(document)
  const listOf = (name: ListName, items: unknown): JsonObject[] => {
    if (Array.isArray(items) && items.every((item) => typeof asObject(item)[LISTS[name].id] === 'string'))
      return items as JsonObject[]
    throw new CliError('BAD_INPUT', `${fileName} does not hold a list of ${name}.`, howToSave(serverWords))
  }
  if (saved.snapshotVersion === undefined) return {tools: listOf('tools', saved.tools ?? document)}
  if (saved.snapshotVersion !== SNAPSHOT_VERSION) {
    const message = `${fileName} is a snapshot of version ${stringifyJson(saved.snapshotVersion)}, and this mcpcli reads version ${SNAPSHOT_VERSION}.`
    throw new CliError('BAD_INPUT', message, `Upgrade mcpcli, or replace it. ${howToSave(serverWords)}`)
  }
  return {
    snapshotVersion: SNAPSHOT_VERSION,
    instructions: asString(saved.instructions),
    tools: listOf('tools', saved.tools),
    prompts: listOf('prompts', saved.prompts),
    resourceTemplates: listOf('resourceTemplates', saved.resourceTemplates),
  }
}
