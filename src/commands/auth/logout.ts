import * as Flags from '@oclif/core/flags'

import {type Logout as Outcome, logOut} from '../../auth/logout.js'
import {withClientSecrets} from '../../auth/client-credentials.js'
import {remoteFor} from '../../auth/remote-for.js'
import {shownUrl} from '../../auth/status.js'
import {listTokenFiles, readLogins} from '../../auth/store.js'
import {jsonFlag, remoteFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'

export default class Logout extends ServerCommand {
  static override summary = 'Forget a server’s tokens, and revoke them where the server can.'
  static override usage = 'auth logout [--server SERVER | --all] [FLAGS]'
  static override examples = ['mcpcli auth logout -s https://mcp.example.com/mcp', 'mcpcli auth logout --all']
  static override flags = {
    ...remoteFlags,
    ...jsonFlag,
    all: Flags.boolean({exclusive: ['server', 'header'], summary: 'Log out of every server.'}),
  }

  protected async execute(): Promise<void> {
    const {context} = this
    const {flags} = await this.read(Logout)
    const entries = flags.all
      ? listTokenFiles(context.env).flatMap((path) => readLogins(path).map(({server}) => ({url: server})))
      : [(await this.resolve(flags)).entry]
    const env = await withClientSecrets(context)
    const outcomes: Outcome[] = []
    for (const entry of entries) {
      context.signal.throwIfAborted()
      outcomes.push(...(await logOut(remoteFor(entry, context, env))))
    }

    for (const {failure} of outcomes)
      if (failure) context.stderr.warn(`${failure.message} They are deleted here, and hold there until they expire.`)
    const results = outcomes.map(({isRevoked, login}) => ({server: shownUrl(login.server), revoked: isRevoked}))
    if (flags.json) return context.stdout.json(results)
    for (const {revoked, server} of results)
      context.stderr.line(`Logged out of ${server}. Its tokens are ${revoked ? 'revoked' : 'deleted, not revoked'}.`)
    if (results.length === 0) context.stderr.line('There was no login.')
  }
}
