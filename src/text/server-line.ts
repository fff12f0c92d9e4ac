import {commandLine} from './command-line.js'

/**
 * A command on one server, to be pasted. `serverWords` are the flags that choose the server, and stand between `words`
 * and `after`. A line of the shell has none, and starts with the command.
 */
export function serverLine(words: string[], serverWords: string[] | undefined, after: string[] = []): string {
  const line = commandLine([...words, ...(serverWords ?? []), ...after])
  return serverWords ? line : line.slice(line.indexOf(' ') + 1)
}
