// Walks two versions of a JSON Schema side by side. It keeps a queue, since references can chain to any depth.
import {CliError} from '../errors.js'
import {Fingerprints} from '../json/fingerprint.js'
import {asObject, getOwn, isContainer, isObject, type JsonObject} from '../json/values.js'
import {ConstraintReader, type Constraints, DEFINITIONS, type Union} from '../schema/constraints.js'
import {resolveReference} from '../schema/references.js'
import {compareAlternatives} from './alternatives.js'
import {compareBounds} from './bounds.js'
import {type Difference, type Meaning, merged} from './changes.js'
import {compareChildren, namesIn, type Walk} from './children.js'
import {pairBranches, pairBy} from './pairing.js'
import {Place} from './place.js'
import {Alternatives, type Branch} from './unions.js'

const UNORDERED = ['allOf', 'anyOf', 'enum', 'oneOf', 'required', 'type']
const MOST_COMPARISONS = 500_000

/** `implied` gives the type of a version that names none. */
export function diffSchemas(
  before: JsonObject,
  after: JsonObject,
  path: string,
  meaning: Meaning,
  implied?: JsonObject,
): Difference[] {
  const prints = new Fingerprints(UNORDERED)
  const differences = new Map<string, Difference>()
  const root = new Place(path, meaning, differences)
  const readers = [new ConstraintReader(before, prints), new ConstraintReader(after, prints)] as const
  const typed = (schema: JsonObject): unknown[] => (schema.type === undefined ? [schema, implied] : [schema])
  new SchemaComparison(...readers).run(typed(before), typed(after), root)
  compareUnusedDefinitions(before, after, root, prints)
  if (differences.size === 0 && prints.of(before) !== prints.of(after))
    root.note('unclassified', 'is written differently')
  return [...differences.values()]
}

class SchemaComparison {
  readonly #compared = new Map<string, [before: JsonObject, after: JsonObject]>()
  readonly #ids = new Map<object, number>()
  readonly #queue: Array<[before: Constraints, after: Constraints, Place]> = []

  constructor(
    private readonly old: ConstraintReader,
    private readonly now: ConstraintReader,
  ) {}

  run(before: unknown[], after: unknown[], root: Place): void {
    this.#enqueue(before, after, root)
    for (const next of this.#queue) {
      if (this.#compared.size > MOST_COMPARISONS) {
        const message = `A schema’s branches combine in more than ${MOST_COMPARISONS} ways, which is too many to compare.`
        throw new CliError('LIMIT', message, 'Leave that tool out of both lists.')
      }
      this.#compare(...next)
    }
  }

  /** A definition that is used in several places is compared once, at the shortest path. */
  #compare(before: Constraints, after: Constraints, place: Place): void {
    const ids = [before.parts, before.unions, after.parts, after.unions].map((list) => this.#key(list))
    const key = [...ids, Object.values(place.meaning)].join(';')
    if (!this.#compared.has(key)) {
      const bare = [
        {...before, annotations: {}},
        {...after, annotations: {}},
      ] as const
      const hasSeveral = before.unions.length > 1 || after.unions.length > 1
      this.#compared.set(
        key,
        hasSeveral ? this.#compareEachUnion(...bare, place) : this.#compareAsUnions(...bare, place),
      )
    }
    const [old, now] = this.#compared.get(key)!
    compareAnnotations({...old, ...before.annotations}, {...now, ...after.annotations}, place)
  }

  /** Gives the annotations that each version takes over from its only branch. */
  #compareAsUnions(before: Constraints, after: Constraints, place: Place): [JsonObject, JsonObject] {
    const [was, is] = [before.unions[0]?.keyword, after.unions[0]?.keyword]
    if (was && is && was !== is) place.note('unclassified', `changed from ${was} to ${is}`)
    const [old, now] = [new Alternatives(before, this.old), new Alternatives(after, this.now)]
    // To any value at all, or from it, is one change, and not one for each keyword.
    const isOpen = old.takesEvery(undefined) || now.takesEvery(undefined)
    const pairing = isOpen
      ? pairBy(old.branches, now.branches, ({type}) => type ?? 'any')
      : pairBranches(old.branches, now.branches, this.old.prints)
    compareAlternatives(old, now, pairing, place)
    for (const [print, {annotations}] of old.literals) {
      const partner = now.literals.get(print)
      if (partner) compareAnnotations(annotations, partner.annotations, place)
    }
    const sharedNames = namesIn([...before.parts, ...after.parts])
    for (const [from, to] of pairing.pairs) {
      const tagged = from.tag !== undefined && pairing.pairs.length > 1 ? place.under(`when ${from.tag}`) : place
      this.#compareBranches(from, to, {place, sharedNames, tagged, visit: (...pair) => this.#enqueue(...pair)})
    }
    return [old.annotations, now.annotations]
  }

  #compareBranches(before: Branch, after: Branch, walk: Walk): void {
    const {place, tagged} = walk
    if (before.unions.length + after.unions.length > 0) return void this.#queue.push([before, after, tagged])
    compareAnnotations(before.annotations, after.annotations, tagged)
    for (const [shift, message] of compareBounds(before, after)) place.shift(shift, message)
    compareChildren(before, after, walk)
  }

  #compareEachUnion(before: Constraints, after: Constraints, place: Place): [JsonObject, JsonObject] {
    const alone = (union: Union): Constraints => ({annotations: {}, parts: [], unions: [union]})
    const {added, pairs, removed} = pairBy(
      before.unions,
      after.unions,
      (union) => this.old.prints.of({anyOf: union.branches}),
      () => true,
    )
    this.#queue.push([{...before, unions: []}, {...after, unions: []}, place])
    for (const [from, to] of pairs) this.#queue.push([alone(from), alone(to), place])
    for (const union of added)
      place.shift('narrowed', `must now also match the union ${new Alternatives(alone(union), this.now).label}`)
    for (const union of removed)
      place.shift('loosened', `need no longer match the union ${new Alternatives(alone(union), this.old).label}`)
    return [{}, {}]
  }

  #enqueue(before: unknown[], after: unknown[], place: Place): void {
    if (before.length + after.length > 0) this.#queue.push([this.old.read(before), this.now.read(after), place])
  }

  #key(objects: object[]): string {
    for (const object of objects) if (!this.#ids.has(object)) this.#ids.set(object, this.#ids.size)
    return objects
      .map((object) => this.#ids.get(object))
      .sort()
      .join()
  }
}

function compareAnnotations(before: JsonObject, after: JsonObject, place: Place): void {
  for (const key of merged(Object.keys(before), Object.keys(after)))
    place.noteMember(key, getOwn(before, key), getOwn(after, key))
}

/** A definition that nothing refers to changes no call, but a model still reads it. */
function compareUnusedDefinitions(before: JsonObject, after: JsonObject, place: Place, prints: Fingerprints): void {
  if (!DEFINITIONS.some((key) => before[key] ?? after[key])) return
  const used = merged(reachableFrom(before), reachableFrom(after))
  for (const key of DEFINITIONS) {
    const [old, now] = [asObject(before[key]), asObject(after[key])]
    for (const name of merged(Object.keys(old), Object.keys(now))) {
      const pair = [getOwn(old, name), getOwn(now, name)] as const
      if (pair.some((schema) => used.has(schema)) || prints.of(pair[0]) === prints.of(pair[1])) continue
      place.noteMember(`${key}.${name}`, ...pair)
    }
  }
}

function reachableFrom(root: JsonObject): Set<unknown> {
  const reached = new Set<unknown>([root])
  for (const node of reached) {
    if (!isContainer(node)) continue
    if (isObject(node)) reached.add(resolveReference(node, root) ?? root)
    for (const [key, member] of Object.entries(node))
      if (isContainer(member) && !(node === root && DEFINITIONS.includes(key))) reached.add(member)
  }
  return reached
}
