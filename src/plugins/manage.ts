// Checks the words of `mcpcli plugins …` before oclif acts on them.
import {existsSync} from 'node:fs'
import {resolve, sep} from 'node:path'
import {fileURLToPath} from 'node:url'

import {CliError, systemReason, usageError} from '../errors.js'
import {isFile} from '../files/stats.js'
import type {JsonObject} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {commandLine} from '../text/command-line.js'
import {didYouMean} from '../text/suggest.js'
import {type InstalledPlugin, installedPlugins, readPackage} from './installed.js'

export type Change = 'install' | 'link' | 'reset' | 'uninstall' | 'update'

const CHANGES = new Map<string, Change>([
  ['add', 'install'],
  ['install', 'install'],
  ['link', 'link'],
  ['remove', 'uninstall'],
  ['reset', 'reset'],
  ['uninstall', 'uninstall'],
  ['unlink', 'uninstall'],
  ['update', 'update'],
])
const LOCAL_PATH = /^(?:\.{1,2}(?:[/\\]|$)|\/|[A-Za-z]:[/\\]|\\)|^[^:]+\.(?:tgz|tar\.gz)$/

export const NEEDS_OCLIF_KEY = 'A plugin’s package.json needs an "oclif" key, which may be {}.'

/** Undefined for a subcommand that changes nothing. */
export function changeOf(subcommand = ''): Change | undefined {
  return CHANGES.get(subcommand)
}

/** The change and its words, as oclif needs them. Undefined when nothing is left to do. */
export function checkChange(context: Context, change: Change, words: string[]): [Change, ...string[]] | undefined {
  const {cwd, env} = context
  const faults: string[] = []
  const plugins = installedPlugins(env, faults)
  const names = plugins.map(({name}) => name)
  // oclif would take the list for empty, and write a new one over it.
  if (faults[0] && !words.includes('--hard'))
    throw new CliError(
      'PLUGIN',
      faults[0],
      'Correct its package.json, or start afresh with mcpcli plugins reset --hard.',
    )

  const targets = words.filter((word) => !word.startsWith('-'))
  if (change === 'link') checkFolder(resolve(cwd, targets[0] ?? '.'))
  if (change === 'uninstall') {
    const unknown = targets.find(
      (word) =>
        !names.includes(word.replace(/(?<=.)@.*/, '')) && !/^[./]/.test(word) && !existsSync(resolve(cwd, word)),
    )
    if (unknown)
      throw new CliError(
        'PLUGIN',
        `No plugin named ${unknown} is installed.`,
        didYouMean(unknown, names, 'See them all with mcpcli plugins.'),
      )
  }
  if (change === 'install')
    return [change, ...words.map((word) => (LOCAL_PATH.test(word) ? asFileUrl(resolve(cwd, word)) : word))]
  if (change === 'reset' && words.includes('--reinstall')) checkTarballs(plugins)
  return change === 'update' && targets.length === 0 ? planUpdate(context, plugins, words) : [change, ...words]
}

/** One tarball that is gone would fail npm's whole update, so the other plugins are then installed again by name. */
function planUpdate(context: Context, plugins: InstalledPlugin[], flags: string[]): [Change, ...string[]] | undefined {
  const stranded = plugins.filter(hasLostTarball)
  if (stranded.length === 0) return ['update', ...flags]
  for (const plugin of stranded)
    context.warn(`${lostTarball(plugin)} It stays as it is. To update it: mcpcli plugins install TARBALL`)
  const sources = plugins.flatMap((plugin) => (stranded.includes(plugin) ? [] : (plugin.source ?? [])))
  return sources.length > 0 ? ['install', ...sources, ...flags] : undefined
}

/** oclif would remove the plugin first, and find only then that it cannot bring it back. */
function checkTarballs(plugins: InstalledPlugin[]): void {
  const stranded = plugins.find(hasLostTarball)
  if (!stranded) return
  const hint = `Put the file back, or remove the plugin: ${commandLine(['plugins', 'uninstall', stranded.name])}`
  throw new CliError('PLUGIN', lostTarball(stranded), hint)
}

function tarballOf({source = ''}: InstalledPlugin): string | undefined {
  if (source.startsWith('file://')) return fileURLToPath(source)
  return source.startsWith('file:') ? source.slice('file:'.length) : undefined
}

function hasLostTarball(plugin: InstalledPlugin): boolean {
  const path = tarballOf(plugin)
  return path !== undefined && !existsSync(path)
}

function lostTarball(plugin: InstalledPlugin): string {
  return `The plugin ${plugin.name} was installed from ${tarballOf(plugin)}, which is gone.`
}

/** oclif would search upwards, and link whichever package it met first. */
function checkFolder(folder: string): void {
  let manifest: JsonObject
  try {
    manifest = readPackage(folder)
  } catch (cause) {
    const message = `Cannot read the package.json in ${folder}: ${systemReason(cause)}.`
    throw new CliError('PLUGIN', message, 'Give the folder that holds the plugin’s package.json.', {cause})
  }
  if (manifest.name === 'mcpcli')
    throw new CliError('PLUGIN', `${folder} is mcpcli itself.`, 'Give the folder of a plugin.')
  if (!manifest.oclif) throw new CliError('PLUGIN', `The package in ${folder} is not a plugin.`, NEEDS_OCLIF_KEY)
}

/** oclif would look for a path on GitHub, and for a tarball's name in the registry. */
function asFileUrl(path: string): string {
  if (isFile(path)) return `file:${path.replaceAll(sep, '/')}`
  if (existsSync(path))
    throw usageError(`${path} is a folder.`, 'Use mcpcli plugins link, or install what npm pack makes of it.')
  throw new CliError('BAD_INPUT', `There is no file ${path}.`, 'Give a package’s name, a git URL or a tarball.')
}
