// Lines on a server's stdout that are no JSON-RPC.
import {truncate} from '../text/escape.js'
import {type Finding, finding} from './findings.js'

export class Noise {
  #count = 0
  #first = ''

  constructor(private readonly mask: (text: string) => string) {}

  add(line: string): void {
    if (this.#count++ === 0) this.#first = line
  }

  /** At most one finding, for the lines since the last time. */
  take(): Finding[] {
    const count = this.#count
    if (count === 0) return []
    this.#count = 0
    const subject = count === 1 ? 'A line is' : `${count} lines are`
    return [
      finding('stdout-noise', 'stdout', `${subject} no JSON-RPC message: ${truncate(this.mask(this.#first), 120)}`),
    ]
  }
}
