// The protocol's revisions. Those before 2026-07-28 open with `initialize`; the later ones are stateless.
import {TASKS_EXTENSION} from '../json/rpc.js'
import type {JsonObject} from '../json/values.js'

export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28']

export function isModern(revision: string): boolean {
  return revision >= '2026-07-28'
}

export const MODERN = REVISIONS.at(-1)!
export const NEWEST_LEGACY = REVISIONS.findLast((revision) => !isModern(revision))!

/** A strict server refuses a capability that is younger than its revision. */
export function capabilitiesOf(revision: string): JsonObject {
  if (revision < '2025-06-18') return {}
  if (revision < '2025-11-25') return {elicitation: {}}
  return {elicitation: {form: {}, url: {}}, extensions: {[TASKS_EXTENSION]: {}}}
}

/** A bridged client's capabilities, less those that the revision does not know. */
export function narrowCapabilities(capabilities: JsonObject, revision: string): JsonObject {
  if (revision >= '2025-11-25') return capabilities
  const {elicitation, extensions: _extensions, sampling, tasks: _tasks, ...rest} = capabilities
  return {...rest, ...(sampling != null && {sampling: {}}), ...(elicitation != null && capabilitiesOf(revision))}
}
