// The one place that turns an error into stderr or JSON, and into an exit status.
import {errorJson} from '../error-json.js'
import {EXIT_STATUS, toCliError} from '../errors.js'
import type {Context} from './context.js'

export async function report(thrown: unknown, context: Context, asJson = false): Promise<number> {
  const error = toCliError(thrown)
  if (error.code === 'OUTPUT_CLOSED') return EXIT_STATUS.OUTPUT_CLOSED
  const json = errorJson(error, context.secrets)
  // Straight to the sink when interrupted, because `stdout` then refuses to wait.
  if (asJson && !context.signal.aborted) await context.stdout.json({error: json}).catch(() => {})
  else if (asJson) context.caller.stdout.write(`${JSON.stringify({error: json}, undefined, 2)}\n`).catch(() => {})

  const {paint} = context.stderr
  const lines = [`${paint.red('Error:')} ${json.message.trimEnd()}`, json.details, paint.dim(json.hint)]
  context.stderr.line(lines.filter(Boolean).join('\n'))
  return EXIT_STATUS[error.code]
}
