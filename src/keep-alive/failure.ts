// Reports that a keep-alive process failed its caller. The launcher leaves this to the bundle, and so stays small.
import {CliError} from '../errors.js'
import {type Caller, Context} from '../terminal/context.js'
import {report} from '../terminal/report.js'

export interface Failure {
  asJson: boolean
  caller: Caller
  /** The launcher's CliError is another class than the bundle's. */
  error: Pick<CliError, 'code' | 'facts' | 'hint' | 'message'>
}

/** Resolves to the exit status. */
export async function reportFailure({asJson, caller, error}: Failure): Promise<number> {
  const context = new Context(caller)
  const status = await report(new CliError(error.code, error.message, error.hint, error.facts), context, asJson)
  await context.stderr.flush()
  return status
}
