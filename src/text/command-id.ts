// Finds which command a line's words name. Running a command, help and Tab all go by this.

export interface Match {
  /** The command's words, joined by colons as oclif writes them: `servers:add`. */
  id: string
  /** The words that follow. */
  rest: string[]
}

/** The longest of `ids` that the words start with. One word may hold several parts, as in `servers:add`. */
export function matchCommand(words: string[], ids: string[]): Match | undefined {
  let match: Match | undefined
  for (let count = 1; count <= words.length; count++) {
    const id = words.slice(0, count).join(':')
    if (ids.includes(id)) match = {id, rest: words.slice(count)}
    if (!hasSubcommands(id, ids)) break
  }
  return match
}

export function hasSubcommands(id: string, ids: string[]): boolean {
  return ids.some((other) => other.startsWith(`${id}:`))
}
