import {join} from 'shlex'

import {oneLine} from '../text/escape.js'

/** The command to paste. The scope is a server's text, so it is quoted like every other word. */
export function loginLine(serverWords: string[], scope?: string): string {
  return oneLine(`mcpcli auth login ${join([...serverWords, ...(scope ? ['--scope', scope] : [])])}`)
}
