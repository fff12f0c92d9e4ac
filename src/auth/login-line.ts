// The `auth login` command that an error tells the user to run.
import {commandLine} from '../text/command-line.js'
import {flagsOf, type Settings} from './settings.js'

/** The flags that a login was started with. */
export interface LoginWords extends Settings {
  /** Those that choose the server. */
  serverWords?: string[]
}

export function loginLine(serverWords: string[], scope?: string): string {
  return loginAgainWith({serverWords}, {scope: scope || undefined})
}

/** A login that failed remembers nothing, so the line repeats its flags. */
export function loginAgainWith(words: LoginWords, changed: Settings): string {
  return commandLine(['auth', 'login', ...(words.serverWords ?? []), ...flagsOf({...words, ...changed})])
}
