import {join} from 'shlex'

import {oneLine} from './escape.js'

/** An mcpcli command that can be pasted. A word may be a server's text, so each is quoted. */
export function commandLine(words: string[]): string {
  return oneLine(`mcpcli ${join(words)}`)
}
