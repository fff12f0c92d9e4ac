// The variables in an entry's `envFile`.
import {parse} from 'dotenv'

import {type CliError, findCliError, messageOf} from '../errors.js'
import {readTextSync} from '../files/read.js'
import type {User} from './user.js'
import {entryError} from './entry.js'
import type {Entry} from './config-file.js'
import {Variables} from './variables.js'

export interface EnvFile {
  /** Why it could not be read. That matters only once the server is to start. */
  fault?: CliError
  variables: Record<string, string>
}

/** Asks nothing, because it is read before its entry is trusted. */
export async function readEnvFile(user: User, entry: Entry, written: string): Promise<EnvFile> {
  const variables = new Variables(user, entry, false)
  try {
    return {variables: parse(readTextSync(variables.path(await variables.expand(written))))}
  } catch (error) {
    const fault = findCliError(error)
    const unread = entryError(entry, `needs its envFile ${written}`, messageOf(error))
    return {fault: fault?.code === 'CONFIG' ? fault : unread, variables: {}}
  }
}
