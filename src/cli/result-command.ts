// A command that prints what a server gave, as the flags of output-flags.ts ask.
import type {CliError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import type {JsonObject} from '../json/values.js'
import {Printer} from '../renderers/printer.js'
import {printResult, toolFailure} from '../renderers/result.js'
import {toolCommand} from '../schema/check-arguments.js'
import type {Host} from './base-command.js'
import {type OutputFlags, readLimit} from './output-flags.js'
import {ServerCommand} from './server-command.js'

/** A `ToolOutcome` is one. */
export interface FinishedCall {
  declined?: CliError
  /** Printed as a warning after the result. */
  outputFault?(): Promise<string | undefined>
  result: JsonObject
  serverLog?: string
  /** The flags that choose the server, where there is no interaction or it has others. */
  serverWords?: string[]
  tool: {name: string}
}

export abstract class ResultCommand extends ServerCommand {
  #printer?: Printer

  protected async execute(): Promise<number | void> {
    try {
      return await this.fetchAndPrint()
    } catch (error) {
      throw (await this.#printer?.fitError(error)) ?? error
    }
  }

  /** May resolve to an exit status. */
  protected abstract fetchAndPrint(): Promise<number | void>

  /** From here on, an error is held to `--max-output` too. */
  protected printerFor(flags: OutputFlags): Printer {
    return (this.#printer = new Printer(this.context, {...flags, limit: readLimit(flags, this.context.env)}))
  }

  /**
   * Releases the interaction, prints a tool's result, and resolves to the exit status. `fault` is what `--strict` found,
   * which is reported after the result.
   */
  protected async printOutcome(
    printer: Printer,
    interaction: Interaction | undefined,
    outcome: FinishedCall,
    fault?: CliError,
  ): Promise<number> {
    const {context, plugins} = this
    const {declined, result, serverLog, serverWords = interaction?.settings.serverWords, tool} = outcome
    const hasFailed = result.isError === true
    this.verdict = Number(hasFailed || declined !== undefined || fault !== undefined)
    try {
      if (hasFailed && !printer.settings.json)
        throw await toolFailure(context, outcome, toolCommand('describe', tool.name, serverWords))
      // A plugin's renderer may read a file that the server removes as it leaves.
      if (interaction && plugins.renderers.length === 0) await this.releaseEarly(interaction)
      await printResult(context, result, printer, plugins)
      if (serverLog) context.stderr.line(serverLog)
    } finally {
      if (fault) await this.report(fault)
    }
    const warning = !fault && (await outcome.outputFault?.())
    if (warning) context.warn(warning)
    return (await this.statusOf(outcome)) || this.verdict
  }

  /** The shell's check, or else one of its own if the flag asks for it. Take it before the first request. */
  protected async strictCheck(interaction: Interaction, isAsked = false): Promise<Host['strict']> {
    const {strict} = this.host
    strict?.watch(interaction)
    return strict ?? (isAsked ? new (await import('../check/strict.js')).StrictCheck(interaction) : undefined)
  }
}
