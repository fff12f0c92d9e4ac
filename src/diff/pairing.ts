// Finds which items of two lists are versions of each other.
import type {Fingerprints} from '../json/fingerprint.js'
import {membersAt, requiredOf} from '../schema/constraints.js'
import type {Branch} from './unions.js'

export interface Pairing<T> {
  added: T[]
  pairs: Array<[T, T]>
  removed: T[]
}

/** Each key pairs off what the keys before it left. An item whose key is undefined waits for the next. */
export function pairBy<T>(before: T[], after: T[], ...keys: Array<(item: T) => unknown>): Pairing<T> {
  const pairs: Array<[T, T]> = []
  const [removed, added] = [new Set(before), new Set(after)]
  for (const keyOf of keys) {
    const waiting = new Map<unknown, T[]>()
    for (const item of [...added].reverse()) {
      const key = keyOf(item)
      if (waiting.has(key)) waiting.get(key)!.push(item)
      else if (key !== undefined) waiting.set(key, [item])
    }
    for (const item of removed) {
      const partner = waiting.get(keyOf(item))?.pop()
      if (partner === undefined) continue
      pairs.push([item, partner])
      removed.delete(item)
      added.delete(partner)
    }
  }
  return {added: [...added], pairs, removed: [...removed]}
}

/** The surest sign that two branches are one comes first. Branches with different tags are never one. */
export function pairBranches(before: Branch[], after: Branch[], prints: Fingerprints): Pairing<Branch> {
  const kindOf = ({type}: Branch): string => (type === 'integer' ? 'number' : (type ?? 'any'))
  if (before.length === 1 && after.length === 1) {
    const kinds = new Set([...before, ...after].map(kindOf))
    if (kinds.size === 1 || kinds.has('any')) return pairBy(before, after, () => true)
  }
  const alike =
    (detailOf: (branch: Branch) => unknown) =>
    (branch: Branch): string | undefined => {
      const detail = detailOf(branch)
      return detail === undefined ? undefined : JSON.stringify([kindOf(branch), branch.tag, detail])
    }
  const sorted = (names: Iterable<string>): string[] | undefined => {
    const list = [...names].sort()
    return list.length > 0 ? list : undefined
  }
  return pairBy(
    before,
    after,
    alike(({own, type, unions}) => [type, prints.of(own), prints.of(unions)]),
    alike(({annotations}) => annotations.title),
    alike(({own}) => sorted(membersAt(own, 'properties').keys())),
    alike(({own}) => sorted(requiredOf(own))),
    alike(({own}) => [...membersAt(own, 'properties').keys()][0]),
    alike(({type}) => type),
    alike(() => true),
    ({tag}) => tag,
  )
}
