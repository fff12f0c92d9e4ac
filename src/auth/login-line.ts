// The commands that an error tells the user to run.
import {join} from 'shlex'

import {oneLine} from '../text/escape.js'
import {flagsOf, type Settings} from './settings.js'

/** The flags that a login was started with. */
export interface LoginWords extends Settings {
  /** Those that choose the server. */
  serverWords?: string[]
}

/** The scope is a server's text, so it is quoted like every other word. */
export function loginLine(serverWords: string[], scope?: string): string {
  return loginAgainWith({serverWords}, {scope: scope || undefined})
}

/** A login that failed remembers nothing, so the line repeats its flags. */
export function loginAgainWith(words: LoginWords, changed: Settings): string {
  return oneLine(`mcpcli auth login ${join([...(words.serverWords ?? []), ...flagsOf({...words, ...changed})])}`)
}

export function logoutLine(serverWords: string[]): string {
  return oneLine(`mcpcli auth logout ${join(serverWords)}`)
}
