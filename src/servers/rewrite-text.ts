// Rewrites the placeholders of one text in another dialect's syntax.
import {getOwn} from '../json/values.js'
import type {Entry} from './config-file.js'
import type {Dialect, Field} from './dialect.js'
import {parseTemplate, parseValue, type Part, type Placeholder} from './template.js'

export interface RewriteOptions {
  /** Keeps what an unset variable means in the source, which makes the text longer. */
  isExact?: boolean
  /** The value of `${workspaceFolder}` or one of its kin, if it is the same from every folder. */
  workspaceValue?: (name: string) => string | undefined
}

/** What the target cannot express stays as it is written, and is added to `losses`. */
export function rewriteText(
  {field, name, text}: {field: Field; name?: string; text: string},
  {file: {dialect: source, plugin}}: Entry,
  target: Dialect,
  {isExact, workspaceValue}: RewriteOptions,
  losses: Set<string>,
): string {
  if (source === target) return text
  let count = 0
  const write = (part: Part): string => {
    if (typeof part === 'string') return part
    const value = part.kind === 'variable' ? getOwn(plugin?.variables ?? {}, part.argument) : undefined
    const literal =
      (value as string | undefined) ?? (part.kind === 'workspace' ? workspaceValue?.(part.argument) : undefined)
    if (literal !== undefined || part.kind === 'unknown') return literal ?? part.written
    count++
    if (part.kind === 'variable') return writeWithDefault(part)
    if (part.written === '~' && !target.variables.includes('workspace')) return writeVariable('HOME', target, losses)
    return writeOther(part, target, losses)
  }
  const writeWithDefault = ({argument, fallback, written}: Placeholder): string => {
    const rule = isExact ? (source.unset?.[field] ?? source.unset?.anywhere) : undefined
    const ifUnset =
      fallback ?? (rule === 'empty' ? '' : rule === 'kept' && !written.includes('{') ? written : undefined)
    if (ifUnset !== undefined && target.variables.includes('braced')) {
      const outer = count
      const inner = fallback === undefined ? ifUnset : parseTemplate(fallback, source).map(write).join('')
      count = outer
      return `\${${argument}:-${inner}}`
    }
    if (fallback) losses.add(`the default of ${argument}`)
    return writeVariable(argument, target, losses)
  }

  const rewritten = parseValue(text, source, field, name).map(write).join('')
  const isActive = (part: Part): boolean => typeof part !== 'string' && part.kind !== 'unknown'
  if (parseValue(rewritten, target, field, name).filter(isActive).length > count)
    losses.add(`${field === 'args' ? 'an argument' : `"${name ?? field}"`} as plain text, which it would expand`)
  return rewritten
}

export function writeVariable(name: string, {variables}: Dialect, losses: Set<string>): string {
  if (variables.includes('dollarless')) return `{env:${name}}`
  if (!variables.includes('braced') && variables.includes('env')) return `\${env:${name}}`
  if (!variables.includes('braced')) losses.add(`the variable ${name}`)
  return `\${${name}}`
}

function writeOther({argument, kind, written}: Placeholder, target: Dialect, losses: Set<string>): string {
  const syntaxes: string[] = target.variables
  if (kind === 'file' && syntaxes.includes('dollarless')) return `{file:${argument}}`
  if (syntaxes.includes(kind)) return kind === 'workspace' ? `\${${argument}}` : `\${${kind}:${argument}}`
  if (kind === 'workspace' && argument === 'userHome') return writeVariable('HOME', target, losses)
  if (kind === 'workspace' && /^(?:\/|pathSeparator)$/.test(argument)) return '/'
  losses.add(`the placeholder ${written}`)
  return written
}
