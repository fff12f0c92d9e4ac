import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {BaseCommand} from '../../cli/base-command.js'
import {configFlag} from '../../cli/entry-flags.js'
import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {jsonFlag} from '../../cli/flags.js'
import {takes} from '../../completion/value-kinds.js'
import {usageError} from '../../errors.js'
import {readConfig} from '../../servers/config.js'
import {dialectNamed, DIALECTS} from '../../servers/editors.js'
import {findEntry, unknownServer} from '../../servers/resolve.js'
import {formatDocument, showEntry} from '../../servers/show.js'
import {oneLine} from '../../text/escape.js'

export default class ServersShow extends BaseCommand {
  static override summary = 'Print a server’s entry, as mcpcli or an editor wants it.'
  static override description =
    'Variables stay unexpanded, and secrets that are written out are masked. No file is changed.'
  static override usage = 'servers show NAME [--format SOURCE] [--config FILE] [--json]'
  static override args = {
    name: Args.string({
      ...NOT_FROM_STDIN,
      ...takes('server'),
      description: 'The server’s name, or SOURCE:NAME.',
      required: true,
    }),
  }

  static override examples = ['mcpcli servers show github', 'mcpcli servers show cursor:github --format codex']
  static override flags = {
    ...configFlag,
    ...jsonFlag,
    format: Flags.string({
      helpValue: 'SOURCE',
      options: DIALECTS.map(({name}) => name),
      summary: 'The editor to write it for. By default, the one that it is from.',
    }),
  }

  protected async execute(): Promise<void> {
    const {context} = this
    const {args, flags} = await this.read(ServersShow)
    const config = await readConfig(context, flags.config)
    const entry = await findEntry(context, config, args.name)
    if (!entry && args.name === 'demo')
      throw usageError('demo is built in, and has no entry.', 'Its command line is: mcpcli demo')
    if (!entry) throw unknownServer(`No server is named "${args.name}".`, args.name, await config.search())

    const target = dialectNamed(flags.format ?? entry.file.dialect.name)!
    const {document, hasMasks, losses} = showEntry(entry, target)
    if (flags.json) await context.stdout.json(document)
    else await context.stdout.lines((await formatDocument(document, target)).split('\n'))
    for (const loss of losses) context.warn(oneLine(`A file of ${target.name} cannot express ${loss}.`))
    if (hasMasks) context.stderr.line(`Secrets are shown as ***. They are in ${oneLine(entry.file.path)}.`)
  }
}
