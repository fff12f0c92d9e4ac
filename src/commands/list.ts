import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand, type ServerInput} from '../cli/server-command.js'
import type {Interaction} from '../interaction/interaction.js'
import {listTools, type Tool} from '../mcp/tools.js'
import {findCliError} from '../errors.js'
import {matchesAll, signatureOf, summaryOf} from '../explore/tool-summary.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import {printTable} from '../terminal/table.js'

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
      summary: 'Search every trusted server. With --json, each tool has a "server".',
    }),
  }

  protected async execute(): Promise<number | void> {
    const {stderr, stdout} = this.context
    const input = await this.read(List)
    const {flags, words} = input
    if (flags.all) return this.#listAll(input, words, flags.json)

    const interaction = await this.open(input)
    const tools = await toolsMatching(interaction, words)
    await this.releaseEarly(interaction)
    if (flags.json) return stdout.json(tools.map(({definition}) => definition))
    if (tools.length === 0) stderr.line(words.length > 0 ? 'No tool matches.' : 'The server has no tools.')
    return printTable(stdout, tools.map(rowOf))
  }

  async #listAll({flags, raw}: ServerInput, words: string[], asJson: boolean): Promise<number> {
    const {stderr, stdout} = this.context
    const {onAllServers} = await import('../explore/all-servers.js')
    const {hasFailures, results} = await onAllServers(this.context, flags, async (server) => {
      const interaction = await this.open({flags: {...flags, 'no-input': true}, raw}, {server})
      return toolsMatching(interaction, words).finally(() => this.release(interaction))
    })

    const found = results.flatMap(({server, value}) => value.map((tool) => ({server, tool})))
    if (asJson) await stdout.json(found.map(({server, tool}) => ({...tool.definition, server})))
    else
      await printTable(
        stdout,
        found.map(({server, tool}) => [server, ...rowOf(tool)]),
      )
    if (found.length === 0 && !asJson)
      stderr.line(results.length > 0 ? 'No tool matches.' : 'No server was searched. See mcpcli servers.')
    return Number(hasFailures)
  }
}

async function toolsMatching(interaction: Interaction, words: string[]): Promise<Tool[]> {
  try {
    return (await listTools(interaction.call())).filter((tool) => matchesAll(tool, words))
  } catch (error) {
    // A server may have only resources or prompts.
    if (findCliError(error)?.facts.rpcCode === METHOD_NOT_FOUND) return []
    throw error
  }
}

function rowOf(tool: Tool): string[] {
  return [signatureOf(tool), summaryOf(tool.description)]
}
