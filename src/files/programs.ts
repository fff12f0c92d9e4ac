import {delimiter} from 'node:path'

import which from 'which'

import type {Environment} from '../environment.js'

/** The path of a program in `firstFolders` or on this environment's PATH. */
export function findProgram(name: string, env: Environment, firstFolders: string[] = []): string | undefined {
  const path = [...firstFolders, env.PATH ?? env.Path ?? '/usr/bin:/bin'].join(delimiter)
  return which.sync(name, {nothrow: true, path}) ?? undefined
}
