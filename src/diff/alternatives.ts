// Says which types, branches and listed values one version of a schema allows and the other does not.
import {typeOf} from '../schema/constraints.js'
import {type Shift, show} from './changes.js'
import type {Pairing} from './pairing.js'
import type {Place} from './place.js'
import {type Alternatives, type Branch, joinLabels} from './unions.js'

/** What one version allows beyond the other. */
interface Surplus {
  /** Whether it holds a type that the other has no value of. */
  hasNewType: boolean
  /** Whole branches, and null. */
  labels: string[]
  /** Branches of whose values the other lists a few. */
  listed: Branch[]
  values: unknown[]
}

export function compareAlternatives(
  before: Alternatives,
  after: Alternatives,
  pairing: Pairing<Branch>,
  place: Place,
): void {
  const lost = surplusOf(before, after, pairing.removed)
  const gained = surplusOf(after, before, pairing.added)
  const wider: Shift = gained.hasNewType ? 'loosened' : 'widened'
  const retyped = `changed its type from ${before.label} to ${after.label}`
  const staysUnion = (before.isUnion || after.isUnion) && [...before.types].some((type) => after.types.has(type))

  if (lost.hasNewType && gained.hasNewType && !staysUnion) {
    // Whichever way values travel, one of the two halves of this change breaks.
    return place.shift(place.meaning.narrowed === 'breaking' ? 'narrowed' : 'loosened', retyped)
  }
  if (
    before.takesEvery(undefined) &&
    !after.takesEvery(undefined) &&
    after.literals.size === 0 &&
    !after.types.has(undefined)
  )
    return place.shift('narrowed', retyped)
  if (after.takesEvery(undefined) && gained.hasNewType) return place.shift('loosened', retyped)

  for (const [old, now] of pairing.pairs) {
    if (old.type === now.type || old.unions.length + now.unions.length > 0) continue
    const isWider = now.type === undefined || (now.type === 'number' && old.type === 'integer')
    place.shift(isWider ? 'loosened' : 'narrowed', retyped)
  }

  const values = (list: unknown[]): string => list.map(show).join(', ')
  const listedIn = ({literals}: Alternatives): string => values([...literals.values()].map(({value}) => value))
  if (lost.labels.length > 0) {
    const was = before.isUnion ? `: the union was ${before.label}` : `: it is now ${after.label}`
    place.shift('narrowed', `no longer allows ${joinLabels(lost.labels, ', ')}${was}`)
  }
  if (lost.listed.length > 0) place.shift('narrowed', `is now limited to only ${listedIn(after)}`)
  if (lost.values.length > 0) place.shift('narrowed', `no longer has the value ${values(lost.values)}`)
  if (gained.labels.length > 0) {
    const now = after.isUnion ? `: the union is ${after.label}` : ''
    place.shift(wider, `now also allows ${joinLabels(gained.labels, ', ')}${now}`)
  }
  if (gained.listed.length > 0) place.shift(wider, `is no longer limited to ${listedIn(before)}`)
  if (gained.values.length > 0) place.shift(wider, `has the new value ${values(gained.values)}`)
}

function surplusOf(own: Alternatives, other: Alternatives, unpaired: Branch[]): Surplus {
  const branches = unpaired.filter(({type}) => !other.takesEvery(type))
  const values = [...own.literals].flatMap(([print, {value}]) =>
    other.literals.has(print) || other.accepts(value) ? [] : [value],
  )
  const listedTypes = new Set([...other.literals.values()].map(({value}) => typeOf(value)))
  listedTypes.delete('null')
  const isListed = ({type}: Branch): boolean =>
    type === undefined
      ? listedTypes.size > 0 && other.branches.length === 0
      : listedTypes.has(type) || (type === 'number' && listedTypes.has('integer'))
  return {
    hasNewType: [...branches.map(({type}) => type), ...values.map(typeOf)].some((type) => !other.hasType(type)),
    labels: [
      ...branches.filter((branch) => !isListed(branch)).map((branch) => own.labelOf(branch)),
      ...(values.includes(null) ? ['null'] : []),
    ],
    listed: branches.filter(isListed),
    values: values.filter((value) => value !== null),
  }
}
