// The shells that have Tab. Each script runs `mcpcli tabcomplete SHELL …` and reads a candidate from each line.
import {bash} from './bash.js'
import type {Candidate} from './candidate.js'
import type {CompleteOptions} from './complete.js'
import {fish} from './fish.js'
import {powershell} from './powershell.js'
import {zsh} from './zsh.js'

export interface Shell {
  /** The lines that the script expects for the arguments that it passed. */
  answer(
    args: string[],
    complete: (words: string[], options: CompleteOptions) => Promise<Candidate[]>,
  ): Promise<string[]>
  script: string
  /** The line that loads the script, and the start-up file that it belongs in. */
  setUp: {file: string; line: string}
}

export const SHELLS = new Map<string, Shell>(Object.entries({bash, zsh, fish, powershell}))
