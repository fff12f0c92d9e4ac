// Reads what the installed plugins declare, and loads none of their code.
// oclif's own loader is not used here: it imports the commands of a plugin that has no manifest.
import {readFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {pathToFileURL} from 'node:url'

import type {Environment} from '../environment.js'
import {CliError, hasCode, messageOf, systemReason} from '../errors.js'
import {dataFolder} from '../files/folders.js'
import {isFile, statsOf} from '../files/stats.js'
import {asArray, asObject, asString, type JsonObject} from '../json/values.js'
import type {RendererDeclaration, TransportDeclaration} from '../plugin-api.js'
import {commandLine} from '../text/command-line.js'
import {readDeclaration} from './declarations.js'
import type {Extension} from './extension.js'

export interface Plugins {
  /** What was skipped and why, a sentence each. */
  faults: string[]
  renderers: Array<Extension<RendererDeclaration>>
  transports: Array<Extension<TransportDeclaration>>
}

export function readPlugins(env: Environment): Plugins {
  const plugins: Plugins = {faults: [], renderers: [], transports: []}
  for (const {name, root} of installedPlugins(env, plugins.faults)) {
    try {
      const {mcpcli: block} = readPackage(root)
      if (block === undefined) continue
      const {declaration, faults} = readDeclaration(block)
      const extend = <D extends {module: string}>(declared: D): Extension<D> => extensionOf(name, root, declared)
      plugins.faults.push(...faults.map((fault) => `The plugin ${name} has a bad declaration: ${fault}.`))
      plugins.renderers.push(...(declaration.renderers ?? []).map(extend))
      plugins.transports.push(...(declaration.transports ?? []).map(extend))
    } catch (error) {
      plugins.faults.push(`The plugin ${name} cannot be read at ${root}: ${systemReason(error)}. ${removal(name)}`)
    }
  }
  return plugins
}

export interface InstalledPlugin {
  name: string
  root: string
  /** What `plugins install` takes to fetch it again: a URL, or its name and tag. Undefined for a linked one. */
  source?: string
}

/** The list that `mcpcli plugins` keeps. */
export function installedPlugins(env: Environment, faults: string[] = []): InstalledPlugin[] {
  const folder = dataFolder(env)
  try {
    return asArray(asObject(readPackage(folder).oclif).plugins).map((entry) => {
      const name = asString(entry) ?? String(asObject(entry).name)
      const {root, tag, url} = asObject(entry)
      if (typeof root === 'string') return {name, root}
      const source = asString(url) ?? `${name}@${asString(tag) ?? 'latest'}`
      return {name, root: join(folder, 'node_modules', name), source}
    })
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR'))
      faults.push(`The list of plugins in ${folder} cannot be read: ${systemReason(error)}.`)
    return []
  }
}

export function readPackage(folder: string): JsonObject {
  return asObject(JSON.parse(new TextDecoder().decode(readFileSync(join(folder, 'package.json')))))
}

export async function importFile(path: string, query = ''): Promise<{default?: unknown}> {
  const {nativeImport} = await import('./native-import.js')
  return (await nativeImport(pathToFileURL(path).href + query)) as {default?: unknown}
}

function extensionOf<D extends {module: string}>(plugin: string, root: string, declaration: D): Extension<D> {
  const path = resolve(root, declaration.module)
  const stamp = (): number | undefined => (isFile(path) ? statsOf(path)?.mtimeMs : undefined)
  const load = async (): Promise<{default: unknown}> => {
    try {
      if (!isFile(path)) throw new Error('there is no such file')
      // The stamp lets a process that stays up see an edited module.
      const module = await importFile(path, `?${stamp()}`)
      const exported = typeof module.default === 'function' ? module.default : asObject(module.default).default
      if (typeof exported !== 'function') throw new TypeError('its default export is not a function')
      return {default: exported}
    } catch (cause) {
      const message = `The plugin ${plugin} cannot load ${declaration.module}: ${messageOf(cause).split('\n')[0]}.`
      throw new CliError('PLUGIN', message, `Build or update it. ${removal(plugin)}`, {cause})
    }
  }
  return {declaration, load, plugin, stamp}
}

function removal(plugin: string): string {
  return `To remove it: ${commandLine(['plugins', 'uninstall', plugin])}`
}
