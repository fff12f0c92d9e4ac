// Finds and reads the editors' files: the project's, from the working folder up to the git root, then the user's.
import {realpathSync} from 'node:fs'
import {join, resolve, sep} from 'node:path'

import type {Invocation} from '../environment.js'
import {isRereadable} from '../files/devices.js'
import {absolutePath} from '../files/folders.js'
import {inputName, type Reader, readerOf, readText} from '../files/read.js'
import {isFile} from '../files/stats.js'
import {parseDocument} from '../json/document.js'
import {asObject, getOwn} from '../json/values.js'
import {readClaudePlugins} from './claude-plugins.js'
import {type ConfigFile, configFileOf, type ConfigLocation, readConfigFile, type ReadOptions} from './config-file.js'
import {OWN} from './dialect.js'
import {dialectNamed, type Editor, EDITORS} from './editors.js'
import {projectFolders} from './project.js'
import type {User} from './user.js'

/** The text of each pipe that was named as a config, since it can be read only once. */
const pipeTexts = new WeakMap<User, Map<string, Promise<string>>>()

/** Every place where a project may have a file of servers, whether or not one is there. */
export function projectLocations(cwd: string): ConfigLocation[] {
  return projectFolders(cwd).flatMap((root) =>
    EDITORS.flatMap((editor) =>
      (editor.projectFiles ?? []).map((name) => ({...projectLocation(editor, root, name), needsTrust: true})),
    ),
  )
}

/** `wanted` is the one name that the caller looks for, which may spare the parsing of a large file. */
export async function searchEditors(caller: Invocation, wanted?: string): Promise<ConfigFile[]> {
  const locations = existingOnce([...userLocations(caller), ...projectLocations(caller.cwd)])
  const files = await Promise.all(locations.map((location) => readConfigFile(location, readOptions(location, wanted))))
  const users = files.filter(({scope}) => scope === 'user')
  return [
    ...users.flatMap((file) => projectSections(file, caller.cwd)),
    ...files.filter(({scope}) => scope === 'project'),
    ...users,
    ...((wanted?.startsWith('plugin:') ?? true) ? await readClaudePlugins(caller) : []),
  ]
}

/** The file of --config. A command reads it through its `caller`, whose /dev/stdin may be another process's. */
export async function readNamed(user: Partial<Reader> & User, given: string): Promise<ConfigFile> {
  const path = given === '-' ? inputName(given) : absolutePath(given, user)
  const location = recognise(user, given) ?? {dialect: OWN, path, prefixes: [OWN.name]}

  const texts = pipeTexts.get(user) ?? new Map<string, Promise<string>>()
  const text = texts.get(given) ?? readText(readerOf(user), given)
  if (given === '-' || !isRereadable(path)) pipeTexts.set(user, texts.set(given, text))
  const file = await readConfigFile(location, {...readOptions(location), read: () => text})
  user.signal.throwIfAborted()
  return file
}

/** The location that a path stands for, if it is an editor's file. */
export function recognise(caller: Invocation, given: string): ConfigLocation | undefined {
  const path = absolutePath(given, caller)
  const user = userLocations(caller).find((location) => location.path === path)
  if (user) return user
  const slashed = path.replaceAll(sep, '/')
  for (const editor of EDITORS) {
    const name = editor.projectFiles?.find((candidate) => slashed.endsWith(`/${candidate}`))
    if (name) return projectLocation(editor, resolve(path.slice(0, -name.length)), name)
    if (editor.pattern?.test(slashed)) return {dialect: editor, path, prefixes: [editor.name]}
  }
  return undefined
}

/** `cursor:github` has a prefix. A name whose colon follows any other word has none. */
export function splitPrefix(target: string): {name: string; prefix?: string} {
  const [, prefix, source, name] = /^(([a-z-]+?)(?:-local|-project|-user)?):(.+)$/s.exec(target) ?? []
  return name && dialectNamed(source) ? {name, prefix} : {name: target}
}

/** What the user's own file says of this project. It needs no trust, and outranks the project's files. */
export function projectSections(file: ConfigFile, cwd: string): ConfigFile[] {
  const {dialect, path} = file
  const {name, projectsKey} = dialect as Editor
  if (!projectsKey || file.root !== undefined) return []
  const projects = asObject(file.document[projectsKey])
  return projectFolders(cwd).flatMap((root) => {
    const section = asObject(getOwn(projects, root) ?? getOwn(projects, root.replaceAll(sep, '/')))
    const location = {dialect, path, prefixes: [name, `${name}-local`], root, scope: 'local' as const}
    if (Object.keys(section).length === 0) return []
    return configFileOf(location, {...section, mcpServers: asObject(section.mcpServers)})
  })
}

function projectLocation(editor: Editor, root: string, name: string): ConfigLocation {
  const prefixes = [editor.name, `${editor.name}-project`, ...(editor.alsoReadBy ?? [])]
  return {dialect: editor, forms: editor.projectForms, path: join(root, name), prefixes, root, scope: 'project'}
}

function userLocations({cwd, env}: Invocation): ConfigLocation[] {
  return EDITORS.flatMap((dialect) =>
    dialect.userFiles(env).map((path) => {
      return {dialect, path: resolve(cwd, path), prefixes: [dialect.name, `${dialect.name}-user`], scope: 'user'}
    }),
  )
}

/** A file that several locations lead to is read as the first of them, and answers to the prefixes of all. */
function existingOnce(locations: ConfigLocation[]): ConfigLocation[] {
  const kept = new Map<string, ConfigLocation>()
  for (const location of locations.filter(({path}) => isFile(path))) {
    const key = `${realpathSync.native(location.path)}\0${location.dialect.sections.join()}`
    const first = kept.get(key)
    if (first) first.prefixes.push(location.dialect.name)
    else kept.set(key, location)
  }
  return [...kept.values()]
}

/** A file that a program writes has no comments, no odd escapes and no number that JSON.parse would round. */
function readOptions({dialect, root}: ConfigLocation, wanted?: string): ReadOptions {
  if (!(dialect as Editor).projectsKey || root !== undefined) return {}
  const isPlain = wanted !== undefined && /^[ -~]+$/.test(wanted)
  return {
    parse(text): unknown {
      if (isPlain && !text.includes(JSON.stringify(wanted))) return {}
      try {
        return JSON.parse(text)
      } catch {
        return parseDocument(text)
      }
    },
  }
}
