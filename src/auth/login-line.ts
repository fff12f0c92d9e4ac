// The `auth login` command that an error tells the user to run.
import {CliError} from '../errors.js'
import {commandLine} from '../text/command-line.js'
import {flagsOf, type Settings, withoutFlag} from './settings.js'

/** The flags that a login was started with. */
export interface LoginWords extends Settings {
  /** The flags that choose the server. */
  serverWords?: string[]
}

export function loginLine(serverWords: string[], scope?: string): string {
  return loginAgainWith({serverWords}, {scope: scope || undefined})
}

/** A login that failed remembers nothing, so the line repeats its flags. */
export function loginAgainWith(words: LoginWords, changed: Settings): string {
  return commandLine(['auth', 'login', ...(words.serverWords ?? []), ...flagsOf({...words, ...changed})])
}

/** Code that knows no server words writes `mcpcli auth login --FLAG` in its hint, and this makes that a whole line. */
export function withLoginLine(error: CliError, words: LoginWords): CliError {
  const {code, facts, hint, message} = error
  const whole = hint.replace(
    /mcpcli auth login(?! -s )( --[\w-]+)?/,
    (_, flag: string = '') => loginAgainWith(withoutFlag(words, flag.trim()), {}) + flag,
  )
  return whole === hint ? error : new CliError(code, message, whole, facts)
}
