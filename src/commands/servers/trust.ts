import {BaseCommand} from '../../cli/base-command.js'
import {configFlag} from '../../cli/entry-flags.js'
import {jsonFlag} from '../../cli/flags.js'
import {messageOf} from '../../errors.js'
import {approvalLines} from '../../servers/approval.js'
import {type CheckedEntry, checkEntry} from '../../servers/check.js'
import {readNamed, searchEditors} from '../../servers/discover.js'
import {entriesOf} from '../../servers/switches.js'
import {grantTrust} from '../../servers/trust.js'
import {report} from '../../terminal/report.js'
import {commandLine} from '../../text/command-line.js'
import {oneLine} from '../../text/escape.js'

export default class ServersTrust extends BaseCommand {
  static override summary = 'Trust the servers in this project’s files, and print what they would run.'
  static override description = 'An entry that is added or changed later needs trust again.'
  static override usage = 'servers trust [--config FILE] [--json]'
  static override examples = ['mcpcli servers trust']
  static override flags = {
    ...jsonFlag,
    config: {...configFlag.config, summary: 'Trust this file’s servers, so that Tab may start them.'},
  }

  protected async execute(): Promise<number> {
    const {context} = this
    const {flags} = await this.read(ServersTrust)
    const files =
      flags.config === undefined
        ? await searchEditors(context)
        : [{...(await readNamed(context, flags.config)), needsTrust: true}]
    const projects = files.filter(({needsTrust}) => needsTrust)
    const checkedEntries: CheckedEntry[] = []
    for (const entry of (await entriesOf(context, files)).filter(({file}) => file.needsTrust))
      await checkEntry(context, entry).then(
        (checked) => checkedEntries.push(checked),
        (error: unknown) => context.stderr.warn(`${oneLine(messageOf(error))} It was left out.`),
      )

    const parsed = projects.filter(({fault}) => !fault).map(({path}) => path)
    if (parsed.length > 0) await grantTrust(context, checkedEntries, parsed)
    if (flags.json) await context.stdout.json(checkedEntries.map(describe))
    else await context.stdout.lines(checkedEntries.flatMap(approvalLines))
    context.stderr.line(
      checkedEntries.length > 0
        ? `Trusted. To undo it: ${commandLine(['servers', 'untrust', ...(flags.config === undefined ? [] : ['-c', flags.config])])}`
        : 'This project has no server to trust.',
    )
    const faults = projects.flatMap(({fault}) => fault ?? [])
    for (const fault of faults) await report(fault, context)
    return Number(faults.length > 0)
  }
}

function describe(checked: CheckedEntry): object {
  const {name, file} = checked.entry
  const [, ...details] = approvalLines(checked).map((line) => line.trim())
  return {name, source: file.dialect.name, file: file.path, details}
}
