// Where a script's project keeps its tools. Not in any folder above it: a stranger may have put some in /tmp.
import {existsSync, readFileSync} from 'node:fs'
import {dirname, extname, join} from 'node:path'

import {IS_WINDOWS} from '../environment.js'
import {attempt} from '../errors.js'
import {asObject, type JsonObject} from '../json/values.js'
import {ancestorsOf, indexOfRepository} from './ancestors.js'
import {statsOf} from './stats.js'

interface ProjectKind {
  /** Whether the folder is the root of several projects that share their tools. */
  isWorkspace(folder: string): boolean
  manifests: string[]
}

// The mode of /tmp. A mounted folder may be open to all too, but is not sticky.
const STICKY_AND_OPEN = 0o1002

export const NODE_PROJECT: ProjectKind = {
  isWorkspace: (folder) => 'workspaces' in packageIn(folder) || existsSync(join(folder, 'pnpm-workspace.yaml')),
  manifests: ['package.json'],
}

export const PYTHON_PROJECT: ProjectKind = {
  isWorkspace: (folder) => textOf(join(folder, 'pyproject.toml')).includes('[tool.uv.workspace]'),
  manifests: ['pyproject.toml', 'setup.py', 'requirements.txt'],
}

/** Nearest first: the script's own folder, then the roots of its project, its workspace and its repository. */
export function toolFolders(script: string, kind: ProjectKind): string[] {
  const ancestors = ancestorsOf(dirname(script))
  const shared = ancestors.findIndex((folder, index) => index > 0 && isShared(folder))
  const folders = shared === -1 ? ancestors : ancestors.slice(0, shared)
  const isProject = (folder: string): boolean => kind.manifests.some((name) => existsSync(join(folder, name)))
  const top = indexOfRepository(folders)
  const roots =
    top === -1
      ? [folders.find(isProject), folders.find((folder) => kind.isWorkspace(folder))]
      : [...folders.slice(0, top).filter(isProject), folders[top]]
  return folders.filter((folder, index) => index === 0 || roots.includes(folder))
}

/** Whether Node takes a TypeScript file for an ES module. */
export function isModule(script: string): boolean {
  const extension = extname(script).toLowerCase()
  if (extension !== '.ts') return extension === '.mts'
  const root = ancestorsOf(dirname(script)).find((folder) => existsSync(join(folder, 'package.json')))
  return root !== undefined && packageIn(root).type === 'module'
}

/** Windows has no mode to tell by, and lets any user make folders at the root of a drive. */
function isShared(folder: string): boolean {
  if (IS_WINDOWS) return dirname(folder) === folder
  return ((statsOf(folder)?.mode ?? 0) & STICKY_AND_OPEN) === STICKY_AND_OPEN
}

function packageIn(folder: string): JsonObject {
  return asObject(attempt((): unknown => JSON.parse(textOf(join(folder, 'package.json')).trim())))
}

function textOf(path: string): string {
  return attempt(() => readFileSync(path, 'utf8')) ?? ''
}
