// The folders in which editors keep their files.
import {readdirSync} from 'node:fs'
import {join} from 'node:path'

import {type Environment, IS_WINDOWS} from '../environment.js'
import {applicationsHome, configHome, homeFolder} from '../files/folders.js'
import {isFolder} from '../files/stats.js'
import type {Surroundings} from './dialect.js'

export const inHome = (env: Environment, path: string): string => join(homeFolder(env), path)
export const inExtension = (env: Environment, path: string): string =>
  join(applicationsHome(env), 'Code/User/globalStorage', path)
export const inSettings = (env: Environment, path: string): string =>
  join(IS_WINDOWS ? applicationsHome(env) : configHome(env), path)
export const copilotHome = (env: Environment): string => env.COPILOT_HOME || inHome(env, '.copilot')
export const geminiHome = (env: Environment): string => join(env.GEMINI_CLI_HOME || homeFolder(env), '.gemini')

export const claudeHome = (env: Environment): string => env.CLAUDE_CONFIG_DIR || inHome(env, '.claude')

/** The user's file comes first. */
export const claudeSettings = ({env, folders}: Surroundings): string[] => [
  join(claudeHome(env), 'settings.json'),
  ...folders.flatMap((folder) => ['settings.json', 'settings.local.json'].map((name) => join(folder, '.claude', name))),
]

/** An app from the Microsoft Store has an APPDATA of its own. */
export function storeAppHomes({LOCALAPPDATA}: Environment, prefix: string): string[] {
  const packages = LOCALAPPDATA && join(LOCALAPPDATA, 'Packages')
  if (!packages || !isFolder(packages)) return []
  return readdirSync(packages).flatMap((name) =>
    name.startsWith(prefix) ? join(packages, name, 'LocalCache/Roaming') : [],
  )
}
