// Where tokens are kept. Each host has a file, so that a call to any other host neither reads nor locks it.
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {stateFolder} from '../files/folders.js'

export function tokenFolder(env: Environment): string {
  return join(stateFolder(env), 'tokens')
}

/** Two hosts may come to share a file, which is harmless: a login names its server in full. */
export function tokenFile(env: Environment, {host}: URL): string {
  return join(tokenFolder(env), `${host.replace(/[^\w.-]/g, '_').slice(0, 200)}.json`)
}
