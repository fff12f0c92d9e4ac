import {join} from 'shlex'

import {unicodeEscape} from '../json/narrow.js'

// Control characters, and those that reorder text.
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu

/** An mcpcli command on one line, to be pasted. A word may be a server's text, so each is quoted. */
export function commandLine(words: string[]): string {
  return `mcpcli ${join(words)}`.replace(UNSAFE, unicodeEscape)
}
