// Finds programs. Windows would look in the working folder before the PATH, and that folder may be a stranger's.
import {accessSync, constants, lstatSync} from 'node:fs'
import {delimiter, resolve} from 'node:path'

import {asEnvironment, type Environment, IS_WINDOWS} from '../environment.js'
import {isFile, statsOf} from './stats.js'

const WINDOWS_EXTENSIONS = ['.com', '.exe', '.bat', '.cmd']

/** With this in its environment, cmd.exe and other programs of Windows leave the working folder out too. */
export const PATH_ONLY: Environment = IS_WINDOWS ? {NoDefaultCurrentDirectoryInExePath: '1'} : {}

/** Whether a command gives its own folder, so that the PATH is not searched for it. */
export function isPath(command: string): boolean {
  return (IS_WINDOWS ? /[/\\:]/ : /\//).test(command)
}

/** The absolute path of a program. A relative path, also one in the PATH, starts at `cwd`. */
export function findProgram(command: string, env: Environment, cwd = ''): string | undefined {
  const names = namesOf(command)
  const folders = isPath(command) ? [''] : foldersOf(asEnvironment(env).PATH)
  return folders.flatMap((folder) => names.map((name) => resolve(cwd, folder, name))).find(isProgram)
}

/** A program that comes with Windows, such as cmd.exe. */
export function systemProgram(name: string, env: Environment): string {
  return resolve(asEnvironment(env).SystemRoot ?? 'C:\\Windows', 'System32', name)
}

function foldersOf(path?: string): string[] {
  if (!IS_WINDOWS) return (path ?? '/usr/bin:/bin').split(delimiter)
  return (path ?? '').replaceAll('"', '').split(delimiter).filter(Boolean)
}

/** Not all of PATHEXT, whose `.js` would hand a server to Windows Script Host. */
function namesOf(command: string): string[] {
  if (!IS_WINDOWS || WINDOWS_EXTENSIONS.some((extension) => command.toLowerCase().endsWith(extension))) return [command]
  return WINDOWS_EXTENSIONS.map((extension) => command + extension)
}

function isProgram(path: string): boolean {
  // A program from the Microsoft Store is a kind of link that cannot be followed.
  if (IS_WINDOWS) return statsOf(path, lstatSync)?.isDirectory() === false
  if (!isFile(path)) return false
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}
