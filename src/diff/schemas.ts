// Compares two versions of a JSON Schema, and says what each change means to a caller.
import {isDeepStrictEqual as isSame} from 'node:util'

import {stringifyJson} from '../json/exact.js'
import {asArray, asObject, getOwn, isObject, type JsonObject, stringsIn} from '../json/values.js'
import {resolveReference} from '../schema/references.js'
import {changeOf, type Kind, show} from './changes.js'
import {branchesOf, isUnion, pairBranches} from './unions.js'

export type Side = 'input' | 'output'
type Note = (kind: Kind, path: string, message: string) => void

/** A caller writes the input and reads the output, so the same change means opposite things. */
const MEANING: Record<Side, Record<'narrowed' | 'replaced' | 'widened', Kind>> = {
  input: {narrowed: 'breaking', replaced: 'breaking', widened: 'compatible'},
  output: {narrowed: 'compatible', replaced: 'breaking', widened: 'unclassified'},
}
const DEFINITIONS = ['$defs', 'definitions']
const COMPARED_APART = ['const', 'enum', 'properties', 'required', 'type', ...DEFINITIONS]

export class SchemaComparison {
  readonly #compared = new Map<unknown, Set<unknown>>()
  readonly #reached = new Set<unknown>()

  constructor(
    private readonly roots: [before: JsonObject, after: JsonObject],
    private readonly side: Side,
    private readonly note: Note,
  ) {}

  run(): void {
    this.#compare(...this.roots, this.side)
    // A definition that nothing refers to changes no call, and is shown all the same.
    for (const key of DEFINITIONS) {
      const [before, after] = this.roots.map((root) => asObject(root[key])) as [JsonObject, JsonObject]
      for (const name of Object.keys({...before, ...after})) {
        const pair = [getOwn(before, name), getOwn(after, name)] as const
        if (!pair.some((node) => this.#reached.has(node))) this.#other(`${key}.${name}`, ...pair, this.side)
      }
    }
  }

  #compare(oldNode: unknown, newNode: unknown, path: string): void {
    if (!isObject(oldNode) || !isObject(newNode)) return this.#other('schema', oldNode, newNode, path)
    const partners = this.#compared.get(oldNode) ?? new Set()
    if (partners.has(newNode)) return
    this.#compared.set(oldNode, partners.add(newNode))

    const [before, after] = [this.#inline(oldNode, this.roots[0]), this.#inline(newNode, this.roots[1])]
    if (isUnion(before) || isUnion(after)) return this.#compareUnions(before, after, path)
    this.#compareTypes(before.type, after.type, path)
    this.#compareChoices(choicesOf(before), choicesOf(after), path)
    this.#compareProperties(before, after, path)
    for (const key of Object.keys({...before, ...after}).filter((key) => !COMPARED_APART.includes(key))) {
      const [old, now] = [getOwn(before, key), getOwn(after, key)]
      if ((key === 'items' || key === 'additionalProperties') && isObject(old) && isObject(now))
        this.#compare(old, now, key === 'items' ? `${path}[]` : `${path}.*`)
      else if (
        (key === 'allOf' || key === 'prefixItems') &&
        asArray(old).length > 0 &&
        asArray(old).length === asArray(now).length
      )
        for (const [index, part] of asArray(old).entries())
          this.#compare(part, asArray(now)[index], key === 'allOf' ? path : `${path}.${index}`)
      else this.#other(key, old, now, path)
    }
    if (path !== this.side) for (const key of DEFINITIONS) this.#other(key, oldNode[key], newNode[key], path)
  }

  #compareChoices(before: unknown[] | undefined, after: unknown[] | undefined, path: string): void {
    if (!before && after) this.#shift('narrowed', path, `now takes only ${after.map(show).join(', ')}`)
    if (before && !after) this.#shift('widened', path, 'is no longer limited to a list of values')
    if (!before || !after) return
    const [removed, added] = [without(before, after), without(after, before)]
    if (removed.length > 0) this.#shift('narrowed', path, `no longer has the value ${removed.map(show).join(', ')}`)
    if (added.length > 0) this.#shift('widened', path, `has the new value ${added.map(show).join(', ')}`)
  }

  #compareProperties(before: JsonObject, after: JsonObject, path: string): void {
    const [old, now] = [asObject(before.properties), asObject(after.properties)]
    const [wasRequired, isRequired] = [stringsIn(before.required), stringsIn(after.required)]
    for (const name of new Set([...Object.keys(old), ...Object.keys(now), ...wasRequired, ...isRequired])) {
      const place = `${path}.${name}`
      const [existed, exists] = [Object.hasOwn(old, name), Object.hasOwn(now, name)]
      if (existed && !exists) this.note('breaking', place, 'was removed')
      else if (isRequired.includes(name) && !wasRequired.includes(name))
        this.#shift('narrowed', place, existed ? 'is now required' : 'is new, and required')
      else if (wasRequired.includes(name) && !isRequired.includes(name))
        this.#shift('widened', place, 'is no longer required')
      else if (exists && !existed) this.note('compatible', place, 'was added')
      if (existed && exists) this.#compare(old[name], now[name], place)
    }
  }

  #compareTypes(before: unknown, after: unknown, path: string): void {
    if (isSame(before, after)) return
    const covers = (wide: unknown, narrow: unknown): boolean =>
      wide === undefined || (wide === 'number' && narrow === 'integer')
    const shift = covers(after, before) ? 'widened' : covers(before, after) ? 'narrowed' : 'replaced'
    this.#shift(shift, path, `changed its type from ${show(before ?? 'any')} to ${show(after ?? 'any')}`)
  }

  #compareUnions(before: JsonObject, after: JsonObject, path: string): void {
    const [old, now] = [branchesOf(before), branchesOf(after)]
    if (before.oneOf && after.anyOf) this.note('unclassified', path, 'changed from oneOf to anyOf')
    if (before.anyOf && after.oneOf) this.note('unclassified', path, 'changed from anyOf to oneOf')
    this.#compare(old.shared, now.shared, path)

    const resolve = (nodes: unknown[], root: JsonObject): JsonObject[] =>
      nodes.map((node) => this.#inline(asObject(node), root))
    const [oldBranches, newBranches] = [resolve(old.branches, this.roots[0]), resolve(now.branches, this.roots[1])]
    const {added, pairs, removed} = pairBranches(oldBranches, newBranches)
    for (const [from, to] of pairs) this.#compare(old.branches[from], now.branches[to], path)
    const label = (branch: JsonObject): string =>
      show(branch.const ?? branch.enum ?? branch.title ?? branch.type ?? branch)
    for (const index of removed) this.#shift('narrowed', path, `no longer allows ${label(oldBranches[index]!)}`)
    for (const index of added) this.#shift('widened', path, `now also allows ${label(newBranches[index]!)}`)
  }

  /** The node with what its $ref points to folded in. */
  #inline(node: JsonObject, root: JsonObject, seen: unknown[] = []): JsonObject {
    const target = typeof node.$ref === 'string' ? resolveReference(node, root) : undefined
    if (!isObject(target) || seen.includes(target)) return node
    this.#reached.add(target)
    const {$ref: _followed, ...own} = node
    return {...this.#inline(target, root, [...seen, target]), ...own}
  }

  #other(key: string, before: unknown, after: unknown, path: string): void {
    const change = changeOf(key, before, after)
    if (change) this.note(change.kind, path, change.message)
  }

  #shift(shift: keyof (typeof MEANING)[Side], path: string, message: string): void {
    this.note(MEANING[this.side][shift], path, message)
  }
}

function choicesOf(node: JsonObject): unknown[] | undefined {
  return node.const === undefined ? (Array.isArray(node.enum) ? node.enum : undefined) : [node.const]
}

function without(values: unknown[], others: unknown[]): unknown[] {
  const known = new Set(others.map((value) => stringifyJson(value)))
  return values.filter((value) => !known.has(stringifyJson(value)))
}
