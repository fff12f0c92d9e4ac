// What `--watch` looks at.
import {basename, dirname, isAbsolute, relative, sep} from 'node:path'

import {usageError} from '../errors.js'
import {isScriptName} from '../files/scripts.js'
import {isFile} from '../files/stats.js'
import {programFiles} from '../keep-alive/fingerprint.js'
import type {Server} from '../servers/server.js'

// Dependencies, caches, and hidden files and folders such as .git, but for a file of variables.
const NOT_THE_SERVERS = /^(?:node_modules|__pycache__|site-packages|target|venv|vendor|\.(?!env(?:\.[a-z]+)*$).*)$/
// What editors write beside a file as they save it (vim probes with 4913), and what programs write as they run.
const TRANSIENT =
  /^(?:#.*#|4913)$|(?:~|___|\.(?:bak|db|lock|log|pid|pyc|sock|sqlite3?|sw[a-p]|te?mp)(?:[.-]\d+)?|-(?:journal|shm|wal))$/i
const SOURCE = /\.(?:c|cc|cpp|cs|exs?|go|h|java|[jt]sx|kt|pm|rs|swift)$/i

export interface WatchedPaths {
  folders: string[]
  /** A compiled server, wherever it is built. */
  program?: string
}

/** A server's folder is that of its script, and the one that it is set to run in. With neither, it is the working folder. */
export function watchedPaths({entry, identity = entry, name}: Server): WatchedPaths {
  if (entry.command === undefined)
    throw usageError(`--watch needs a server that mcpcli starts, and ${name} is not one.`, 'Run the shell without it.')
  const files = programFiles(entry)
  const scripts = files.filter(
    (file) => isScriptName(file) && isFile(file) && !file.includes(`${sep}node_modules${sep}.bin`),
  )
  const all = [...new Set([...scripts.map(dirname), ...(scripts.length === 0 || identity.cwd ? [entry.cwd!] : [])])]
  const folders = all.filter((folder) => !all.some((other) => other !== folder && isWithin(folder, other)))
  return {folders, program: scripts.length === 0 && /[/\\]/.test(entry.command) ? files[0] : undefined}
}

export function isIgnored(path: string, {folders, program}: WatchedPaths): boolean {
  if (path === program || (program && path === dirname(program))) return false
  const folder = folders.find((other) => isWithin(path, other))
  if (folder === undefined) return !folders.some((other) => isWithin(other, path))
  const names = relative(folder, path).split(sep)
  return path !== folder && (names.some((name) => NOT_THE_SERVERS.test(name)) || TRANSIENT.test(basename(path)))
}

export function isCode(path: string, {program}: WatchedPaths): boolean {
  return path === program || isScriptName(path) || SOURCE.test(path)
}

function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}
