// What every command of mcpcli shares: a context in place of the process, and one way to fail.
import {Command} from '@oclif/core/command'
import type {Config} from '@oclif/core/config'
import type {Input} from '@oclif/core/interfaces'

import type {StrictCheck} from '../check/strict.js'
import {usageError} from '../errors.js'
import {withHandOver} from '../keep-alive/hand-over.js'
import type {Connections} from '../keep-alive/keeping.js'
import type {Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {report} from '../terminal/report.js'
import {enforceLock} from './lock.js'
import {type Parsed, parseWords, type Values} from './parse.js'

export type {Parsed}

/** Who runs a command: the process, the keep-alive process or the shell. */
export interface Host {
  connections?: Connections
  context: Context
  /** The shell's own flags, which hold for each of its lines. */
  inherited?: Pick<Parsed, 'raw'> & {flags: Values}
  /** Set by `test`, which judges the failure of a line and does not print it. */
  report?: typeof report
  /** Set under `shell --strict` and `test`: one check for all the lines on a connection. */
  strict?: Pick<StrictCheck, 'faultOf' | 'watch'>
  /** Set by the shell, whose commands all use the one server. */
  server?: Server
}

/** Finds the command that the words name. What it returns runs that command, and resolves to the exit status. */
export type FindCommand = (words: string[]) => ((host: Host) => Promise<number>) | undefined

const CHOOSES_SERVER = [
  'all',
  'config',
  'env',
  'header',
  'keep-alive',
  'protocol',
  'root',
  'server',
  'session',
  'transport',
]

export abstract class BaseCommand extends Command {
  protected readonly context: Context
  /** The exit status, from when it is known. It holds even if the reader then leaves early. */
  protected verdict = 0

  constructor(
    argv: string[],
    config: Config,
    protected readonly host: Host,
    protected readonly findCommand: FindCommand,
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
      status = (await withHandOver(this.execute(), this.context, [...this.id!.split(':'), ...this.argv])) ?? 0
    } catch (error) {
      status = (await this.report(error, this.argv.includes('--json'))) || this.verdict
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

  /** Prints the failure, and resolves to its exit status. */
  protected report(error: unknown, asJson = false): Promise<number> {
    return (this.host.report ?? report)(error, this.context, asJson)
  }

  protected async read<F extends Values, A extends Values>(command: Input<F, Values, A>): Promise<Parsed<F, A>> {
    const output = await parseWords(this.argv, command, this.context.secrets)
    const {inherited} = this.host
    const given = output.raw.flatMap((token) => (token.type === 'flag' ? token.flag : []))
    await enforceLock(this.context, this.id!, given, output.flags.config ?? inherited?.flags.config)
    this.context.verbosity = verbosityOf(output) + (inherited ? verbosityOf(inherited) : 0)
    if (!inherited) return output

    const refused = CHOOSES_SERVER.find((name) => output.flags[name] !== undefined)
    if (refused)
      throw usageError(`The shell has one server, so a line cannot take --${refused}.`, 'Start another shell with it.')
    return {...output, flags: {...inherited.flags, ...output.flags}, raw: [...inherited.raw, ...output.raw]}
  }
}

export function verbosityOf({raw}: Pick<Parsed, 'raw'>): number {
  return raw.filter((token) => token.type === 'flag' && token.flag === 'verbose').length
}
