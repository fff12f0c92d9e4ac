// Checks one entry of a config file.
import {CliError} from '../errors.js'
import type {ServerEntry} from '../index.js'
import {isObject, withoutNulls} from '../json/values.js'
import {type Described, isHeaderValue} from './server.js'

export function describeEntry(name: string, raw: unknown, path: string): Described {
  const broken = (fault: string): never => {
    throw new CliError(
      'CONFIG',
      `The server "${name}" in ${path} ${fault}.`,
      'An entry is {"command", "args", "env", "cwd"} or {"url", "headers"}.',
    )
  }
  if (!isObject(raw)) return broken('is not an object')
  const {timeout, ...entry} = withoutNulls(raw)
  for (const key of ['command', 'cwd', 'transport', 'url'])
    if (key in entry && (typeof entry[key] !== 'string' || entry[key] === '')) broken(`has a "${key}" that is not text`)
  if ('command' in entry && 'url' in entry) broken('has both "command" and "url"')
  if (!('command' in entry || 'url' in entry || 'transport' in entry)) broken('has neither "command" nor "url"')
  if (timeout !== undefined && !(typeof timeout === 'number' && timeout >= 0))
    broken('has a "timeout" that is not a number of seconds')

  const text = (key: string, value: unknown): string =>
    ['boolean', 'number', 'string'].includes(typeof value)
      ? String(value)
      : broken(`has a value in "${key}" that is not text`)
  if ('args' in entry)
    entry.args = Array.isArray(entry.args)
      ? entry.args.map((word) => text('args', word))
      : broken('has "args" that are not a list')
  for (const key of ['env', 'headers'].filter((key) => key in entry)) {
    const members = isObject(entry[key]) ? Object.entries(entry[key]) : broken(`has an "${key}" that is not an object`)
    entry[key] = Object.fromEntries(members.map(([member, value]) => [member, text(key, value)]))
  }
  if (!Object.values((entry as ServerEntry).headers ?? {}).every(isHeaderValue))
    broken('has a header value that HTTP does not allow')
  return {entry, isKnown: true, name, timeoutSeconds: timeout as number | undefined}
}
