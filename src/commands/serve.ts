import * as Flags from '@oclif/core/flags'

import {seconds} from '../cli/flag-kinds.js'
import {serverFlags} from '../cli/flags.js'
import {readKeeping} from '../cli/keep-flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {tuningFor} from '../cli/tuning.js'
import {type CliError, EXIT_STATUS, isInterrupt} from '../errors.js'
import {isKept} from '../keep-alive/keeping.js'
import {chained, refuseLoop} from '../serve/chain.js'
import {serveStdio} from '../serve/stdio.js'
import type {Backend} from '../serve/upstream.js'
import type {Target} from '../servers/open.js'
import type {Server} from '../servers/server.js'

const onPort = {dependsOn: ['port'], helpGroup: 'HTTP'}

export default class Serve extends ServerCommand {
  static override summary = 'Offer a server to other clients: on stdio, or on a port.'
  static override description = `A client of any revision reaches a server of any revision, with your config, logins and tool filter.

With --port it serves Streamable HTTP on loopback, and prints its URL. The URL holds a random secret, which MCPCLI_SERVE_TOKEN fixes and which /mcp takes as a bearer token.`

  static override usage = 'serve [--server SERVER] [--port N] [FLAGS]'
  static override examples = ['mcpcli serve -s https://mcp.example.com/mcp', 'mcpcli serve -s ./server.py --port 8080']

  static override flags = {
    ...serverFlags,
    host: Flags.string({...onPort, helpValue: 'ADDRESS', summary: 'Listen here, in place of 127.0.0.1.'}),
    idle: seconds({...onPort, summary: 'End a client’s session when it has been idle this long. The default is 30m.'}),
    'max-sessions': Flags.integer({
      ...onPort,
      helpValue: 'N',
      min: 1,
      summary: 'How many sessions may be open at once. The default is 100.',
    }),
    'no-auth': Flags.boolean({...onPort, summary: 'Ask for no secret. Only on loopback.'}),
    port: Flags.integer({
      helpGroup: 'HTTP',
      helpValue: 'N',
      max: 65_535,
      min: 0,
      summary: 'Serve Streamable HTTP on this port; 0 picks a free one.',
    }),
    timeout: seconds({
      char: 't',
      helpGroup: 'SERVER',
      summary: 'Fail a request that takes longer. By default that is left to the client.',
    }),
  }

  protected override readonly tuning = tuningFor(this.host)

  /** A signal is how a server is meant to be stopped, so only the exit status tells of it. */
  protected execute(): Promise<number | void> {
    return this.#serve().catch((error: CliError) =>
      isInterrupt(error) ? EXIT_STATUS[error.code] : Promise.reject(error),
    )
  }

  protected override targetOf(server: Server): Promise<Target> {
    return super.targetOf(chained(server, this.context.env))
  }

  async #serve(): Promise<void> {
    const {context, host} = this
    const parsed = await this.read(Serve)
    // Nobody can answer a prompt: stdin is the client's, or the command runs unattended.
    const input = {...parsed, flags: {...parsed.flags, 'no-input': true}}
    const {flags} = input
    const server = await this.resolve(flags.port === undefined ? flags : parsed.flags)
    refuseLoop(server, context.env)
    const backend: Backend = {
      context,
      isKept: host.connections !== undefined && isKept(readKeeping(flags, context.env, server)),
      open: (bridged) => this.open(input, {bridged, server}),
      release: (interaction) => this.release(interaction).then(() => this.tuning?.noteRelease()),
    }
    if (flags.port === undefined) return serveStdio(backend)

    // The first client may come long after the person who could correct the path has left.
    const recording = this.recordingPath(flags)
    if (recording !== undefined) (await import('../recording/record.js')).prepareRecording(recording, {context, server})

    const {serveHttp} = await import('../serve/http/listener.js')
    return serveHttp(backend, {
      host: flags.host,
      idleSeconds: flags.idle,
      isOpenToAll: flags['no-auth'],
      maxSessions: flags['max-sessions'],
      port: flags.port,
    })
  }
}
