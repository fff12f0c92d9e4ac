import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {BaseCommand} from '../../cli/base-command.js'
import {configFlag, entryFlags, guardFlags} from '../../cli/entry-flags.js'
import {NOT_FROM_STDIN, REPEATABLE} from '../../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../../cli/flags.js'
import {takes} from '../../completion/value-kinds.js'
import {addServer, editedPath, newEntry} from '../../servers/edit.js'

export default class ServersAdd extends BaseCommand {
  static override summary = 'Give a server a name, in mcpcli’s own config.'
  static override description = 'To keep a secret out of the file, write it as ${NAME}, in single quotes.'
  static override usage = 'servers add NAME TARGET [-e NAME=value]... [-H "Name: value"]... [FLAGS]'
  static override strict = false
  static override args = {
    name: Args.string({...NOT_FROM_STDIN, description: 'What --server will call it.', required: true}),
    target: Args.string({
      ...takes('server'),
      ...NOT_FROM_STDIN,
      description: 'A URL, a script, an entry to copy (SOURCE:NAME), or a command line: quoted, or after --.',
      required: true,
    }),
  }

  static override examples = [
    'mcpcli servers add math ./math_server.py',
    'mcpcli servers add files -- npx -y @modelcontextprotocol/server-filesystem /srv/docs',
    "mcpcli servers add api https://example.com/mcp -H 'Authorization: Bearer ${API_TOKEN}'",
    "mcpcli servers add safe-github cursor:github --read-only --deny 'get_secret*'",
  ]

  static override flags = {
    ...configFlag,
    ...entryFlags,
    ...jsonFlag,
    allow: Flags.string({
      ...REPEATABLE,
      helpValue: 'PATTERN',
      summary: 'Allow only the tools that match. * stands for any text.',
    }),
    deny: Flags.string({
      ...REPEATABLE,
      helpValue: 'PATTERN',
      summary: 'Turn off the tools that match. It wins over --allow.',
    }),
    'read-only': {...guardFlags['read-only'], summary: 'Allow only the tools that the server marks as read-only.'},
    force: Flags.boolean({summary: 'Replace a server of the same name.'}),
    timeout: {...serverFlags.timeout, summary: 'The server’s own limit on the wait for each reply.'},
  }

  protected async execute(): Promise<void> {
    const {context} = this
    const {args, flags, words} = await this.read(ServersAdd)
    const file = editedPath(context, flags.config)
    await addServer(context, file, args.name, await newEntry(context, words.slice(1), flags, file), flags.force)
    if (flags.json) return context.stdout.json({name: args.name, file})
    context.stderr.line(`Added ${args.name} to ${file}.`)
  }
}
