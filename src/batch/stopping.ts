// A batch that ends early says which calls went out, and which of those lack their output.
import {CliError, isInterrupt, toCliError} from '../errors.js'
import type {Schedule} from './schedule.js'

/** The error to report for whatever stopped the batch. */
export function stopFailure(thrown: unknown, {lastSent, unwritten}: Schedule): CliError {
  let error = toCliError(thrown)
  // For one result, a reader that has seen enough is no failure. Here it leaves work undone, or unseen.
  if (error.code === 'OUTPUT_CLOSED') {
    const message = 'The reader closed the pipe before the batch was over.'
    error = new CliError('WRITE_FAILED', message, 'Write the output to a file, and read that.')
  }
  if (lastSent === undefined) return error

  const details = [
    error.facts.details,
    `The last line sent was ${lastSent}.`,
    unwritten.length > 0 && `The output is missing or cut off for ${nameLines(unwritten)}, which went to the server.`,
  ]
  const goOn = `To repeat no call, go on with the input after line ${lastSent}.`
  return error
    .with({details: details.filter(Boolean).join('\n')})
    .withHint(isInterrupt(error) ? goOn : `${error.hint} ${goOn}`)
}

/** `lines 3, 5 to 9` */
export function nameLines(lines: number[]): string {
  const ranges: Array<{first: number; last: number}> = []
  for (const line of lines) {
    const range = ranges.at(-1)
    if (range?.last === line - 1) range.last = line
    else ranges.push({first: line, last: line})
  }
  const words = ranges.map(({first, last}) => (first === last ? first : `${first} to ${last}`))
  return `line${lines.length > 1 ? 's' : ''} ${words.join(', ')}`
}
