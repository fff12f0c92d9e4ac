// A place in a schema that is being compared, where differences are noted.
import {changeOf, type Difference, type Kind, type Meaning, type Shift} from './changes.js'

// A chain of references can make a path of any length, and every change along it would repeat it.
const PATH_END_LENGTH = 150

export class Place {
  constructor(
    readonly path: string,
    readonly meaning: Meaning,
    /** By their text, so that a change that several branches share is said once. */
    private readonly differences: Map<string, Difference>,
    /** The branch or keyword that it lies under, such as `when kind=card`. */
    private readonly condition?: string,
    private readonly depth = 0,
  ) {}

  at(step: string): Place {
    const [path, depth] = [this.path + step, this.depth + 1]
    const shorten = (): string =>
      `${path.slice(0, PATH_END_LENGTH)}…(${depth} levels in all)…${path.slice(-PATH_END_LENGTH)}`.toWellFormed()
    return new Place(
      path.length > 2 * PATH_END_LENGTH ? shorten() : path,
      this.meaning,
      this.differences,
      this.condition,
      depth,
    )
  }

  note(kind: Kind, text: string): void {
    const message = this.condition === undefined ? text : `${text} (${this.condition})`
    this.differences.set(`${kind} ${this.path} ${message}`, {kind, path: this.path, message})
  }

  noteMember(key: string, before: unknown, after: unknown): void {
    const change = changeOf(key, before, after)
    if (change) this.note(change.kind, change.message)
  }

  shift(shift: Shift | undefined, text: string): void {
    this.note(shift === undefined ? 'unclassified' : this.meaning[shift], text)
  }

  under(condition: string, meaning = this.meaning): Place {
    return new Place(this.path, meaning, this.differences, condition, this.depth)
  }
}
