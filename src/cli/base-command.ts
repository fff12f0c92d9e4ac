// What every command of mcpcli shares: a context in place of the process, and one way to fail.
import {Command} from '@oclif/core/command'
import type {Config} from '@oclif/core/config'
import type {Input, ParserOutput} from '@oclif/core/interfaces'
import {parse} from '@oclif/core/parser'

import type {Connections} from '../keep-alive/keeping.js'
import type {Server} from '../servers/server.js'
import {messageOf, usageError} from '../errors.js'
import type {Context} from '../terminal/context.js'
import {report} from '../terminal/report.js'
import {didYouMean} from '../text/suggest.js'
import {processContext} from './process-context.js'

/** Who runs a command: the process, the keep-alive process or the shell. */
export interface Host {
  connections?: Connections
  context: Context
  /** The shell's own flags, which hold for each of its lines. */
  inherited?: Pick<Parsed, 'raw'> & {flags: Values}
  /** Set by the shell, whose commands all use the one server. */
  server?: Server
}

type Values = Record<string, unknown>
export type Parsed<F extends Values = Values, A extends Values = Values> = ParserOutput<F, Values, A> & {
  /** The words that are no flags, in order. oclif's `argv` reorders repeated ones. */
  words: string[]
}

const CHOOSES_SERVER = ['all', 'config', 'env', 'header', 'keep-alive', 'protocol', 'root', 'server', 'transport']

export abstract class BaseCommand extends Command {
  protected readonly context: Context

  constructor(
    argv: string[],
    config: Config,
    protected readonly host: Host = {context: processContext()},
  ) {
    super(argv, config)
    this.context = host.context
  }

  /** The way in for oclif, as when a plugin runs one of our commands. */
  async run(): Promise<void> {
    this.parsed = true
    process.exitCode = await this.runToStatus()
  }

  /** Never throws: a failure is reported, and becomes the exit status. */
  async runToStatus(): Promise<number> {
    let status: number
    try {
      status = (await this.execute()) ?? 0
    } catch (error) {
      status = await report(error, this.context, this.argv.includes('--json'))
    }
    await this.cleanUp()
    return status
  }

  /** Runs after the result or the error has been printed. */
  protected cleanUp(): Promise<unknown> {
    return Promise.resolve()
  }

  /** May resolve to an exit status. */
  protected abstract execute(): Promise<number | void>

  protected async read<F extends Values, A extends Values>(command: Input<F, Values, A>): Promise<Parsed<F, A>> {
    const output = await this.#parse(command)
    const words = output.raw.filter(({type}) => type === 'arg').map(({input}) => input)
    const {inherited} = this.host
    if (!inherited) return {...output, words}

    const refused = CHOOSES_SERVER.find((name) => output.flags[name] !== undefined)
    if (refused)
      throw usageError(`The shell has one server, so a line cannot take --${refused}.`, 'Start another shell with it.')
    return {...output, flags: {...inherited.flags, ...output.flags}, raw: [...inherited.raw, ...output.raw], words}
  }

  /** oclif's parser without its hooks, which would need the whole config loaded. */
  async #parse<F extends Values, A extends Values>(command: Input<F, Values, A>): Promise<ParserOutput<F, Values, A>> {
    try {
      return await parse<F, Values, A>(this.argv, command)
    } catch (error) {
      const [unknown] = (error as {flags?: string[]}).flags ?? []
      const help = `See mcpcli help ${this.id?.replace(':', ' ')}.`
      const known = Object.keys(command.flags ?? {}).map((name) => `--${name}`)
      throw usageError(
        messageOf(error)
          .replace(/\nSee more help.*|\n\nNote: .*/s, '')
          .replace(/^Parsing (\S+) \n\t/, '$1: '),
        unknown ? didYouMean(unknown, known, help) : help,
      )
    }
  }
}
