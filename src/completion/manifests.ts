// The commands that Tab knows, read from oclif's manifests so that none of them is loaded.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {ancestorsOf} from '../files/ancestors.js'
import {asObject, asString, type JsonObject, stringsIn} from '../json/values.js'
import {ROOT} from '../package.js'
import {installedPlugins, readPackage} from '../plugins/installed.js'

export type ValueKind = 'file' | 'folder' | 'plugin' | 'prompt' | 'resource' | 'server' | 'task' | 'tool' | 'transport'

export interface InputSpec {
  allowNo?: boolean
  char?: string
  description?: string
  exclusive?: string[]
  helpValue?: string
  hidden?: boolean
  multiple?: boolean
  name: string
  options?: string[]
  summary?: string
  type?: 'boolean' | 'option'
}

export interface CommandSpec {
  aliases?: string[]
  args?: Record<string, InputSpec>
  description?: string
  flags?: Record<string, InputSpec>
  hidden?: boolean
  /** Its words, joined by colons. */
  id: string
  strict?: boolean
  summary?: string
  /** By the name of a flag or an argument. */
  valueKinds?: Record<string, ValueKind>
}

/** Gets the commands of a plugin that has no manifest, which takes loading them. */
export type CommandLoader = (root: string) => Promise<CommandSpec[]>

export function ownCommands(): CommandSpec[] {
  return readManifest(ROOT) ?? []
}

/** The commands of `help`, `plugins` and the installed plugins, and the descriptions of all topics. */
export async function furtherCommands(
  env: Environment,
  load?: CommandLoader,
): Promise<{commands: CommandSpec[]; topics: Map<string, string | undefined>}> {
  const own = asObject(readPackage(ROOT).oclif)
  const commands = stringsIn(own.plugins).flatMap(commandsOfDependency)
  const topics = topicsOf(own)
  for (const {root} of installedPlugins(env)) {
    try {
      const settings = asObject(readPackage(root).oclif)
      if (settings.commands === undefined) continue
      commands.push(...(readManifest(root) ?? (await load?.(root)) ?? []))
      topics.unshift(...topicsOf(settings))
    } catch {
      // `mcpcli plugins` tells of a broken plugin. Tab goes on without it.
    }
  }
  const aliased = commands.flatMap((command) => stringsIn(command.aliases).map((id) => ({...command, id})))
  return {commands: [...commands, ...aliased], topics: new Map(topics)}
}

/** `require.resolve` would refuse: these packages do not export their manifests. */
function commandsOfDependency(name: string): CommandSpec[] {
  for (const folder of ancestorsOf(ROOT)) {
    const commands = readManifest(join(folder, 'node_modules', name))
    if (commands) return commands
  }
  return []
}

function readManifest(root: string): CommandSpec[] | undefined {
  try {
    const {commands} = JSON.parse(readFileSync(join(root, 'oclif.manifest.json'), 'utf8')) as {commands: object}
    return Object.entries(commands).map(([id, command]) => ({...(command as CommandSpec), id}))
  } catch {
    return undefined
  }
}

function topicsOf(settings: JsonObject): Array<[string, string | undefined]> {
  return Object.entries(asObject(settings.topics)).map(([name, topic]) => [name, asString(asObject(topic).description)])
}
