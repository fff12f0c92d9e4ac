import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {BaseCommand} from '../../cli/base-command.js'
import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {readSession} from '../../cli/keep-flags.js'
import {takes} from '../../completion/value-kinds.js'
import {usageError} from '../../errors.js'
import {type Chooser, stopKept} from '../../keep-alive/stop.js'
import {resolveServer} from '../../servers/resolve.js'
import {applyOverrides} from '../../servers/server.js'

export default class SessionsStop extends BaseCommand {
  static override summary = 'End kept servers.'
  static override description = 'A server’s name ends the copies of it that a command would reach from this folder.'
  static override usage = 'sessions stop NAME... | --all'
  static override strict = false
  static override args = {
    name: Args.string({
      ...NOT_FROM_STDIN,
      ...takes('server'),
      description: 'A session, a server, or an id that sessions list shows.',
    }),
  }

  static override examples = ['mcpcli sessions stop job', 'mcpcli sessions stop demo', 'mcpcli sessions stop --all']
  static override flags = {all: Flags.boolean({summary: 'End every kept server, those of other projects too.'})}

  protected async execute(): Promise<void> {
    const {context} = this
    const {flags, words} = await this.read(SessionsStop)
    if (Boolean(flags.all) === words.length > 0)
      throw usageError('Give either a session, a server or an id, or --all.', 'See them with: mcpcli sessions list')

    const locate: Chooser['locate'] = async (server) => {
      // As for Tab, nothing is asked and no command is run.
      const described = await resolveServer(context, {isForTab: true, server}).catch(() => undefined)
      return described && {config: described.configPath, cwd: applyOverrides(described, {}, context).entry.cwd}
    }
    await stopKept(words, {cwd: context.cwd, locate, session: readSession(undefined, context.env)}, context)
  }
}
