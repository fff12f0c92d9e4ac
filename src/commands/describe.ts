import * as Args from '@oclif/core/args'

import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {describeTool} from '../explore/tool-details.js'
import {findTool, listTools} from '../mcp/tools.js'

export default class Describe extends ServerCommand {
  static override summary = 'Show a tool’s arguments, its output and a line that calls it.'
  static override usage = 'describe TOOL [--server SERVER] [FLAGS]'
  static override args = {tool: Args.string({...NOT_FROM_STDIN, description: 'The tool’s name.', required: true})}
  static override examples = ['mcpcli describe get_mock_weather -s demo']
  static override flags = {...serverFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(Describe)
    const interaction = await this.open(input)
    const call = interaction.call()
    await listTools(call)
    const tool = findTool(call, input.args.tool)
    if (input.flags.json) return stdout.json(tool.definition)
    const serverWords = this.serverWords(input, interaction.server).map((word) => stderr.secrets.mask(word))
    return stdout.lines(describeTool(tool, serverWords, stdout.paint))
  }
}
