import {jsonFlag, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {summaryOf} from '../../explore/tool-summary.js'
import {asString} from '../../json/values.js'
import {fetchListOrNone} from '../../mcp/lists.js'
import {printTable} from '../../terminal/table.js'

export default class ResourcesList extends ServerCommand {
  static override summary = 'List a server’s resources and resource templates.'
  static override description = 'With --json it prints one array; a template has "uriTemplate" in place of "uri".'
  static override usage = 'resources list [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli resources list -s demo']
  static override flags = {...serverFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(ResourcesList)
    const call = (await this.open(input)).call()
    const items = [...(await fetchListOrNone(call, 'resources')), ...(await fetchListOrNone(call, 'resourceTemplates'))]
    if (input.flags.json) return stdout.json(items)
    if (items.length === 0) stderr.line('The server has no resources.')
    return printTable(
      stdout,
      items.map((item) => [
        String(item.uri ?? item.uriTemplate),
        asString(item.mimeType) ?? '',
        summaryOf(item.description ?? item.title ?? item.name),
      ]),
      ['URI', 'TYPE', 'DESCRIPTION'],
    )
  }
}
