import {jsonFlag, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {summaryOf} from '../../explore/tool-summary.js'
import {asObject} from '../../json/values.js'
import {listSkills} from '../../skills/catalogue.js'
import {printTable} from '../../terminal/table.js'

export default class SkillsList extends ServerCommand {
  static override summary = 'List a server’s skills.'
  static override description = 'It reads none of their files. With --json it prints each entry as the server sent it.'
  static override usage = 'skills list [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli skills list -s https://mcp.example.com/mcp']
  static override flags = {...serverFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(SkillsList)
    const entries = await listSkills((await this.open(input)).call())
    if (input.flags.json) return stdout.json(entries)
    if (entries.length === 0) stderr.line('The server lists no skills.')
    return printTable(
      stdout,
      entries.map(({frontmatter, uri}) => [String(uri), summaryOf(asObject(frontmatter).description)]),
      ['URI', 'DESCRIPTION'],
    )
  }
}
