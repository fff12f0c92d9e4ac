import * as Args from '@oclif/core/args'

import {BaseCommand} from '../../cli/base-command.js'
import {configFlag} from '../../cli/entry-flags.js'
import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {jsonFlag} from '../../cli/flags.js'
import {takes} from '../../completion/value-kinds.js'
import {editedPath, removeServer} from '../../servers/edit.js'

export default class ServersRemove extends BaseCommand {
  static override summary = 'Remove a server from mcpcli’s own config.'
  static override usage = 'servers remove NAME [--config FILE] [--json]'
  static override args = {
    name: Args.string({...NOT_FROM_STDIN, ...takes('server'), description: 'The server’s name.', required: true}),
  }
  static override examples = ['mcpcli servers remove math']
  static override flags = {...configFlag, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {context} = this
    const {args, flags} = await this.read(ServersRemove)
    const file = editedPath(context, flags.config)
    await removeServer(context, file, args.name)
    if (flags.json) return context.stdout.json({name: args.name, file})
    context.stderr.line(`Removed ${args.name} from ${file}.`)
  }
}
