import {readRawArguments} from '../../arguments/raw.js'
import {answerFlags, resourceArg, serverFlags} from '../../cli/flags.js'
import {outputFlags} from '../../cli/output-flags.js'
import {ResultCommand} from '../../cli/result-command.js'
import {printResourceBlock, uriOf} from '../../explore/resources.js'
import {resourceBlocks} from '../../renderers/blocks.js'

export default class ResourcesRead extends ResultCommand {
  static override summary = 'Print a resource.'
  static override description = 'A pipe or a file gets its exact bytes. On a terminal, a binary resource is described.'
  static override usage = 'resources read URI [key=value]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = resourceArg
  static override examples = [
    'mcpcli resources read demo://cities.csv -s demo',
    "mcpcli resources read 'notes://{id}' id=3 -s notes",
  ]
  static override flags = {...serverFlags, ...answerFlags, ...outputFlags}

  protected async fetchAndPrint(): Promise<number> {
    const input = await this.read(ResourcesRead)
    const printer = this.printerFor(input.flags)
    const {pairs} = await readRawArguments(this.context, input.words.slice(1))
    const interaction = await this.open(input)
    const uri = await uriOf(interaction.call(), input.args.uri, pairs)
    await printer.prepare()
    const outcome = await interaction.request('resources/read', {uri})
    const {result} = outcome
    this.verdict = Number(outcome.declined !== undefined)
    await printer.print({
      blocks: resourceBlocks(result),
      printBlock: (block) => printResourceBlock(this.context, block, this.plugins),
      result,
    })
    return this.statusOf(outcome)
  }
}
