// Finds the placeholders in an entry's text, by the syntax of its dialect.
import {delimiter} from 'node:path'

import {isContainer} from '../json/values.js'
import type {Dialect, Field, Syntax} from './dialect.js'

export interface Placeholder {
  /** A variable's name, a command, a path or an input's id. */
  argument: string
  /** The text after `:-`, which may hold placeholders itself. */
  fallback?: string
  /**
   * `option` is `${user_config.KEY}`, and `workspace` is `${workspaceFolder}` and its kin. `foreign` is one that only
   * an editor could fill, and `unknown` is any other `${…}`, which may be meant for a shell.
   */
  kind: 'cmd' | 'file' | 'foreign' | 'input' | 'option' | 'unknown' | 'variable' | 'workspace'
  written: string
}

export type Part = Placeholder | string

const MOST_NESTED_BRACES = 32
const START = /\$\{|\$([A-Za-z_]\w*)|\{(env|file):([^{}]+)\}/g
const VARIABLE = /^(env:)?([A-Za-z_]\w*(?:\(x86\))?)(?::-(.*))?$/s
// Not a shell's ${name:-x} or ${name:2}.
const OF_A_KIND = /^([a-z][A-Za-z]*):([^-=+?\d\s].*)$/s
const OF_A_WORKSPACE = /^(?:cwd|userHome|pathSeparator|\/|workspace(?:Folder|FolderBasename|Root))$/
// What VS Code fills in from its window.
const OF_A_WINDOW = /^(?:execPath|(?:file|relativeFile)(?:[A-Z]\w*)?|lineNumber|selectedText)$/

export function parseTemplate(text: string, {variables}: Dialect): Part[] {
  const has = (syntax: Syntax): boolean => variables.includes(syntax)
  const parts: Part[] = []
  const closings = text.includes('${') ? closingBraces(text) : undefined
  let end = 0
  for (const {0: head, 1: bare, 2: kind, 3: argument, index} of text.matchAll(START)) {
    if (index < end) continue
    const closing = head === '${' ? closings!.get(index + 1) : undefined
    let found: Placeholder | undefined
    if (closing !== undefined) found = readBraced(text.slice(index, closing + 1), variables)
    else if (has('cmd') && text.startsWith('${cmd:', index))
      found = {argument: '', kind: 'foreign', written: text.slice(index)}
    else if (bare && has('bare')) found = {argument: bare, kind: 'variable', written: head}
    else if (kind && has('dollarless'))
      found = {argument: argument!, kind: kind === 'env' ? 'variable' : 'file', written: head}
    if (!found) continue
    parts.push(text.slice(end, index), found)
    end = index + found.written.length
  }
  return [...parts, text.slice(end)].filter((part) => part !== '')
}

/** `parseTemplate`, with what the dialect implies for this part of an entry. `name` is a variable's or a header's. */
export function parseValue(text: string, dialect: Dialect, field: Field, name = ''): Part[] {
  if (dialect.expandsTilde && field === 'args' && /^~(?:$|[/\\])/.test(text))
    return [{argument: 'userHome', kind: 'workspace', written: '~'}, ...parseTemplate(text.slice(1), dialect)]
  if (dialect.appendsPath && field === 'env' && name.toUpperCase() === 'PATH')
    return [{argument: 'PATH', kind: 'variable', written: '${env:PATH}'}, delimiter, ...parseTemplate(text, dialect)]
  return parseTemplate(text, dialect)
}

/** The names of the variables that a text refers to, in its defaults too. */
export function variablesIn(text: string, dialect: Dialect): string[] {
  return parseTemplate(text, dialect).flatMap((part) =>
    typeof part === 'string' || part.kind !== 'variable'
      ? []
      : [part.argument, ...variablesIn(part.fallback ?? '', dialect)],
  )
}

/** A copy with each string replaced. `name` is the key of the member that holds it. */
export function mapTexts<T>(value: T, change: (text: string, name?: string) => string, name?: string): T {
  if (typeof value === 'string') return change(value, name) as T
  if (!isContainer(value)) return value
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change, name)) as T
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, key)])) as T
}

function readBraced(written: string, syntaxes: Syntax[]): Placeholder {
  const has = (syntax: Syntax): boolean => syntaxes.includes(syntax)
  const inner = written.slice(2, -1)
  if (has('workspace') && OF_A_WORKSPACE.test(inner)) return {argument: inner, kind: 'workspace', written}
  if (has('cmd') && /^cmd:(?!-)/.test(inner)) return {argument: inner.slice('cmd:'.length), kind: 'cmd', written}
  if (has('user_config') && inner.startsWith('user_config.'))
    return {argument: inner.slice('user_config.'.length), kind: 'option', written}

  const [, prefix, name, fallback] = VARIABLE.exec(inner) ?? []
  if (name && has(prefix ? 'env' : 'braced')) return {argument: name, fallback, kind: 'variable', written}
  const [, kind, argument = ''] = OF_A_KIND.exec(inner) ?? []
  if ((kind === 'input' || kind === 'file') && has(kind)) return {argument, kind, written}
  const isForeign = (kind !== undefined && syntaxes.length > 0) || (has('workspace') && OF_A_WINDOW.test(inner))
  return {argument: inner, kind: isForeign ? 'foreign' : 'unknown', written}
}

/** For the offset of each opening brace, that of the one that closes it. Braces nested beyond all reason are text. */
function closingBraces(text: string): Map<number, number> {
  const closings = new Map<number, number>()
  const open: number[] = []
  for (const {0: brace, index} of text.matchAll(/[{}]/g)) {
    if (brace === '}' && open.length > 0) closings.set(open.pop()!, index)
    else if (brace === '{' && open.push(index) > MOST_NESTED_BRACES) open.shift()
  }
  return closings
}
