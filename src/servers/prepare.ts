// Turns the chosen entry into a server to start: checked, trusted, and with its variables filled in.
import {expandHome} from '../files/folders.js'
import type {ServerEntry} from '../plugin-api.js'
import {isContainer, setOwn} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {type Entry, entryError, readEntry} from './entry.js'
import type {EnvFile} from './env-file.js'
import {type Server, isHeaderName, isHeaderValue} from './server.js'
import type {Listing} from './source.js'
import {splitCommandLine} from './target.js'
import {Variables} from './variables.js'

/** All that an entry's file, and the file that it names, say. Trust is given to this, and this is what runs. */
export interface Recipe {
  entry: Entry
  envFile?: EnvFile
  listing: Listing
}

export async function readRecipe(context: Context, listing: Listing): Promise<Recipe> {
  const entry = readEntry(listing)
  if (entry.envFile === undefined || entry.url !== undefined) return {entry, listing}
  return {entry, envFile: await (await import('./env-file.js')).readEnvFile(context, listing, entry.envFile), listing}
}

/** `name` is how the user chose it. */
export async function prepare(context: Context, listing: Listing, name: string, mayAsk: boolean): Promise<Server> {
  const recipe = await readRecipe(context, listing)
  if (listing.source.needsTrust) await (await import('./trust.js')).requireTrust(context, recipe, mayAsk)
  if (recipe.envFile?.fault) throw recipe.envFile.fault

  const {allowedTools, deniedTools, env = {}, passedVariables, timeoutSeconds} = recipe.entry
  const {inherits} = listing.source.dialect
  return {
    filter: {allowed: allowedTools, denied: deniedTools},
    entry: await fillIn(context, recipe, new Variables(context, listing, mayAsk)),
    inherits: (variable) =>
      env[variable] !== null && (!inherits || inherits.test(variable) || !!passedVariables?.includes(variable)),
    isKnown: true,
    name,
    timeoutSeconds,
  }
}

async function fillIn(context: Context, recipe: Recipe, variables: Variables): Promise<ServerEntry> {
  const {args, command, cwd, env, others, transport, url} = recipe.entry
  const server: ServerEntry = {...(await expandAll(others, variables)), ...(transport !== undefined && {transport})}
  if (url !== undefined) server.url = (await variables.expand(url, true)).trim()
  if (/^https?:/i.test(server.url ?? '') ? !URL.canParse(server.url!) : server.url?.includes('://') === false)
    throw entryError(recipe.listing, 'has a "url" that is not valid', 'Write it as in https://example.com/mcp.')
  if (command === undefined) {
    const headers = await headersOf(recipe, variables)
    if (Object.keys(headers).length > 0) server.headers = headers
  }
  if (url !== undefined) return server

  const [program, ...words] = command === undefined ? [] : await wordsOf(command, context)
  if (program !== undefined) server.command = expandHome(await variables.expand(program), context)
  if (args || words.length > 0) server.args = await expandAll([...words, ...(args ?? [])], variables)
  const set = Object.entries({...recipe.envFile?.variables, ...(await expandAll(env, variables))})
  if (set.length > 0) server.env = Object.fromEntries(set.filter((pair): pair is [string, string] => pair[1] !== null))
  if (cwd !== undefined || recipe.listing.source.root) server.cwd = variables.path(await variables.expand(cwd ?? ''))
  return server
}

/** Cursor takes a whole command line for `command`. Only one that starts with a program's name is cut, never a path. */
async function wordsOf(command: string, {env}: Context): Promise<string[]> {
  const [, first] = /^([\w.-]+) /.exec(command) ?? []
  const isLine = first && (await import('../files/programs.js')).findProgram(first, env)
  return isLine ? splitCommandLine(command) : [command]
}

async function headersOf({entry, listing}: Recipe, variables: Variables): Promise<Record<string, string>> {
  const headers = await expandAll(entry.headers ?? {}, variables, true)
  for (const [name, variable] of Object.entries(entry.headerVariables ?? {}))
    headers[name] = variables.valueOf(variable)
  if (entry.bearerVariable) headers.Authorization = `Bearer ${variables.valueOf(entry.bearerVariable)}`
  for (const [name, value] of Object.entries(headers)) {
    // A token that was read from a file often ends in a newline.
    headers[name] = value.trim()
    if (!isHeaderName(name) || !isHeaderValue(value.trim()))
      throw entryError(listing, `has a header "${name}" that HTTP does not allow`, 'Check its name and its value.')
  }
  return headers
}

/** One after the other, since a person may be asked. */
async function expandAll<T>(value: T, variables: Variables, isSent = false): Promise<T> {
  if (typeof value === 'string') return (await variables.expand(value, isSent)) as T
  if (!isContainer(value)) return value
  const copy = Array.isArray(value) ? [] : {}
  for (const [key, member] of Object.entries(value)) setOwn(copy, key, await expandAll(member, variables, isSent))
  return copy as T
}
