// A command that talks to a server: resolves it, takes a connection and gives it back.
import type {Input} from '@oclif/core/interfaces'

import {readRawArguments, type ValuePair} from '../arguments/raw.js'
import type {CliError} from '../errors.js'
import {Interaction} from '../interaction/interaction.js'
import {FRESH, freshConnections, type Lease} from '../keep-alive/keeping.js'
import {timeoutsOf} from '../mcp/deadline.js'
import {type Plugins, readPlugins} from '../plugins/installed.js'
import type {Target} from '../servers/open.js'
import {resolveServer} from '../servers/resolve.js'
import {applyOverrides, runsLocally, type Server} from '../servers/server.js'
import {checkRoots} from '../servers/target.js'
import {targetFor} from '../servers/target-for.js'
import {BaseCommand, type Parsed, verbosityOf} from './base-command.js'
import type {ServerFlags} from './flags.js'
import {moveIfKept, readKeeping} from './keep-flags.js'
import type {Values} from './parse.js'
import type {Tuning} from './tuning.js'

export type ServerInput = Pick<Parsed, 'raw'> & {flags: ServerFlags}

export interface OpenOptions extends Pick<Target, 'asksAfresh' | 'bridged'> {
  /** A connection that the command has taken already, such as a task's. */
  lease?: Lease
  /** In place of the one that the flags name. */
  server?: Server
}

/** A shell's `--answer` and `--meta` are read once for all its lines, since a file may be a pipe. */
const pairsRead = new WeakMap<string[], Promise<ValuePair[]>>()

export abstract class ServerCommand extends BaseCommand {
  /** False for a command that must see its server start and end, or that keeps none. */
  protected readonly canKeep: boolean = true
  /** For a command that may handle a great many messages. */
  protected readonly tuning?: Tuning
  #isKeepable = false
  readonly #leases = new Map<Interaction, Lease>()
  #plugins?: Plugins
  /** For each interaction, the function that ends its recording. */
  readonly #recordings = new Map<Interaction, () => void>()
  readonly #releases: Array<Promise<void>> = []

  protected get plugins(): Plugins {
    return (this.#plugins ??= readPlugins(this.context.env))
  }

  protected override cleanUp(): Promise<unknown> {
    const releases = [...this.#leases.keys()].map((interaction) => this.release(interaction))
    return Promise.all([...this.#releases, ...releases, this.tuning?.restore()])
  }

  protected leaseOf(interaction: Interaction): Lease | undefined {
    return this.#leases.get(interaction)
  }

  /** Takes a connection to the server, which starts with the first request. */
  protected async open(
    input: ServerInput,
    {lease: taken, server: chosen, ...how}: OpenOptions = {},
  ): Promise<Interaction> {
    const {context, host} = this
    const {flags} = input
    const [pairs, meta] = [await this.#pairs(flags.answer), await this.#pairs(flags.meta)]
    const server = host.server ?? (await this.resolve(flags, chosen))
    const target = {...(await this.targetOf(server)), ...how, ownsProcess: true}
    context.signal.throwIfAborted()
    const keeping = this.#isKeepable && (!chosen || host.connections) ? readKeeping(flags, context.env, server) : FRESH
    const lease = taken ?? (await (host.connections ?? freshConnections).acquire(target, context, keeping))
    await lease.connection.noticeLogin().catch(async (error: unknown): Promise<never> => {
      await lease.release()
      throw error
    })

    const {config, header, transport} = flags
    const loginWords = this.serverWords({flags: {config, header, server: flags.server, transport}}, server)
    const interaction = new Interaction(lease.connection, context, target, {
      answers: {
        acceptsDefaults: flags['accept-defaults'] === true,
        declines: flags.decline === true,
        mayAsk: !flags['no-input'],
        pairs,
      },
      login: {isAutomatic: flags.login === true, serverWords: loginWords},
      // A key of _meta is never nested: its dots belong to its prefix.
      meta: Object.fromEntries(meta.map((pair) => [pair.key, pair.kind === 'json' ? pair.value : pair.text])),
      // A line of the shell names no server.
      serverWords: host.server ? undefined : this.serverWords(input, server),
      ...timeoutsOf(flags.timeout, server),
      verbosity: verbosityOf(input),
    })
    this.#leases.set(interaction, lease)
    if (this.tuning) interaction.listeners.add(this.tuning.onEvent)
    await this.record(interaction, flags).catch(async (error: unknown): Promise<never> => {
      await this.release(interaction)
      throw error
    })
    return interaction
  }

  protected override async read<F extends Values, A extends Values>(
    command: Input<F, Values, A>,
  ): Promise<Parsed<F, A>> {
    const input = await super.read(command)
    this.#isKeepable = this.canKeep && 'keep-alive' in (command.flags ?? {})
    if (this.#isKeepable) moveIfKept(this.host, input.flags)
    return input
  }

  /** Records the interaction until it is released, if a flag or a variable asks for that. */
  protected async record(interaction: Interaction, flags: ServerFlags): Promise<void> {
    const path = this.recordingPath(flags)
    if (path === undefined) return
    const {record} = await import('../recording/record.js')
    this.#recordings.set(interaction, record(interaction, path, this.leaseOf(interaction)?.kept !== undefined))
  }

  protected recordingPath(flags: ServerFlags): string | undefined {
    return flags.record ?? (this.context.env.MCPCLI_RECORD || undefined)
  }

  protected async release(interaction: Interaction, discard = false): Promise<void> {
    // A kept server that another command is using refuses to be discarded, and the lease then stays.
    await this.#leases.get(interaction)?.release(discard)
    this.#leases.delete(interaction)
    this.#recordings.get(interaction)?.()
    this.#recordings.delete(interaction)
    await interaction.end()
  }

  /** Lets the server leave while the result is being printed. `cleanUp` waits for it. */
  protected async releaseEarly(interaction: Interaction): Promise<void> {
    this.#releases.push(this.release(interaction))
    // Its input is closed only on the next turn.
    await new Promise(setImmediate)
  }

  protected async resolve(flags: ServerFlags, chosen?: Server): Promise<Server> {
    const onEntry = (entry: Pick<Server, 'keepAliveSeconds'>): void => {
      if (this.#isKeepable) moveIfKept(this.host, flags, entry)
    }
    const choice = {...flags, onEntry}
    const server = applyOverrides(chosen ?? (await resolveServer(this.context, choice)), flags, this.context)
    this.context.secrets.addServer(server.entry, this.context.env)
    checkRoots(server.roots)
    return server
  }

  /** The flags that choose this server, for a command line that is shown to the user. */
  protected serverWords({flags}: {flags: ServerFlags}, {entry, name}: Server): string[] {
    const {config, env, header, protocol, root, server = name, session, transport} = flags
    const values = {
      '-s': server,
      '-c': config,
      // A flag that does not apply to this server is left out, since its value would not be masked.
      '-e': runsLocally(entry) ? env : [],
      '-H': entry.url === undefined ? [] : header,
      '--transport': transport,
      '--protocol': protocol,
      '--root': root,
      '--session': session,
    }
    const words = Object.entries(values).flatMap(([flag, value = []]) => [value].flat().flatMap((word) => [flag, word]))
    if (flags['read-only']) words.push('--read-only')
    // Notices are masked as they are written, but quoting would alter a secret that holds a quote.
    return words.map((word) => (word.includes("'") ? this.context.secrets.mask(word) : word))
  }

  /** The exit status once a result is printed: 1, with the reason, if a question of the server went unanswered. */
  protected async statusOf({declined}: {declined?: CliError}): Promise<number> {
    return declined ? this.report(declined) : 0
  }

  protected targetOf(server: Server): Promise<Target> {
    return targetFor(this.context, server, this.plugins)
  }

  #pairs(words: string[] = []): Promise<ValuePair[]> {
    if (!pairsRead.has(words))
      pairsRead.set(
        words,
        readRawArguments(this.context, words).then(({pairs}) => pairs),
      )
    return pairsRead.get(words)!
  }
}
