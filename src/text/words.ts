// Command lines as words.
import {quote, split} from 'shlex'

// A backslash, or an apostrophe between two letters, as in C:\Users\O'Neil.
const PART_OF_PATH = /\\|(?<=\p{L})'(?=\p{L})|\0/gu

/**
 * Splits as a POSIX shell would, and expands nothing. On Windows a backslash is part of a path, and escapes nothing.
 * Throws for a quote that is not closed.
 */
export function splitWords(line: string, platform = process.platform): string[] {
  if (platform !== 'win32') return split(line)
  // A NUL stands in for each of them meanwhile.
  const hidden = line.match(PART_OF_PATH) ?? []
  let next = 0
  return split(line.replace(PART_OF_PATH, '\0')).map((word) => word.replaceAll('\0', () => hidden[next++]!))
}

/** For reading, as in a list of servers: only a word that would not stand as one is quoted. */
export function joinWords(words: string[]): string {
  return words.map((word) => (/^$|[\s'"]/.test(word) ? quote(word) : word)).join(' ')
}
