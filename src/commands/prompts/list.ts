import {jsonFlag, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {readPrompt} from '../../explore/prompts.js'
import {signatureOf, summaryOf} from '../../explore/tool-summary.js'
import {fetchListOrNone} from '../../mcp/lists.js'
import {printTable} from '../../terminal/table.js'

export default class PromptsList extends ServerCommand {
  static override summary = 'List a server’s prompts.'
  static override usage = 'prompts list [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli prompts list -s demo']
  static override flags = {...serverFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(PromptsList)
    const prompts = await fetchListOrNone((await this.open(input)).call(), 'prompts')
    if (input.flags.json) return stdout.json(prompts)
    if (prompts.length === 0) stderr.line('The server has no prompts.')
    return printTable(
      stdout,
      prompts.map(readPrompt).map((prompt) => [signatureOf(prompt), summaryOf(prompt.description)]),
      ['PROMPT', 'DESCRIPTION'],
    )
  }
}
