import {BaseCommand} from '../../cli/base-command.js'
import {configFlag} from '../../cli/entry-flags.js'
import {jsonFlag} from '../../cli/flags.js'
import {readCatalogue} from '../../servers/catalogue.js'
import {shownTarget} from '../../servers/masking.js'
import {printTable} from '../../terminal/table.js'
import {oneLine} from '../../text/escape.js'

export default class Servers extends BaseCommand {
  static override summary = 'List the servers in your config and in your editors’ files.'
  static override description = 'It starts nothing. A shadowed server is shown as SOURCE:NAME, which --server takes.'
  static override usage = 'servers [--config FILE] [--json]'
  static override examples = ['mcpcli servers', 'mcpcli servers --json']
  static override flags = {...configFlag, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {stderr, stdout} = this.context
    const {flags} = await this.read(Servers)
    const {empty, faults, isLocked, servers} = await readCatalogue(this.context, flags)
    const rows = servers.map(({id, isShadowed, entry, name, reason, source, state}) => ({
      name,
      id,
      source,
      file: entry.file.path,
      target: shownTarget(entry),
      state,
      shadowed: isShadowed,
      reason,
    }))
    for (const {message} of faults) stderr.warn(oneLine(message))
    for (const {dialect, path} of empty)
      stderr.warn(oneLine(`${path} has no server under "${dialect.sections[0]!.join('.')}".`))
    if (flags.json) return stdout.json(rows)

    await printTable(
      stdout,
      rows.map(({id, name, shadowed, source, state, target}) => [
        id ?? name,
        source,
        shadowed ? `${state}, shadowed` : state,
        target,
      ]),
      ['NAME', 'SOURCE', 'STATE', 'TARGET'],
    )
    for (const {reason, state} of rows) if (state === 'broken') stderr.warn(oneLine(reason!))
    if (rows.some(({state}) => state === 'untrusted'))
      stderr.line('To run the servers that come with this folder: mcpcli servers trust')
    if (rows.length === 0 && !isLocked)
      stderr.line('No server is configured. Add one with mcpcli servers add, or try --server demo.')
  }
}
