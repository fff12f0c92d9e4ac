// Limits on what is read, all far above real use. docs/errors.md lists them.
import {CliError} from './errors.js'

export const MAX_MESSAGE_BYTES = 256 * 1024 * 1024
export const MAX_NESTING = 1000
export const MAX_PAGES = 10_000
export const MAX_QUESTION_ROUNDS = 100
export const MAX_REDIRECTS = 10

/** How long a server's schema may keep a check busy. */
export const MAX_CHECK_MS = 2000

/** Servers close an idle socket after two seconds or more, so one idle for longer than this may be closing. */
export const FRESH_SOCKET_MS = 1000

/** A server that asks nothing, and only hands back its `requestState`, gets the request again after this pause. */
export const STATE_ONLY_PAUSE_MS = 250

/** The longest delay that a timer takes; anything above it fires at once. */
export const FOREVER_MS = 2 ** 31 - 1

/** The pause between two polls of a task, from the one that its server asks for. */
export function pollPause(askedMs = 500): number {
  return Math.min(FOREVER_MS, Math.max(50, askedMs))
}

export function tooManyRounds(): CliError {
  const message = `The server still asks for input after the limit of ${MAX_QUESTION_ROUNDS} rounds.`
  return new CliError('LIMIT', message, 'Run again with -vv to see what it asks.')
}

export function tooLarge(what: string): CliError {
  const hint = 'Ask for less at a time, or pass the data by a path or a link.'
  return new CliError('LIMIT', `${what} is larger than the limit of 256 MiB.`, hint)
}

export function tooDeep(): CliError {
  return new CliError('LIMIT', `JSON is nested deeper than the limit of ${MAX_NESTING} levels.`, 'Flatten the data.')
}
