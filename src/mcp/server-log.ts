// The last lines that a server wrote beside its messages, to show with a failure.
const KEPT_LINES = 20
const LONGEST_LINE = 2000
// Even a piece of a longer line would hold all of it in memory.
const LONGEST_KEPT_LINE = 1_000_000

export class ServerLog {
  /** How many lines there have been. */
  position = 0
  readonly #lines: string[] = []

  constructor(private readonly heading: string) {}

  add(line: string): void {
    if (line.trim() === '') return
    this.#lines[this.position++ % KEPT_LINES] = line.length > LONGEST_KEPT_LINE ? `[${line.length} characters]` : line
  }

  /** `mask` comes before any cut, which could leave half of a secret. */
  since(position: number, mask: (text: string) => string): string | undefined {
    const lines: string[] = []
    for (let at = Math.max(position, this.position - KEPT_LINES); at < this.position; at++)
      lines.push(`  ${mask(this.#lines[at % KEPT_LINES]!).slice(0, LONGEST_LINE)}`)
    return lines.length > 0 ? [this.heading, ...lines].join('\n') : undefined
  }
}
