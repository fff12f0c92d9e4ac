import * as Args from '@oclif/core/args'

import {jsonFlag, NOT_FROM_STDIN, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {listTools} from '../client/tools.js'
import {matchesAll, signatureOf, summaryOf} from '../explore/tool-summary.js'
import {printTable} from '../terminal/table.js'

export default class List extends ServerCommand {
  static override summary = 'List a server’s tools.'
  static override usage = 'list [WORDS]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {
    words: Args.string({...NOT_FROM_STDIN, description: 'Show only tools whose name or description has them all.'}),
  }
  static override examples = ['mcpcli list -s demo', 'mcpcli list weather -s demo --json']
  static override flags = {...serverFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(List)
    const tools = (await listTools(await this.open(input))).filter((tool) => matchesAll(tool, input.words))
    if (input.flags.json) return stdout.json(tools.map(({definition}) => definition))
    if (tools.length === 0) stderr.line(input.words.length > 0 ? 'No tool matches.' : 'The server has no tools.')
    return printTable(
      stdout,
      tools.map((tool) => [signatureOf(tool), summaryOf(tool.description)]),
    )
  }
}
