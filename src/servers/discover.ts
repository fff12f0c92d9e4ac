// Finds and reads the editors' files: the project's, from the working folder up to the git root, then the user's.
import {existsSync, realpathSync} from 'node:fs'
import {join, resolve, sep} from 'node:path'

import {ancestorsOf} from '../files/ancestors.js'
import {openFile} from '../files/open.js'
import {inputName, type Reader, readText} from '../files/read.js'
import {isFile} from '../files/stats.js'
import {parseDocument} from '../json/document.js'
import {asObject, getOwn, type JsonObject} from '../json/values.js'
import type {User} from './user.js'
import {OWN} from './dialect.js'
import {type Editor, EDITORS} from './editors.js'
import {type ConfigLocation, readConfigFile, type ReadOptions, type ConfigFile, configFileOf} from './config-file.js'

export interface EditorLocation extends ConfigLocation {
  dialect: Editor
}

type Caller = Pick<User, 'cwd' | 'env'>

/** The nearest first. Outside a repository, only the working folder. */
export function projectFolders(cwd: string): string[] {
  const folders = ancestorsOf(cwd)
  const top = folders.findIndex((folder) => existsSync(join(folder, '.git')))
  return folders.slice(0, Math.max(top, 0) + 1)
}

/** Whether or not a file is there. */
export function projectLocations(cwd: string): EditorLocation[] {
  return projectFolders(cwd).flatMap((root) =>
    EDITORS.filter(({projectFile}) => projectFile).map((dialect) => ({
      dialect,
      needsTrust: true,
      path: join(root, dialect.projectFile!),
      prefixes: [dialect.name, `${dialect.name}-project`, ...(dialect.alsoReadBy ?? [])],
      root,
    })),
  )
}

/** `wanted` is the one name that the caller looks for, which may spare the parsing of a large file. */
export async function searchEditors(caller: Caller, wanted?: string): Promise<ConfigFile[]> {
  const locations = existingOnce([...userLocations(caller), ...projectLocations(caller.cwd)])
  const files = await Promise.all(locations.map((location) => readConfigFile(location, readOptions(location, wanted))))
  const users = files.filter(({root}) => root === undefined)
  return [
    ...users.flatMap((file) => projectSections(file, caller.cwd)),
    ...files.filter(({root}) => root !== undefined),
    ...users,
  ]
}

/** The file of --config. It is trusted, and a fault in it is an error. */
export async function readNamed(user: User & Partial<Reader>, given: string): Promise<ConfigFile[]> {
  // A command's /dev/stdin is its caller's, which may be another process.
  const {cwd, env, signal, caller = {open: (path) => openFile(resolve(cwd, path))}} = user
  const editorLocation = recognise(user, given)
  const location = editorLocation ?? {dialect: OWN, path: inputName(given), prefixes: [OWN.name]}
  const file = await readConfigFile(location, {
    ...(editorLocation && readOptions(editorLocation)),
    read: () => readText({caller, cwd, env, signal}, given),
  })
  signal.throwIfAborted()
  if (file.fault) throw file.fault
  return [...projectSections(file, user.cwd), file]
}

/** The location that a path stands for, if it is an editor's file. */
export function recognise(caller: Caller, given: string): EditorLocation | undefined {
  const path = resolve(caller.cwd, given)
  const user = userLocations(caller).find((location) => location.path === path)
  const slashed = path.replaceAll(sep, '/')
  const dialect = EDITORS.find(({pattern}) => pattern.test(slashed))
  if (user || !dialect) return user
  const {projectFile} = dialect
  const isProjects = projectFile !== undefined && slashed.endsWith(`/${projectFile}`)
  return {
    dialect,
    path,
    prefixes: [dialect.name],
    root: isProjects ? resolve(path.slice(0, -projectFile.length)) : undefined,
  }
}

/** `cursor:github` has a prefix. A name whose colon follows any other word has none. */
export function splitPrefix(target: string): {name: string; prefix?: string} {
  const [, prefix, file, name] = /^(([a-z-]+?)(?:-local|-project|-user)?):(.+)$/s.exec(target) ?? []
  return name && [OWN, ...EDITORS].some((dialect) => dialect.name === file) ? {name, prefix} : {name: target}
}

function userLocations({cwd, env}: Caller): EditorLocation[] {
  return EDITORS.flatMap((dialect) =>
    dialect
      .userFiles(env)
      .map((path) => ({dialect, path: resolve(cwd, path), prefixes: [dialect.name, `${dialect.name}-user`]})),
  )
}

/** A file that several locations lead to is read as the first of them, and answers to the prefixes of all. */
function existingOnce(locations: EditorLocation[]): EditorLocation[] {
  const kept = new Map<string, EditorLocation>()
  for (const location of locations.filter(({path}) => isFile(path))) {
    const key = `${realpathSync.native(location.path)}\0${location.dialect.sections.join()}`
    const first = kept.get(key)
    if (first) first.prefixes.push(location.dialect.name)
    else kept.set(key, location)
  }
  return [...kept.values()]
}

/** A file that a program writes has no comments, no odd escapes and no number that JSON.parse would round. */
function readOptions({dialect, root}: EditorLocation, wanted?: string): ReadOptions {
  if (!dialect.projectsKey || root !== undefined) return {}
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

/** What the user's own file says of this project. It needs no trust, and outranks the project's files. */
function projectSections(file: ConfigFile, cwd: string): ConfigFile[] {
  const {name, projectsKey} = file.dialect as Editor
  if (!projectsKey || file.root !== undefined) return []
  const projects = asObject(file.document[projectsKey])
  return projectFolders(cwd).flatMap((root) => {
    const section = asObject(getOwn(projects, root) ?? getOwn(projects, root.replaceAll(sep, '/')))
    const document: JsonObject = {...section, mcpServers: asObject(section.mcpServers)}
    const location = {dialect: file.dialect, path: file.path, prefixes: [name, `${name}-local`], root}
    return Object.keys(section).length > 0 ? configFileOf(location, document, '') : []
  })
}
