import {rmSync} from 'node:fs'

import * as Flags from '@oclif/core/flags'

import {withClientSecrets} from '../../auth/client-credentials.js'
import {logOut, type Logout as Outcome} from '../../auth/logout.js'
import {remoteFor} from '../../auth/remote-for.js'
import {shownUrl} from '../../auth/status.js'
import {readAllTokenFiles} from '../../auth/store.js'
import {jsonFlag, remoteFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {DamagedStore} from '../../files/store.js'

export default class Logout extends ServerCommand {
  static override summary = 'Forget a server’s tokens, and revoke them where the server can.'
  static override usage = 'auth logout [--server SERVER | --all] [FLAGS]'
  static override examples = ['mcpcli auth logout -s https://mcp.example.com/mcp', 'mcpcli auth logout --all']
  static override flags = {
    ...remoteFlags,
    ...jsonFlag,
    all: Flags.boolean({exclusive: ['server', 'header'], summary: 'Log out of every server.'}),
  }

  protected override readonly canKeep = false

  protected async execute(): Promise<number> {
    const {context} = this
    const {flags} = await this.read(Logout)
    const env = await withClientSecrets(context)
    const {entries, isWhole} = flags.all
      ? this.#everyServer()
      : {entries: [(await this.resolve(flags)).entry], isWhole: true}
    const outcomes: Outcome[] = []
    for (const entry of entries) {
      context.signal.throwIfAborted()
      outcomes.push(...(await logOut(remoteFor(entry, context, env))))
    }

    for (const {failure} of outcomes)
      if (failure) context.stderr.warn(`${failure.message} They are deleted here, and hold there until they expire.`)
    const results = outcomes.map(({isRevoked, login}) => ({server: shownUrl(login.server), revoked: isRevoked}))
    if (flags.json) await context.stdout.json(results)
    else if (results.length === 0 && isWhole) context.stderr.line('There was no login.')
    else
      for (const {revoked, server} of results)
        context.stderr.line(`Logged out of ${server}. Its tokens are ${revoked ? 'revoked' : 'deleted, not revoked'}.`)
    return Number(!isWhole)
  }

  /** A damaged file may still hold tokens, so it goes too. One from a newer mcpcli stays. */
  #everyServer(): {entries: Array<{url: string}>; isWhole: boolean} {
    const {env, stderr} = this.context
    const {failures, logins, secretBindings} = readAllTokenFiles(env)
    let isWhole = true
    for (const {error, path} of failures) {
      const isDamaged = error instanceof DamagedStore
      if (isDamaged) rmSync(path, {force: true})
      else isWhole = false
      stderr.warn(
        `${error.message} ${isDamaged ? 'It is deleted, and its tokens are not revoked.' : 'Its tokens remain.'}`,
      )
    }
    const servers = new Set([...logins, ...secretBindings].map(({server}) => server))
    return {entries: [...servers].map((url) => ({url})), isWhole}
  }
}
