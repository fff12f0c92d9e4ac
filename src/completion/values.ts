// Completes the value of a flag or an argument.
import {resolve} from 'node:path'

import {readPrompt} from '../explore/prompts.js'
import {summaryOf} from '../explore/tool-summary.js'
import {isFile} from '../files/stats.js'
import type {JsonObject} from '../json/values.js'
import type {ListName} from '../mcp/list-kinds.js'
import {installedPlugins, readPlugins} from '../plugins/installed.js'
import type {Context} from '../terminal/context.js'
import {allTransports} from '../transports/registry.js'
import {type AskServer, type Candidate, plain, prefixed, type ServerChoice, type Source} from './candidate.js'
import type {Line} from './line.js'
import type {CommandSpec, InputSpec} from './manifests.js'
import {pairCandidates} from './pairs.js'
import {expandWord, pathCandidates} from './paths.js'
import {schemaOfTemplate, suggestedValues} from './server-values.js'
import {kindOf} from './value-kinds.js'

export interface CompletionContext {
  askServer?: AskServer
  command: CommandSpec
  context: Context
  line: Line
  source: Source
}

export async function valueCandidates(
  input: InputSpec,
  typed: string,
  completion: CompletionContext,
): Promise<Candidate[]> {
  const {command, context} = completion
  if (input.options) return plain(input.options)
  switch (kindOf(command, input)) {
    case 'file':
      return pathCandidates(typed, context)
    case 'folder':
      return pathCandidates(typed, context, 'folders')
    case 'plugin':
      return plain(installedPlugins(context.env).map(({name}) => name))
    case 'prompt':
      return (await listed('prompts', completion)).map((prompt) => offer(prompt, prompt.name))
    case 'resource':
      return resourceCandidates(typed, completion)
    case 'server':
      return /^[.~]|[/\\]/.test(typed) ? pathCandidates(typed, context) : serverCandidates(completion)
    case 'task':
      return taskCandidates(completion)
    case 'tool':
      return (await listed('tools', completion)).map((tool) => offer(tool, tool.name))
    case 'transport':
      return plain(allTransports(readPlugins(context.env)).map(({declaration}) => declaration.name))
    default:
      return fileOfPair(typed, context) ?? []
  }
}

/** A word that is no flag: one of the command's arguments, or a pair for the tool, prompt or template that they name. */
export async function positionalCandidates(typed: string, completion: CompletionContext): Promise<Candidate[]> {
  const {command, context, line} = completion
  const args = Object.entries(command.args ?? {}).map(([name, arg]) => ({...arg, name}))
  const last = args.at(-1)
  if (line.position < args.length) return valueCandidates(args[line.position]!, typed, completion)
  if (!last || command.strict !== false) return []

  const kind = kindOf(command, last)
  const [name = '', ...others] = line.positionals.slice(args.length - 1)
  const takesPairs = kind === 'tool' || kind === 'prompt' || (kind === 'resource' && name.includes('{'))
  if (!takesPairs) return kind === 'resource' ? [] : valueCandidates(last, typed, completion)
  const files = fileOfPair(typed, context)
  if (files) return files

  const {askServer} = completion
  if (kind !== 'tool' && askServer) {
    const ref = kind === 'prompt' ? {name, type: 'ref/prompt'} : {type: 'ref/resource', uri: name}
    const values = await suggestedValues(ref, typed, others, (params) => askServer(params, choiceOf(completion)))
    if (values) return values
  }
  if (kind === 'resource') return pairCandidates(schemaOfTemplate(name), typed, others)
  const item = (await listed(`${kind}s`, completion)).find((known) => known.name === name)
  return item ? pairCandidates((kind === 'tool' ? item : readPrompt(item)).inputSchema, typed, others) : []
}

function fileOfPair(typed: string, context: Context): Candidate[] | undefined {
  const [, head, path = ''] = /^([^=]+@=)(.*)$/s.exec(typed) ?? []
  return head === undefined ? undefined : prefixed(head, pathCandidates(path, context))
}

function flagValue(name: string, {context, line}: CompletionContext): string | undefined {
  const value = line.flags.get(name)?.at(-1)
  return value === undefined ? undefined : expandWord(value, context)
}

/** Throws for what is no plain file: Tab must not drain a pipe, or wait for one. */
function configOf(completion: CompletionContext): string | undefined {
  const {cwd, env} = completion.context
  const config = flagValue('config', completion)
  const path = config ?? env.MCPCLI_CONFIG
  if (path && !isFile(resolve(cwd, path))) throw new Error(`${path} is not a file`)
  return config
}

function choiceOf(completion: CompletionContext): ServerChoice {
  const hasOverrides = ['env', 'header', 'transport'].some((name) => completion.line.flags.has(name))
  const isReadOnly = completion.line.flags.has('read-only')
  return {config: configOf(completion), hasOverrides, isReadOnly, server: flagValue('server', completion)}
}

async function listed(list: ListName, completion: CompletionContext): Promise<JsonObject[]> {
  if (!completion.command.flags?.server) return []
  return completion.source(list, choiceOf(completion))
}

function offer({description, title}: JsonObject, word: unknown): Candidate {
  return {description: summaryOf(description ?? title), word: String(word)}
}

/** A template is offered as far as its first variable, and whole once that much is typed. */
async function resourceCandidates(typed: string, completion: CompletionContext): Promise<Candidate[]> {
  const resources = await listed('resources', completion)
  const templates = await listed('resourceTemplates', completion)
  return [
    ...resources.map((resource) => offer(resource, resource.uri)),
    ...templates.map((template) => {
      const [start = ''] = String(template.uriTemplate).split('{')
      return typed.startsWith(start)
        ? offer(template, template.uriTemplate)
        : {...offer(template, start), isPartial: true}
    }),
  ]
}

async function serverCandidates(completion: CompletionContext): Promise<Candidate[]> {
  const {readCatalogue} = await import('../servers/catalogue.js')
  const {isLocked, servers} = await readCatalogue(completion.context, {config: configOf(completion)})
  const usable = servers.filter(({state}) => state !== 'disabled')
  return [
    ...usable.map(({id = '', source, state}) => ({
      description: state === 'ready' ? source : `${source}, ${state}`,
      word: id,
    })),
    ...(isLocked ? [] : [{description: 'built in', word: 'demo'}]),
  ]
}

async function taskCandidates(completion: CompletionContext): Promise<Candidate[]> {
  const tasks = await (
    await import('../detached/list.js')
  ).listTasks(completion.context, {config: configOf(completion)})
  return tasks.map(({handle, status, tool}) => offer({description: `${tool}, ${status}`}, handle))
}
