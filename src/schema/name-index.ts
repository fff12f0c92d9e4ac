/** Finds the members that may say something of a name, without asking each of thousands. */
export class NameIndex<T> {
  readonly #naming = new Map<string, number[]>()
  readonly #open: number[] = []

  /** `namesOf` is undefined for a member that may say something of any name. */
  constructor(
    private readonly members: T[],
    namesOf: (member: T) => string[] | undefined,
  ) {
    for (const [at, member] of members.entries()) {
      const names = namesOf(member)
      if (!names) this.#open.push(at)
      for (const name of names ?? []) {
        if (!this.#naming.has(name)) this.#naming.set(name, [])
        this.#naming.get(name)!.push(at)
      }
    }
  }

  /** In their own order. Pass undefined for a name that none has. */
  about(name: string | undefined): T[] {
    const naming = name === undefined ? [] : (this.#naming.get(name) ?? [])
    return [...naming, ...this.#open].sort((a, b) => a - b).map((at) => this.members[at]!)
  }
}
