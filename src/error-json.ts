// An error as --json prints it, as a line of a batch holds it, and as the library's callers get it.
import type {CliError} from './errors.js'

export interface ErrorJson {
  code: string
  details?: string
  hint: string
  mayHaveRun?: true
  message: string
  retryAfter?: number
  rpcCode?: number
}

const MAY_HAVE_RUN = 'The tool may have run, so the call was not sent again.'
const CHECK_FIRST = 'Check whether it took effect before you repeat it.'
// A hint is written where the error arises, which does not know that a tool was called.
const ADVISES_REPEATING = /\b(?:run|try|connect)\b.*\bagain\b/i

export function errorJson({code, facts, hint, message}: CliError, secrets: {mask(text: string): string}): ErrorJson {
  const {details, mayHaveRun, retryAfter, rpcCode} = facts
  const safeHint = (): string =>
    [CHECK_FIRST, ...hint.split(/(?<=\.) /).filter((sentence) => !ADVISES_REPEATING.test(sentence))].join(' ').trim()
  return {
    code,
    message: secrets.mask(mayHaveRun ? `${message} ${MAY_HAVE_RUN}` : message),
    hint: secrets.mask(mayHaveRun ? safeHint() : hint),
    ...(details && {details: secrets.mask(details)}),
    ...(mayHaveRun && {mayHaveRun}),
    ...(retryAfter !== undefined && {retryAfter}),
    ...(rpcCode !== undefined && {rpcCode}),
  }
}
