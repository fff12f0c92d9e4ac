// One difference between two versions of a server, and what it means to a caller.
import {isDeepStrictEqual as isSame} from 'node:util'

import {stringifyJson} from '../json/exact.js'
import {asTyped} from '../schema/describe.js'
import {truncate} from '../text/escape.js'

export const KINDS = ['breaking', 'unclassified', 'compatible'] as const
export type Kind = (typeof KINDS)[number]

export interface Difference {
  kind: Kind
  message: string
  /** Where in the item, such as `input.edits[].text`. Empty for the item itself. */
  path: string
}

/** It names one tool, prompt or template, or none when the server's instructions changed. */
export interface Change extends Difference {
  prompt?: string
  resourceTemplate?: string
  tool?: string
}

/**
 * How the values that a schema allows have changed. `narrowed`, `widened` and `replaced` are about values, bounds and
 * patterns. `loosened` is a new type or a property that may now be absent, which code that reads the value trips over.
 */
export type Shift = 'added' | 'loosened' | 'narrowed' | 'removed' | 'replaced' | 'widened'
export type Meaning = Record<Shift, Kind>

/** A caller writes the input and reads the output, so the same change means opposite things. */
export const MEANINGS = {
  input: {
    added: 'compatible',
    loosened: 'compatible',
    narrowed: 'breaking',
    removed: 'breaking',
    replaced: 'breaking',
    widened: 'compatible',
  },
  output: {
    added: 'compatible',
    loosened: 'breaking',
    narrowed: 'compatible',
    removed: 'breaking',
    replaced: 'unclassified',
    widened: 'unclassified',
  },
} satisfies Record<string, Meaning>

/** Under `if`, a change only moves values between `then` and `else`. */
export const UNKNOWN_MEANING = Object.fromEntries(
  Object.keys(MEANINGS.input).map((shift) => [shift, 'unclassified']),
) as Meaning

/** Under `not`, a schema that allows more refuses more. */
export function negated(meaning: Meaning): Meaning {
  const {narrowed, replaced, widened} = meaning
  return {...UNKNOWN_MEANING, loosened: narrowed, narrowed: widened, replaced, widened: narrowed}
}

const PROSE = ['description', 'instructions', 'title']

export function show(value: unknown): string {
  return value === '' ? '""' : truncate(asTyped(value), 80)
}

/** For a member with no rule of its own. Its values are given whole, since an edit can hide anywhere in a text. */
export function changeOf(key: string, before: unknown, after: unknown): Omit<Difference, 'path'> | undefined {
  if (isSame(before, after)) return undefined
  const kind = PROSE.includes(key) ? 'compatible' : 'unclassified'
  if (before === undefined) return {kind, message: `${key} was added: ${stringifyJson(after)}`}
  if (after === undefined) return {kind, message: `${key} was removed: ${stringifyJson(before)}`}
  return {kind, message: `${key} changed from ${stringifyJson(before)} to ${stringifyJson(after)}`}
}

/** What was in the first, the second or both, in that order. */
export function merged<T>(...lists: Array<Iterable<T>>): Set<T> {
  return new Set(lists.flatMap((list) => [...list]))
}
