import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {BaseCommand} from '../../cli/base-command.js'
import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {CliError, usageError} from '../../errors.js'
import {socketFolder} from '../../keep-alive/address.js'
import {askAll} from '../../keep-alive/queries.js'

export default class SessionsStop extends BaseCommand {
  static override summary = 'End kept servers.'
  static override usage = 'sessions stop ID... | --all'
  static override strict = false
  static override args = {id: Args.string({...NOT_FROM_STDIN, description: 'As sessions list shows it.'})}
  static override examples = ['mcpcli sessions stop --all']
  static override flags = {all: Flags.boolean({summary: 'End every kept server.'})}

  protected async execute(): Promise<void> {
    const {env, stderr} = this.context
    const {flags, words: ids} = await this.read(SessionsStop)
    const hint = 'mcpcli sessions list shows the ids.'
    if (Boolean(flags.all) === ids.length > 0) throw usageError('Give either the id of a kept server, or --all.', hint)

    const stopped = await askAll<string>(socketFolder(env), {ids: flags.all ? undefined : ids, type: 'stop'})
    const unknown = ids.filter((id) => !stopped.includes(id))
    if (stopped.length > 0) stderr.line(`Stopped ${stopped.join(', ')}.`)
    if (unknown.length > 0)
      throw new CliError('UNKNOWN_SERVER', `No kept server has the id ${unknown.join(', ')}.`, hint)
  }
}
