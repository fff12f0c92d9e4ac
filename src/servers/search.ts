// Finds and reads the editors' files: the project's, from the working folder up to the git root, then the user's.
import {existsSync, realpathSync} from 'node:fs'
import {join, resolve, sep} from 'node:path'

import {ancestorsOf} from '../files/ancestors.js'
import {inputName, readText} from '../files/read.js'
import {isFile} from '../files/stats.js'
import {parseDocument} from '../json/document.js'
import {asObject, getOwn, type JsonObject} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {OWN} from './dialect.js'
import {type Editor, EDITORS} from './editors.js'
import {type Place, readSource, type ReadOptions, type Source, sourceOf} from './source.js'

export interface EditorPlace extends Place {
  dialect: Editor
}

type Caller = Pick<Context, 'cwd' | 'env'>

/** The nearest first. Outside a repository, only the working folder. */
export function projectFolders(cwd: string): string[] {
  const folders = ancestorsOf(cwd)
  const top = folders.findIndex((folder) => existsSync(join(folder, '.git')))
  return folders.slice(0, Math.max(top, 0) + 1)
}

/** Whether or not a file is there. */
export function projectPlaces(cwd: string): EditorPlace[] {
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
export async function searchEditors(caller: Caller, wanted?: string): Promise<Source[]> {
  const places = existingOnce([...userPlaces(caller), ...projectPlaces(caller.cwd)])
  const sources = await Promise.all(places.map((place) => readSource(place, readOptions(place, wanted))))
  const users = sources.filter(({root}) => root === undefined)
  return [
    ...users.flatMap((source) => projectSections(source, caller.cwd)),
    ...sources.filter(({root}) => root !== undefined),
    ...users,
  ]
}

/** The file of --config. It is trusted, and a fault in it is an error. */
export async function readNamed(context: Context, given: string): Promise<Source[]> {
  const editorPlace = recognise(context, given)
  const place = editorPlace ?? {dialect: OWN, path: inputName(given), prefixes: [OWN.name]}
  const source = await readSource(place, {
    ...(editorPlace && readOptions(editorPlace)),
    read: () => readText(context, given),
  })
  if (source.fault) throw source.fault
  return [...projectSections(source, context.cwd), source]
}

/** The place that a path stands for, if it is an editor's file. */
export function recognise(caller: Caller, given: string): EditorPlace | undefined {
  const path = resolve(caller.cwd, given)
  const user = userPlaces(caller).find((place) => place.path === path)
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
  const [, prefix, source, name] = /^(([a-z-]+?)(?:-local|-project|-user)?):(.+)$/s.exec(target) ?? []
  return name && [OWN, ...EDITORS].some((dialect) => dialect.name === source) ? {name, prefix} : {name: target}
}

function userPlaces({cwd, env}: Caller): EditorPlace[] {
  return EDITORS.flatMap((dialect) =>
    dialect
      .userFiles(env)
      .map((path) => ({dialect, path: resolve(cwd, path), prefixes: [dialect.name, `${dialect.name}-user`]})),
  )
}

/** A file that several places lead to is read as the first of them, and answers to the prefixes of all. */
function existingOnce(places: EditorPlace[]): EditorPlace[] {
  const kept = new Map<string, EditorPlace>()
  for (const place of places.filter(({path}) => isFile(path))) {
    const key = `${realpathSync.native(place.path)}\0${place.dialect.sections.join()}`
    const first = kept.get(key)
    if (first) first.prefixes.push(place.dialect.name)
    else kept.set(key, place)
  }
  return [...kept.values()]
}

/** A file that a program writes has no comments, no odd escapes and no number that JSON.parse would round. */
function readOptions({dialect, root}: EditorPlace, wanted?: string): ReadOptions {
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
function projectSections(source: Source, cwd: string): Source[] {
  const {name, projectsKey} = source.dialect as Editor
  if (!projectsKey || source.root !== undefined) return []
  const projects = asObject(source.document[projectsKey])
  return projectFolders(cwd).flatMap((root) => {
    const section = asObject(getOwn(projects, root) ?? getOwn(projects, root.replaceAll(sep, '/')))
    const document: JsonObject = {...section, mcpServers: asObject(section.mcpServers)}
    const place = {dialect: source.dialect, path: source.path, prefixes: [name, `${name}-local`], root}
    return Object.keys(section).length > 0 ? sourceOf(place, document, '') : []
  })
}
