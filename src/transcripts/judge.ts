// Compares what a command did with what its transcript expects.
import {errorJson} from '../error-json.js'
import {type CliError, hasCode} from '../errors.js'
import {capture} from './match.js'
import type {Step} from './parse.js'
import {
  ANY_LINES,
  type Captures,
  outputLines,
  type Pattern,
  readFailure,
  readPattern,
  withoutPasteDamage,
} from './pattern.js'
import {type Change, revise} from './revise.js'
import type {SourceLine} from './source.js'
import {spellFailure, type Spelling} from './spell.js'

export interface Outcome {
  /** A command may fail with none, and print its failure as JSON. */
  error?: CliError
  hasFailed: boolean
  stdout: string
}

/** Why a step has not passed. */
export interface Mismatch {
  changes: Change[]
  error?: CliError
  /** Whether making the changes is all that it takes. */
  isUpdatable?: boolean
  reason: string
}

export interface Verdict {
  /** With those of this step, as it is or, if it can be updated, as it would be. */
  captures: Captures
  mismatch?: Mismatch
}

export function judge(step: Step, {error, hasFailed, stdout}: Outcome, spelling: Spelling): Verdict {
  const lines = outputLines(stdout)
  const expectsFailure = step.failures.length > 0
  if (hasFailed !== expectsFailure) {
    const changes = [...step.failures.map((before) => ({before})), ...revise(step.output, lines, spelling)]
    const reason = hasFailed ? 'The command failed.' : 'The command did not fail.'
    return {captures: spelling.captures, mismatch: {changes, error, reason}}
  }

  const captures = new Map(spelling.captures)
  const current = {...spelling, captures}
  const holds = (expected: SourceLine[], read: (text: string) => Pattern[], real: string[]): boolean => {
    const written = expected.map(({text}) => text)
    if (capture(written.flatMap(read), real, captures)) return true
    const typed = written.map(withoutPasteDamage)
    return typed.some((text, index) => text !== written[index]) && capture(typed.flatMap(read), real, captures)
  }
  let changes: Change[] = []
  // What a failing command prints counts only if the transcript shows some of it.
  if ((!hasFailed || step.output.length > 0) && !holds(step.output, (text) => [readPattern(text)], lines)) {
    changes = revise(step.output, lines, current)
    const revised = changes.flatMap(({after}) => (after === undefined ? [] : readPattern(after)))
    capture(revised, lines, captures)
  }

  const message = error ? outputLines(errorJson(error, {mask: (text) => text}).message) : lines
  const stale = step.failures.filter(
    (line) => !holds([line], (text) => [ANY_LINES, readFailure(text), ANY_LINES], message),
  )
  if (stale.length === 0)
    return {
      captures,
      ...(changes.length > 0 && {mismatch: {changes, isUpdatable: true, reason: 'The output differs.'}}),
    }

  changes.push(
    ...stale.map((before, index) => ({after: index === 0 ? spellFailure(message, current) : undefined, before})),
  )
  // A crash, a timeout or a mistyped line is never recorded as what the server should answer.
  const isUpdatable = hasCode(error, 'RPC_ERROR', 'TOOL_ERROR')
  return {captures, mismatch: {changes, error, isUpdatable, reason: 'The command failed in another way.'}}
}
