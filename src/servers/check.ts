// Reads an entry together with the files that it brings in. Nothing is asked, expanded or run.
import type {Entry} from './config-file.js'
import type {Inheritance} from './dialect.js'
import {entryError, isDisabled, readSettings, type Settings} from './entry.js'
import type {EnvFile} from './env-file.js'
import {runsLocally} from './server.js'
import type {User} from './user.js'

/** Trust is given to this, and this is what runs. */
export interface CheckedEntry {
  /** The `.env` file that its editor loads. The caller's variables win over it. */
  editorEnvFile?: EnvFile
  entry: Entry
  envFile?: EnvFile
  inheritance: Inheritance
  settings: Settings
}

/** Throws for an entry that is disabled or broken. */
export async function checkEntry(user: User, entry: Entry): Promise<CheckedEntry> {
  if (isDisabled(entry)) throw entryError(entry, 'is disabled', `Enable it in ${entry.turnedOffIn ?? entry.file.path}.`)
  const settings = readSettings(entry)
  const inheritance = await inheritanceOf(entry, settings)
  const checked: CheckedEntry = {entry, inheritance, settings}
  if (settings.envFile !== undefined && runsLocally(settings))
    checked.envFile = await (await import('./env-file.js')).readEnvFile(user, entry, settings.envFile)
  if (inheritance.envFiles)
    checked.editorEnvFile = await (await import('./env-file.js')).findEnvFile(user, entry, inheritance)
  return checked
}

/** The files whose variables a person agrees to along with the entry. */
export function envFilesUnderTrust({editorEnvFile, envFile}: CheckedEntry): EnvFile[] {
  return [editorEnvFile ?? [], envFile ?? []].flat().filter(({isUsers}) => !isUsers)
}

async function inheritanceOf(entry: Entry, {inheritEnv}: Settings): Promise<Inheritance> {
  if (inheritEnv === undefined) return entry.file.dialect.inheritance ?? {}
  const {dialectNamed, EDITORS} = await import('./editors.js')
  const dialect = dialectNamed(inheritEnv)
  if (dialect) return dialect.inheritance ?? {}
  const names = EDITORS.filter(({inheritance}) => inheritance).map(({name}) => name)
  throw entryError(entry, 'needs an editor’s name for "inheritEnv"', `Write one of: ${names.join(', ')}.`)
}
