import * as Flags from '@oclif/core/flags'

import {logIn} from '../../auth/login.js'
import {remoteFor} from '../../auth/remote-for.js'
import {checkFlags, type Settings} from '../../auth/settings.js'
import {statusOf} from '../../auth/status.js'
import {REPEATABLE, seconds} from '../../cli/flag-kinds.js'
import {jsonFlag, remoteFlags, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {usageError} from '../../errors.js'
import {probe} from '../../interaction/login-probe.js'
import {oneLine} from '../../text/escape.js'

export default class Login extends ServerCommand {
  static override summary = 'Log in to a remote server with OAuth.'
  static override description = `Opens the server's login page in your browser, and stores the tokens. Every command then uses and refreshes them.

What you choose with flags is remembered for refreshes and the next login, until you log out.

No browser is needed with MCPCLI_CLIENT_ID and a secret in MCPCLI_CLIENT_SECRET or a key in MCPCLI_CLIENT_KEY, with a workload's JWT in MCPCLI_CLIENT_JWT, or with an enterprise's ID token in MCPCLI_IDP_ID_TOKEN. Each of the four may be in a file that the same name with _FILE points to.`

  static override usage = 'auth login [--server SERVER] [FLAGS]'
  static override examples = [
    'mcpcli auth login -s https://mcp.example.com/mcp',
    "mcpcli auth login -s tracker --scope 'issues:read issues:write' --no-browser",
    'mcpcli auth login -s tracker --client-id my-app --redirect-uri http://localhost:8976/callback',
  ]

  static override flags = {
    ...remoteFlags,
    ...jsonFlag,
    record: serverFlags.record,
    'auth-param': Flags.string({
      ...REPEATABLE,
      helpValue: 'NAME=VALUE',
      summary: 'Add this to the authorisation request, such as audience=URL.',
    }),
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
    issuer: Flags.string({
      helpValue: 'URL',
      summary: 'Accept only this issuer, if the metadata names another than the listed one.',
    }),
    'no-browser': Flags.boolean({summary: 'Only print the URL, and read the redirected one from stdin.'}),
    'no-resource': Flags.boolean({
      exclusive: ['resource'],
      summary: 'Send no resource indicator, for a provider that refuses it.',
    }),
    'redirect-uri': Flags.string({helpValue: 'URI', summary: 'The loopback URI that the client is registered with.'}),
    resource: Flags.string({helpValue: 'URI', summary: 'Send this resource indicator, not the server’s own.'}),
    scope: Flags.string({
      ...REPEATABLE,
      helpValue: 'SCOPES',
      summary: 'Ask for exactly these, not the server’s choice.',
    }),
    timeout: seconds({char: 't', summary: 'Wait for the browser; 0 waits for ever. The default is 300.'}),
    verbose: Flags.boolean({char: 'v', summary: 'Show each OAuth request and its status; -vv adds the MCP messages.'}),
  }

  protected override readonly canKeep = false

  protected async execute(): Promise<void> {
    const {context} = this
    const input = await this.read(Login)
    const {flags} = input
    const settings: Settings = {
      callbackPort: flags['callback-port'],
      clientId: flags['client-id'],
      clientMetadataUrl: flags['client-metadata-url'],
      issuer: flags.issuer,
      parameters: flags['auth-param'] && Object.fromEntries(flags['auth-param'].map(splitParameter)),
      redirectUri: flags['redirect-uri'],
      resource: flags['no-resource'] ? false : flags.resource,
      scope: flags.scope?.join(' '),
    }
    checkFlags(settings)
    const target = await this.targetOf(await this.resolve(flags))
    const remote = remoteFor(target.server.entry, context, target.env)
    if (remote.hasAuthorization)
      throw usageError(
        'This server is given an Authorization header, which would be sent in place of the login.',
        'Take it out of -H, the config or the URL.',
      )

    const {verbosity} = context
    if (verbosity > 0)
      remote.owner.trace = (line): void => context.stderr.line(`${context.stderr.paint.dim('[oauth]')} ${line}`)
    const login = await logIn(context, remote, {
      ...settings,
      challenge: await probe(context, target, (interaction) => this.record(interaction, flags)),
      identity: target.server.identity,
      mayPaste: true,
      opensBrowser: !flags['no-browser'],
      serverWords: this.serverWords(input, target.server),
      waitSeconds: flags.timeout,
    })
    if (flags.json) return context.stdout.json(statusOf(login))
    context.stderr.line(`Logged in to ${oneLine(target.server.name)}.`)
  }
}

function splitParameter(text: string): [string, string] {
  const at = text.indexOf('=')
  if (at < 1) throw usageError(`--auth-param ${oneLine(text)} is not NAME=VALUE.`, 'Write it as audience=VALUE.')
  return [text.slice(0, at), text.slice(at + 1)]
}
