import * as Flags from '@oclif/core/flags'

import {logIn} from '../../auth/login.js'
import {probe} from '../../interaction/login-probe.js'
import {remoteFor} from '../../auth/remote-for.js'
import {statusOf} from '../../auth/status.js'
import {REPEATABLE, seconds} from '../../cli/flag-kinds.js'
import {jsonFlag, remoteFlags} from '../../cli/flags.js'
import {ServerCommand, verbosityOf} from '../../cli/server-command.js'
import {usageError} from '../../errors.js'
import {oneLine} from '../../text/escape.js'

export default class Login extends ServerCommand {
  static override summary = 'Log in to a remote server with OAuth.'
  static override description = `Opens the server's login page in your browser, and stores the tokens. Every command then uses and refreshes them.

With MCPCLI_CLIENT_ID and a secret or a key, it logs in as that client, with no browser. The secret is in MCPCLI_CLIENT_SECRET, the key in MCPCLI_CLIENT_KEY, or either in a file that the same name with _FILE points to.`

  static override usage = 'auth login [--server SERVER] [FLAGS]'
  static override examples = [
    'mcpcli auth login -s https://mcp.example.com/mcp',
    "mcpcli auth login -s tracker --scope 'issues:read issues:write' --no-browser",
    'mcpcli auth login -s tracker --client-id my-app --callback-port 8976',
  ]

  static override flags = {
    ...remoteFlags,
    ...jsonFlag,
    'callback-port': Flags.integer({
      helpValue: 'PORT',
      max: 65_535,
      min: 0,
      summary: 'Port of the redirect URI, http://127.0.0.1:PORT/callback. Any free one by default.',
    }),
    'client-id': Flags.string({
      exclusive: ['client-metadata-url'],
      helpValue: 'ID',
      summary: 'A client that you have registered. Its secret, if any, is in MCPCLI_CLIENT_SECRET.',
    }),
    'client-metadata-url': Flags.string({
      helpValue: 'URL',
      summary: 'A client ID metadata document, for servers that take one.',
    }),
    'no-browser': Flags.boolean({summary: 'Only print the URL, and read the redirected one from stdin.'}),
    scope: Flags.string({...REPEATABLE, helpValue: 'SCOPES', summary: 'Ask for these, not the server’s choice.'}),
    timeout: seconds({char: 't', summary: 'Wait for the browser; 0 waits for ever. The default is 300.'}),
    verbose: Flags.boolean({char: 'v', summary: 'Show each OAuth request and its status; -vv adds the MCP messages.'}),
  }

  protected async execute(): Promise<void> {
    const {context} = this
    const input = await this.read(Login)
    const {flags} = input
    const clientMetadataUrl = flags['client-metadata-url']
    if (clientMetadataUrl !== undefined && !/^https:\/\/[^/\s]+\/\S/.test(clientMetadataUrl))
      throw usageError('--client-metadata-url is not an https URL with a path.', 'Give the address of the document.')
    const target = await this.targetOf(await this.resolve(flags))
    const remote = remoteFor(target.server.entry, context, target.env)
    if (remote.hasAuthorization)
      throw usageError(
        'This server is given an Authorization header, which would be sent in place of the login.',
        'Take it out of -H, the config or the URL.',
      )

    const verbosity = verbosityOf(input)
    if (verbosity > 0)
      remote.owner.trace = (line): void => context.stderr.line(`${context.stderr.paint.dim('[oauth]')} ${line}`)
    const login = await logIn(context, remote, {
      callbackPort: flags['callback-port'],
      challenge: await probe(context, target, verbosity),
      clientId: flags['client-id'],
      clientMetadataUrl,
      mayPaste: true,
      opensBrowser: !flags['no-browser'],
      scope: flags.scope?.join(' '),
      waitSeconds: flags.timeout,
    })
    if (flags.json) return context.stdout.json(statusOf(login))
    context.stderr.line(`Logged in to ${oneLine(target.server.name)}.`)
  }
}
