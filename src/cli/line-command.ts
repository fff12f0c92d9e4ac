// A command that runs lines of the shell over one connection, as `shell` and `test` do.
import type {StrictCheck} from '../check/strict.js'
import {type CliError, usageError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {asString} from '../json/values.js'
import {type Action, HELP} from '../shell/grammar.js'
import {report} from '../terminal/report.js'
import type {Host} from './base-command.js'
import {ServerCommand, type ServerInput} from './server-command.js'

export interface LineSettings extends Pick<Host, 'context' | 'report'> {
  /** The flags that hold for every line. */
  input: ServerInput
  isStrict?: boolean
}

export interface LineResult {
  /** What the strict check found. It has been reported, and counts in the status. */
  fault?: CliError
  status: number
}

export abstract class LineCommand extends ServerCommand {
  /** Holds the connection. Each line listens to it through an interaction of its own. */
  protected interaction!: Interaction
  /** What the server calls itself, once it has started. */
  protected title?: string
  #settings!: LineSettings
  #stopListening?: () => void
  #strict?: StrictCheck

  protected override cleanUp(): Promise<unknown> {
    this.#stopListening?.()
    return super.cleanUp()
  }

  /** Takes a connection for the lines. `start` comes next. */
  protected async acquire(settings: LineSettings): Promise<void> {
    this.#settings = settings
    this.interaction = await this.open(settings.input)
    if (!settings.isStrict) return

    // Noise may come at any time, also while no line is there to hear it.
    const {context} = settings
    const listeners: Interaction['listeners'] = new Set()
    this.#strict = new (await import('../check/strict.js')).StrictCheck({context, listeners})
    this.#stopListening = this.interaction.connection.join({
      caller: context,
      onEvent: (event) => listeners.forEach((listener) => listener(event)),
      serverName: this.interaction.server.name,
    })
  }

  /** Ends the server. A kept one that another command is using refuses, and the connection then stays good. */
  protected async discard(): Promise<void> {
    await this.release(this.interaction, true)
    this.#stopListening?.()
  }

  protected async restart(): Promise<void> {
    await this.discard()
    await this.acquire(this.#settings)
    await this.start()
  }

  protected async runAction(action: Exclude<Action, 'exit'>): Promise<LineResult> {
    if (action === 'help') await this.#settings.context.stdout.line(HELP)
    if (action === 'restart') await this.restart()
    return typeof action === 'string' ? {status: 0} : this.#runWords(action)
  }

  protected async start(): Promise<void> {
    try {
      this.title = asString((await this.interaction.call().connect()).serverInfo.name)
    } finally {
      await this.interaction.end()
    }
  }

  async #runWords(words: string[]): Promise<LineResult> {
    const run = this.findCommand(words)
    if (!run) throw usageError(`"${words.slice(0, 2).join(' ')}" is not a command.`, 'Type help to see them all.')
    const {context, input, report: reportLine = report} = this.#settings
    const {connection, server} = this.interaction
    const lease = {connection, kept: this.leaseOf(this.interaction)?.kept, release: () => Promise.resolve()}
    const check = this.#strict
    let fault: CliError | undefined
    const status = await run({
      connections: {
        acquire: () => Promise.resolve(lease),
        acquireById: (id) => this.host.connections?.acquireById?.(id),
      },
      context,
      inherited: input,
      report: reportLine,
      server,
      strict: check && {
        faultOf: async (outcome) => (fault = await check.faultOf(outcome)),
        watch: (interaction) => check.watch(interaction),
      },
    })
    const noise = check?.noiseFault()
    return {fault: fault ?? noise, status: noise ? await reportLine(noise, context) : status}
  }
}
