// Completes the value of a flag or an argument. What the manifest calls it tells what it takes.
import {resolve} from 'node:path'

import type {ListName} from '../mcp/list-kinds.js'
import {readPrompt} from '../explore/prompts.js'
import {summaryOf} from '../explore/tool-summary.js'
import {isFile} from '../files/stats.js'
import type {JsonObject} from '../json/values.js'
import {installedPlugins, readPlugins} from '../plugins/installed.js'
import type {Context} from '../terminal/context.js'
import {allTransports} from '../transports/registry.js'
import {type Candidate, plain, prefixed, type Source} from './candidate.js'
import type {Line} from './line.js'
import type {CommandSpec, InputSpec} from './manifests.js'
import {pairCandidates} from './pairs.js'
import {expandWord, pathCandidates} from './paths.js'

export interface Situation {
  command: CommandSpec
  context: Context
  line: Line
  source: Source
}

type Kind = 'file' | 'folder' | 'plugin' | 'prompt' | 'resource' | 'server' | 'tool' | 'transport'

/** The first that fits `COMMAND NAME HELP-VALUE` decides. */
const KINDS: Array<[RegExp, Kind]> = [
  [/ FILE$| (?:file|path) $/, 'file'],
  [/ DIR$| (?:dir|folder) $/, 'folder'],
  [/ SERVER$| server $|^servers:add target |^servers:(?!add)\S+ names? /, 'server'],
  [/ tool /, 'tool'],
  [/^prompts:\S+ name /, 'prompt'],
  [/ uri /, 'resource'],
  [/ transport /, 'transport'],
  [/^plugins:(?:inspect|remove|uninstall|unlink) plugin /, 'plugin'],
  [/^plugins:(?:add|install) plugin /, 'file'],
]

function kindOf({id}: CommandSpec, {description = '', helpValue = '', name}: InputSpec): Kind | undefined {
  const kind = KINDS.find(([pattern]) => pattern.test(`${id} ${name} ${helpValue}`))?.[1]
  // An argument has no helpValue.
  return kind ?? (description.startsWith('File ') ? 'file' : undefined)
}

export async function valueCandidates(input: InputSpec, typed: string, situation: Situation): Promise<Candidate[]> {
  const {command, context} = situation
  if (input.options) return plain(input.options)
  switch (kindOf(command, input)) {
    case 'file':
      return pathCandidates(typed, context)
    case 'folder':
      return pathCandidates(typed, context, 'folders')
    case 'plugin':
      return plain(installedPlugins(context.env).map(({name}) => name))
    case 'prompt':
      return (await listed('prompts', situation)).map((prompt) => offer(prompt, prompt.name))
    case 'resource':
      return resourceCandidates(situation)
    case 'server':
      return /^[.~]|\//.test(typed) ? pathCandidates(typed, context) : serverCandidates(situation)
    case 'tool':
      return (await listed('tools', situation)).map((tool) => offer(tool, tool.name))
    case 'transport':
      return plain(allTransports(readPlugins(context.env)).map(({declaration}) => declaration.name))
    default:
      return fileOfPair(typed, context) ?? []
  }
}

/** A word that is no flag: one of the command's arguments, or a pair for the tool or prompt that they name. */
export async function positionalCandidates(typed: string, situation: Situation): Promise<Candidate[]> {
  const {command, context, line} = situation
  const args = Object.entries(command.args ?? {}).map(([name, arg]) => ({...arg, name}))
  const last = args.at(-1)
  if (line.position < args.length) return valueCandidates(args[line.position]!, typed, situation)
  if (!last || command.strict !== false) return []

  const kind = kindOf(command, last)
  if (kind !== 'tool' && kind !== 'prompt') return valueCandidates(last, typed, situation)
  const files = fileOfPair(typed, context)
  if (files) return files
  const [name, ...others] = line.positionals.slice(args.length - 1)
  const item = (await listed(`${kind}s`, situation)).find((known) => known.name === name)
  return item ? pairCandidates((kind === 'tool' ? item : readPrompt(item)).inputSchema, typed, others) : []
}

function fileOfPair(typed: string, context: Context): Candidate[] | undefined {
  const [, head, path = ''] = /^([^=]+@=)(.*)$/s.exec(typed) ?? []
  return head === undefined ? undefined : prefixed(head, pathCandidates(path, context))
}

function flagValue(name: string, {context, line}: Situation): string | undefined {
  const value = line.flags.get(name)?.at(-1)
  return value === undefined ? undefined : expandWord(value, context)
}

/** Throws for what is no plain file: Tab must not drain a pipe, or wait for one. */
function configOf(situation: Situation): string | undefined {
  const {cwd, env} = situation.context
  const config = flagValue('config', situation)
  const path = config ?? env.MCPCLI_CONFIG
  if (path && !isFile(resolve(cwd, path))) throw new Error(`${path} is not a file`)
  return config
}

async function listed(list: ListName, situation: Situation): Promise<JsonObject[]> {
  if (!situation.command.flags?.server) return []
  return situation.source(list, {config: configOf(situation), server: flagValue('server', situation)})
}

function offer({description, title}: JsonObject, word: unknown): Candidate {
  return {description: summaryOf(description ?? title), word: String(word)}
}

/** A template is offered as far as its first variable. */
async function resourceCandidates(situation: Situation): Promise<Candidate[]> {
  const resources = await listed('resources', situation)
  const templates = await listed('resourceTemplates', situation)
  return [
    ...resources.map((resource) => offer(resource, resource.uri)),
    ...templates.map((template) => ({...offer(template, String(template.uriTemplate).split('{')[0]), isPartial: true})),
  ]
}

async function serverCandidates(situation: Situation): Promise<Candidate[]> {
  const {knownServers} = await import('../servers/catalogue.js')
  const servers = await knownServers(situation.context, {config: configOf(situation)})
  const usable = servers.filter(({state}) => state !== 'disabled')
  return [
    ...usable.map(({id = '', source, state}) => ({
      description: state === 'ready' ? source : `${source}, ${state}`,
      word: id,
    })),
    {description: 'built in', word: 'demo'},
  ]
}
