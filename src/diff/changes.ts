// One difference between two tool lists.
import {isDeepStrictEqual as isSame} from 'node:util'

import {asTyped} from '../schema/describe.js'
import {truncate} from '../text/escape.js'

export const KINDS = ['breaking', 'unclassified', 'compatible'] as const
export type Kind = (typeof KINDS)[number]

export interface Change {
  kind: Kind
  message: string
  /** Where in the tool, such as `input.edits[].text`. Empty for the tool itself. */
  path: string
  tool: string
}

export function show(value: unknown): string {
  return truncate(asTyped(value), 80)
}

/** For a member with no rule of its own. Its values are given whole, since an edit can hide anywhere in a text. */
export function changeOf(key: string, before: unknown, after: unknown): Pick<Change, 'kind' | 'message'> | undefined {
  if (isSame(before, after)) return undefined
  const kind = key === 'description' || key === 'title' ? 'compatible' : 'unclassified'
  const [old, now] = [before, after].map((value) =>
    typeof value === 'string' ? JSON.stringify(value) : asTyped(value),
  )
  if (before === undefined) return {kind, message: `${key} was added: ${now}`}
  return {kind, message: after === undefined ? `${key} was removed: ${old}` : `${key} changed from ${old} to ${now}`}
}
