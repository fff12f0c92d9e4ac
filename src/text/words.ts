// Command lines as words.
import {split} from 'shlex'

/**
 * Splits as a POSIX shell would, and expands nothing. On Windows a backslash is part of a path, and escapes nothing.
 * Throws for a quote that is not closed.
 */
export function splitWords(line: string, platform = process.platform): string[] {
  if (platform !== 'win32') return split(line)
  // No command line can hold a NUL, so it can stand in for the backslash meanwhile.
  return split(line.replaceAll('\\', '\0')).map((word) => word.replaceAll('\0', '\\'))
}
