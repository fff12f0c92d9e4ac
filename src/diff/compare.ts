// Compares two versions of what a server offers.
import {isDeepStrictEqual as isSame} from 'node:util'

import {asArray, asObject, getOwn, isObject, type JsonObject} from '../json/values.js'
import {LISTS} from '../mcp/list-kinds.js'
import {type Change, changeOf, type Difference, type Kind, KINDS, MEANINGS, merged} from './changes.js'
import {ANY_OBJECT} from './children.js'
import {pairBy} from './pairing.js'
import {diffSchemas} from './schemas.js'
import type {Offer} from './snapshot.js'

type MemberDiff = (before: unknown, after: unknown) => Difference[]

/** By list: the key that names an item in a change, and the members that have rules of their own. */
const ITEMS = {
  tools: {
    noun: 'tool',
    members: {
      annotations: (before, after) => diffSettings('annotations', before, after),
      execution: (before, after) => diffSettings('execution', before, after),
      inputSchema: (before, after) =>
        diffSchemas(asObject(before), asObject(after), 'input', MEANINGS.input, ANY_OBJECT),
      outputSchema: diffOutput,
    },
  },
  prompts: {noun: 'prompt', members: {arguments: diffPromptArguments}},
  resourceTemplates: {noun: 'resourceTemplate', members: {}},
} satisfies Record<string, {members: Record<string, MemberDiff>; noun: string}>

/** The settings of a tool that callers rely on: each breaks them when it stops being safe. */
const IS_SAFE: Record<string, (value: unknown) => boolean> = {
  'annotations.readOnlyHint': (value) => value === true,
  'execution.taskSupport': (value) => value !== 'required',
}

/** The worst come first. Where either version is only a list of tools, only tools are compared. */
export function compareOffers(before: Offer, after: Offer): Change[] {
  let changes = diffList('tools', before.tools, after.tools)
  if ('snapshotVersion' in before && 'snapshotVersion' in after) {
    const instructions = changeOf('instructions', before.instructions, after.instructions)
    changes = changes.concat(
      diffList('prompts', before.prompts, after.prompts),
      diffList('resourceTemplates', before.resourceTemplates, after.resourceTemplates),
      instructions ? [{...instructions, path: ''}] : [],
    )
  }
  return KINDS.flatMap((kind) => changes.filter((change) => change.kind === kind))
}

function diffList(list: keyof typeof ITEMS, before: JsonObject[], after: JsonObject[]): Change[] {
  const {members, noun} = ITEMS[list]
  const nameOf = (item: JsonObject): string => String(item[LISTS[list].id])
  const about = (item: JsonObject, {kind, message, path}: Difference): Change => ({
    kind,
    [noun]: nameOf(item),
    path,
    message,
  })
  const {added, pairs, removed} = pairBy(before, after, nameOf)
  return [
    ...removed.map((item) => about(item, {kind: 'breaking', path: '', message: 'was removed'})),
    ...pairs.flatMap(([old, now]) => diffItem(old, now, members).map((difference) => about(old, difference))),
    ...added.map((item) => about(item, {kind: 'compatible', path: '', message: 'was added'})),
  ]
}

function diffItem(before: JsonObject, after: JsonObject, members: Record<string, MemberDiff>): Difference[] {
  return changedMembers(before, after).flatMap(([key, old, now]) => {
    if (Object.hasOwn(members, key)) return members[key]!(old, now)
    return isObject(old ?? now) && isObject(now ?? old)
      ? diffSettings(key, old, now)
      : [{...changeOf(key, old, now)!, path: ''}]
  })
}

function diffOutput(before: unknown, after: unknown): Difference[] {
  if (isObject(before) && isObject(after)) return diffSchemas(before, after, 'output', MEANINGS.output)
  if (isObject(before)) return [{kind: 'breaking', path: 'output', message: 'is no longer declared'}]
  return [{kind: isObject(after) ? 'compatible' : 'unclassified', path: 'output', message: 'is now declared'}]
}

/** A prompt's arguments are the properties of an object, and mean the same to a caller. */
function diffPromptArguments(before: unknown, after: unknown): Difference[] {
  const asSchema = (list: unknown): JsonObject => {
    const all = asArray(list).map(asObject)
    return {
      properties: Object.fromEntries(all.map(({name, required: _required, ...rest}) => [String(name), rest])),
      required: all.filter(({required}) => required === true).map(({name}) => name),
    }
  }
  return diffSchemas(asSchema(before), asSchema(after), 'arguments', MEANINGS.input)
}

/** Names only the members that changed in an object such as `annotations`. */
function diffSettings(path: string, before: unknown, after: unknown): Difference[] {
  return changedMembers(asObject(before), asObject(after)).map(([key, old, now]) => {
    const {kind, message} = changeOf(key, old, now)!
    const isSafe = IS_SAFE[`${path}.${key}`]
    const ruled: Kind = !isSafe || isSafe(old) === isSafe(now) ? kind : isSafe(now) ? 'compatible' : 'breaking'
    return {kind: ruled, path, message}
  })
}

/** Many servers write null for a member that is absent. */
function changedMembers(before: JsonObject, after: JsonObject): Array<[key: string, before: unknown, after: unknown]> {
  return [...merged(Object.keys(before), Object.keys(after))]
    .map((key): [string, unknown, unknown] => [key, getOwn(before, key) ?? undefined, getOwn(after, key) ?? undefined])
    .filter(([, old, now]) => !isSame(old, now))
}
