// A command that talks to a server: resolves it, opens sessions and releases them.
import {readGiven} from '../arguments/given.js'
import type {Target} from '../mcp/connection.js'
import {freshConnections, type Lease} from '../keep-alive/keeping.js'
import {DEFAULT_TIMEOUT} from '../mcp/deadline.js'
import {Session} from '../mcp/session.js'
import {resolveServer} from '../servers/resolve.js'
import {applyOverrides, type Server} from '../servers/server.js'
import {checkRoots} from '../servers/target.js'
import {type Plugins, readPlugins} from '../plugins/installed.js'
import type {Environment} from '../environment.js'
import {report} from '../terminal/report.js'
import {chooseTransports} from '../transports/registry.js'
import {BaseCommand, type Parsed} from './base-command.js'
import type {ServerFlags} from './flags.js'
import {readKeeping} from './keep-flags.js'

export type ServerInput = Pick<Parsed, 'raw'> & {flags: ServerFlags}

const CLIENT_VARIABLES = ['MCPCLI_CLIENT_ID', 'MCPCLI_CLIENT_SECRET', 'MCPCLI_CLIENT_SECRET_FILE']

export abstract class ServerCommand extends BaseCommand {
  /** Read once, since a secret's file may be a pipe. */
  #clientEnvironment?: Promise<Environment>
  readonly #leases = new Map<Session, Lease>()
  #plugins?: Plugins
  readonly #releases: Array<Promise<void>> = []

  protected get plugins(): Plugins {
    return (this.#plugins ??= readPlugins(this.context.env))
  }

  protected override cleanUp(): Promise<unknown> {
    return Promise.all([...this.#releases, ...[...this.#leases.keys()].map((session) => this.release(session))])
  }

  /** Lets the server leave while the result is being printed. `cleanUp` waits for it. */
  protected async letGo(session: Session): Promise<void> {
    this.#releases.push(this.release(session))
    // Its input is closed only on the next turn.
    await new Promise(setImmediate)
  }

  /** Starts the server, or connects to it. The handshake goes on in the background. */
  protected async open({flags, raw}: ServerInput, described?: Server): Promise<Session> {
    const {context, host} = this
    const {pairs} = await readGiven(context, flags.answer ?? [])

    const server = host.server ?? (await this.resolve(flags, described))
    const target = await this.targetOf(server)
    context.signal.throwIfAborted()
    const lease = await (host.connections ?? freshConnections).acquire(
      target,
      context,
      readKeeping(flags, context.env, server),
    )
    await lease.connection.noticeLogin().catch(async (error: unknown): Promise<never> => {
      await lease.release(true)
      throw error
    })

    const {config, header, transport} = flags
    const loginFlags = {config, header, server: flags.server, transport}
    const seconds = flags.timeout ?? server.timeoutSeconds
    const session = new Session(lease.connection, context, {
      answers: {
        acceptsDefaults: flags['accept-defaults'] === true,
        declines: flags.decline === true,
        mayAsk: !flags['no-input'],
        pairs,
      },
      login: {isAutomatic: flags.login === true, serverWords: this.serverWords({flags: loginFlags, raw}, server)},
      server,
      timeout: seconds === undefined ? DEFAULT_TIMEOUT : {isHard: true, seconds},
      verbosity: verbosityOf({raw}),
    })
    this.#leases.set(session, lease)
    return session
  }

  protected async release(session: Session, discard = false): Promise<void> {
    const lease = this.#leases.get(session)
    this.#leases.delete(session)
    await lease?.release(discard)
    session.end()
  }

  protected async resolve(flags: ServerFlags, described?: Server): Promise<Server> {
    const server = applyOverrides(described ?? (await resolveServer(this.context, flags)), flags, this.context)
    this.context.stderr.secrets.addServer(server.entry, this.context.env)
    checkRoots(server.roots)
    return server
  }

  /** The flags that choose this server, for a command line that is shown to the user. */
  protected serverWords({flags}: ServerInput, {entry, name}: Server): string[] {
    const {config, env, header, protocol, root, server = name, transport} = flags
    const values = {
      '-s': server,
      '-c': config,
      // The one that does not apply is not among the secrets that are masked.
      '-e': entry.command === undefined ? [] : env,
      '-H': entry.url === undefined ? [] : header,
      '--transport': transport,
      '--protocol': protocol,
      '--root': root,
    }
    return Object.entries(values).flatMap(([flag, value = []]) => [value].flat().flatMap((word) => [flag, word]))
  }

  /** The exit status once a result is printed: 1, with the reason, if a question of the server went unanswered. */
  protected async statusOf({questions}: Session): Promise<number> {
    const failure = questions.failure()
    return failure ? report(failure, this.context) : 0
  }

  protected async targetOf(server: Server): Promise<Target> {
    const {context} = this
    const transports = chooseTransports(server.entry, this.plugins)
    const hasClient = server.entry.url !== undefined && CLIENT_VARIABLES.some((name) => context.env[name])
    if (!hasClient) return {env: context.env, server, transports}
    this.#clientEnvironment ??= import('../auth/machine.js').then(({withClientSecrets}) => withClientSecrets(context))
    return {env: await this.#clientEnvironment, server, transports}
  }
}

export function verbosityOf({raw}: Pick<Parsed, 'raw'>): number {
  return raw.filter((token) => token.type === 'flag' && token.flag === 'verbose').length
}
