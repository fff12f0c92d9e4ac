import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand, type ServerInput} from '../cli/server-command.js'
import {markedDefinition, shownTools} from '../explore/shown-tools.js'
import {TOOL_HEADER, toolRow} from '../explore/tool-summary.js'
import {printTable} from '../terminal/table.js'
import {oneLine} from '../text/escape.js'

export default class List extends ServerCommand {
  static override summary = 'List a server’s tools.'
  static override usage = 'list [WORDS]... [--server SERVER | --all] [FLAGS]'
  static override strict = false
  static override args = {
    words: Args.string({...NOT_FROM_STDIN, description: 'Show only tools whose name or description has them all.'}),
  }
  static override examples = ['mcpcli list -s demo', 'mcpcli list weather -s demo --json', 'mcpcli list issue --all']
  static override flags = {
    ...serverFlags,
    ...jsonFlag,
    all: Flags.boolean({
      // A header or a variable is meant for one server, and may be its credential.
      exclusive: ['server', 'header', 'env', 'transport'],
      summary: 'List every trusted server. With --json, each tool has a "server".',
    }),
  }

  protected async execute(): Promise<number | void> {
    const {stderr, stdout} = this.context
    const input = await this.read(List)
    const {flags, words} = input
    if (flags.all) return this.#listAll(input, words, flags.json)

    const interaction = await this.open(input)
    const {tools, whyNone} = await shownTools(interaction.call(), {asJson: flags.json, words})
    await this.releaseEarly(interaction)
    if (whyNone) stderr.line(whyNone)
    return flags.json ? stdout.json(tools.map(markedDefinition)) : printTable(stdout, tools.map(toolRow), TOOL_HEADER)
  }

  async #listAll({flags, raw}: ServerInput, words: string[], asJson: boolean): Promise<number> {
    const {stderr, stdout} = this.context
    const {onAllServers} = await import('../explore/all-servers.js')
    const {hasFailures, results} = await onAllServers(this.context, flags, async (server) => {
      const interaction = await this.open({flags: {...flags, 'no-input': true}, raw}, {server})
      return shownTools(interaction.call(), {asJson, words}).finally(() => this.release(interaction))
    })

    for (const {server, value} of results) if (value.isAllFiltered) stderr.line(`${oneLine(server)}: ${value.whyNone}`)
    const found = results.flatMap(({server, value}) => value.tools.map((tool) => ({server, tool})))
    if (asJson) await stdout.json(found.map(({server, tool}) => ({...markedDefinition(tool), server})))
    else {
      const rows = found.map(({server, tool}) => [server, ...toolRow(tool)])
      await printTable(stdout, rows, ['SERVER', ...TOOL_HEADER])
      if (rows.length === 0)
        stderr.line(results.length > 0 ? 'No tool matches.' : 'No server was searched. See mcpcli servers.')
    }
    return Number(hasFailures)
  }
}
