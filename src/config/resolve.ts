// Resolves --server: a configured name, demo, a URL, a script or a command line, in that order.
import {join} from 'node:path'

import {CliError, messageOf} from '../errors.js'
import {configHome} from '../files/folders.js'
import {isFile, readText} from '../files/read.js'
import {parseDocument} from '../json/document.js'
import {asObject, type JsonObject} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {didYouMean} from '../terminal/suggest.js'
import {describeEntry} from './entry.js'
import type {Described} from './server.js'
import {commandLineEntry, DEMO, directEntry} from './target.js'

export interface Choice {
  config?: string
  server?: string
}

export async function resolveServer(context: Context, choice: Choice): Promise<Described> {
  const given = choice.config ?? (context.env.MCPCLI_CONFIG || undefined)
  const path = given ?? join(configHome(context.env), 'mcp-cli', 'config.json')
  const entries = given !== undefined || isFile(path) ? await readEntries(context, path) : {}
  const names = Object.keys(entries)
  const target = choice.server ?? (context.env.MCPCLI_SERVER || undefined) ?? onlyServer(names)

  if (names.includes(target)) return describeEntry(target, entries[target], path)
  if (target === 'demo') return DEMO
  const direct = directEntry(target, context)
  if (direct) return {entry: direct, isKnown: false, name: target}

  const entry = commandLineEntry(target, context)
  if (
    entry.command === target &&
    !/[/\\]/.test(target) &&
    !(await import('../files/programs.js')).findProgram(target, context.env)
  ) {
    const hint = didYouMean(target, [...names, 'demo'], 'Give a configured name, a URL, a script or a command line.')
    throw new CliError('UNKNOWN_SERVER', `No server is named "${target}", and it is no file or program either.`, hint)
  }
  return {entry, isKnown: false, name: target}
}

function onlyServer(names: string[]): string {
  if (names.length === 1) return names[0]!
  const message =
    names.length > 0
      ? `Several servers are configured: ${names.join(', ')}.`
      : 'No server was named, and none is configured.'
  throw new CliError('UNKNOWN_SERVER', message, `Choose one with --server, as in --server ${names[0] ?? 'demo'}.`)
}

async function readEntries(context: Context, path: string): Promise<JsonObject> {
  try {
    return asObject(asObject(parseDocument(await readText(context, path))).mcpServers)
  } catch (error) {
    const message = error instanceof SyntaxError ? `${path} is not valid JSON: ${error.message}.` : messageOf(error)
    throw new CliError('CONFIG', message, 'Correct the file, or name another with --config.')
  }
}
