// The one place that turns an error into stderr or JSON, and into an exit status.
import {type CliError, EXIT_STATUS, toCliError} from '../errors.js'
import type {Context} from './context.js'

export interface ErrorJson {
  code: string
  details?: string
  hint: string
  mayHaveRun?: true
  message: string
  rpcCode?: number
}

const MAY_HAVE_RUN = 'The tool may have run, so the call was not sent again.'

export function errorJson({code, facts, hint, message}: CliError, {stderr: {secrets}}: Context): ErrorJson {
  return {
    code,
    message: secrets.mask(facts.mayHaveRun ? `${message} ${MAY_HAVE_RUN}` : message),
    hint: secrets.mask(hint),
    ...(facts.details && {details: secrets.mask(facts.details)}),
    ...(facts.mayHaveRun && {mayHaveRun: true}),
    ...(facts.rpcCode !== undefined && {rpcCode: facts.rpcCode}),
  }
}

export async function report(thrown: unknown, context: Context, asJson = false): Promise<number> {
  const error = toCliError(thrown)
  if (error.code === 'OUTPUT_CLOSED') return EXIT_STATUS.OUTPUT_CLOSED
  const json = errorJson(error, context)
  // Straight to the sink when interrupted, because `stdout` then refuses to wait.
  if (asJson && !context.signal.aborted) await context.stdout.json({error: json}).catch(() => {})
  else if (asJson) context.caller.stdout.write(`${JSON.stringify({error: json}, undefined, 2)}\n`).catch(() => {})

  const {paint} = context.stderr
  const lines = [`${paint.red('Error:')} ${json.message.trimEnd()}`, json.details, paint.dim(json.hint)]
  context.stderr.line(lines.filter(Boolean).join('\n'))
  return EXIT_STATUS[error.code]
}
