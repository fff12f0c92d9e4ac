// Adds and removes a member in the text of a JSON file. Every comment and all other text stay as they are.
import {createScanner, type Node, parseTree, stripComments} from 'jsonc-parser'

/** `path` leads to the new member, which must not exist yet. Objects that are missing on the way are added. */
export function addMember(text: string, path: string[], value: unknown): string {
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? '\n'
  let parent = treeOf(text)
  if (!parent) return addMember(`${text}${/[^\r\n]$/.test(text) ? eol : ''}{}${eol}`, path, value)

  let depth = 0
  for (let child; depth < path.length - 1 && (child = memberOf(parent, path[depth]!)); depth++) {
    if (child.type !== 'object') return addMember(splice(text, child.offset, endOf(child), '{}'), path, value)
    parent = child
  }
  const nested = path.slice(depth + 1).reduceRight((inner, key) => ({[key]: inner}), value)

  const last = parent.children!.at(-1)
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const outer = indentAt(text, parent.offset)
  const indent = last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + unit
  const member = `${JSON.stringify(path[depth])}: ${JSON.stringify(nested, undefined, unit)}`
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined

  // After any comment that follows the last member.
  const close = endOf(parent) - 1
  const at = text.slice(0, close).trimEnd().length
  const lines = `\n${member}`.replaceAll('\n', eol + indent) + (hasTrailingComma ? ',' : '')
  const added = startsLine(text, close) ? splice(text, at, at, lines) : splice(text, at, close, lines + eol + outer)
  return last && !hasTrailingComma ? splice(added, endOf(last), endOf(last), ',') : added
}

/** A key that is repeated is removed each time. The comments inside the member go with it. */
export function removeMember(text: string, path: string[]): string {
  const parent = path.slice(0, -1).reduce((node, key) => node && memberOf(node, key), treeOf(text))
  const property = parent && memberOf(parent, path.at(-1)!)?.parent
  if (!property) return text

  const own = commaAfter(text, property)
  const previous = parent.children![parent.children!.indexOf(property) - 1]
  const before = own === undefined && previous ? commaAfter(text, previous) : undefined
  // From the end to the start, so that the offsets hold.
  let edited = own === undefined ? text : splice(text, own, own + 1, '')
  edited = cutWithItsLine(edited, property.offset, endOf(property))
  if (before !== undefined) edited = splice(edited, before, before + 1, '')
  return removeMember(edited, path)
}

function treeOf(text: string): Node | undefined {
  return stripComments(text).trim() === '' ? undefined : parseTree(text, [], {allowTrailingComma: true})
}

/** For a repeated key it is the last member, which is the one that a parser keeps. */
function memberOf(node: Node, key: string): Node | undefined {
  if (node.type !== 'object') return undefined
  return node.children!.findLast(({children}) => children![0]!.value === key)?.children![1]
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

function cutWithItsLine(text: string, start: number, end: number): string {
  const [rest = '', lineEnd] = /^[ \t]*(\r\n?|\n)?/.exec(text.slice(end)) ?? []
  if (!startsLine(text, start)) return splice(text, start, end, '')
  return splice(text, lineEnd ? lineStart(text, start) : start, end + rest.length, '')
}

function lineStart(text: string, offset: number): number {
  const before = text.slice(0, offset)
  return Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1
}

function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === ''
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset)))![0]
}

function endOf({length, offset}: Node): number {
  return offset + length
}

function splice(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end)
}
